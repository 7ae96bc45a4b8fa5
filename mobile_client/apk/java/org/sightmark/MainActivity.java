package org.sightmark;

import android.content.Intent;
import java.util.concurrent.atomic.AtomicReference;
import org.kivy.android.PythonActivity;

/**
 * Holds the gallery's result until Python takes it. If Android ended the app while the gallery was in front, the result
 * comes before Python has started, and PythonActivity would drop it.
 */
public class MainActivity extends PythonActivity {
    public static final int GALLERY_REQUEST = 2;

    private static final AtomicReference<String> chosen = new AtomicReference<>();

    /** The chosen photo's URI, once, or null. */
    public static String takeChosenPhoto() {
        return chosen.getAndSet(null);
    }

    @Override
    protected void onActivityResult(int request, int result, Intent intent) {
        if (request == GALLERY_REQUEST && result == RESULT_OK && intent != null) {
            chosen.set(intent.getDataString());
        }
        super.onActivityResult(request, result, intent);
    }
}
