# The Android build. See docs/app.md.

[app]
title = Sightmark
package.name = sightmark
package.domain = org.sightmark
version.regex = (?m)^version = "(.*)"
version.filename = %(source.dir)s/pyproject.toml

# Nothing but the entry point, the core and the client.
source.dir = .
source.exclude_patterns = *
source.include_patterns = main.py, shared/sightmark/*, mobile_client/sightmark_client/*
source.include_exts = py, png, json, vocabulary, otf, txt

icon.filename = %(source.dir)s/mobile_client/sightmark_client/app/ui/icon.png
presplash.filename = %(icon.filename)s
android.presplash_color = #10141b
orientation = portrait
fullscreen = 0

# Unpinned, the last two resolve to wheels that break the build (kivy/buildozer#2051). The underscore matters.
# No libwebp: its recipe is 1.1.0, which has CVE-2023-4863. Android decodes WebP instead.
requirements = python3, kivy, numpy, opencv, pillow, httpx, certifi, charset_normalizer==2.1.1, chardet==5.2.0

# No CAMERA: the camera app takes the photo, and its intent throws if this permission is declared but not granted.
android.permissions = android.permission.INTERNET, android.permission.ACCESS_COARSE_LOCATION, android.permission.ACCESS_FINE_LOCATION, android.permission.ACCESS_MEDIA_LOCATION
android.manifest.intent_filters = mobile_client/apk/intent_filters.xml
android.add_src = mobile_client/apk/java
android.entrypoint = org.sightmark.MainActivity
# A backup would take the photos, their positions and the key off the device. This does not stop a transfer to a new
# phone, so the app also keeps them in Android's no-backup folder.
android.allow_backup = False

# The workflow sets this through APP_ANDROID_ACCEPT_SDK_LICENSE. Anywhere else, Buildozer asks.
android.accept_sdk_license = False
android.api = 36
android.minapi = 29
android.ndk_api = 29
android.ndk = 28c
android.archs = arm64-v8a
# python-for-android 2026.5.9. .ci/android tests with the versions of its recipes.
p4a.commit = 58d21141

[buildozer]
log_level = 2
