"""The one module that calls Java. It has never run on a phone: docs/contributing.md lists what was checked."""

import contextlib
import os
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from android import activity, mActivity
from android.permissions import check_permission, request_permissions
from android.runnable import run_on_ui_thread
from jnius import JavaException, PythonJavaClass, autoclass, cast, java_method

from sightmark.errors import InputError, PhotoError
from sightmark.geo import Position
from sightmark.languages import accepted
from sightmark.photos import Photo, read_photo
from sightmark_client.app.devices.device import DeviceEvents, Shot, Source
from sightmark_client.app.words import WordedPhotoError, say
from sightmark_client.files import write_atomically

Intent = autoclass("android.content.Intent")
ImageDecoder = autoclass("android.graphics.ImageDecoder")
MainActivity = autoclass("org.sightmark.MainActivity")
MediaStore = autoclass("android.provider.MediaStore")
SystemClock = autoclass("android.os.SystemClock")
Uri = autoclass("android.net.Uri")

COARSE, FINE = "android.permission.ACCESS_COARSE_LOCATION", "android.permission.ACCESS_FINE_LOCATION"
MEDIA_LOCATION = "android.permission.ACCESS_MEDIA_LOCATION"
CAMERA_REQUEST, GALLERY_REQUEST = 1, MainActivity.GALLERY_REQUEST
FIX_EVERY_MS = 15_000


def no_backup_folder() -> Path:
    """Android copies it neither into a backup nor to a new phone."""
    return Path(mActivity.getNoBackupFilesDir().getAbsolutePath())


class AndroidPhone:
    is_phone = True

    def __init__(self, home: Path, *, background: str) -> None:
        self._pending = home / "pending-photo"  # Android may end the app while the camera is in front.
        self._asked_media_location = home / "asked-media-location"
        self._background = background
        self._resolver = mActivity.getContentResolver()
        self._locations = cast("android.location.LocationManager", mActivity.getSystemService("location"))

    def start(self, events: DeviceEvents) -> None:
        self._events = events
        # Java holds no reference that keeps these alive.
        self._listener = _LocationListener(self._located)
        self._back = _BackCallback(events.back_pressed) if _api_level() >= 33 else None
        activity.bind(on_activity_result=self._returned, on_new_intent=self._opened)
        run_on_ui_thread(self._fit_window)()
        self._opened(mActivity.getIntent())
        self._collect_photo()
        self._collect_choice()

    def languages(self) -> tuple[str, ...]:
        return accepted(autoclass("android.os.LocaleList").getDefault().toLanguageTags())

    def take_photo(self) -> None:
        try:
            values = autoclass("android.content.ContentValues")()
            values.put("_display_name", time.strftime("Sightmark_%Y%m%d_%H%M%S.jpg"))
            values.put("mime_type", "image/jpeg")
            values.put("relative_path", "Pictures/Sightmark")
            uri = self._resolver.insert(
                autoclass("android.provider.MediaStore$Images$Media").EXTERNAL_CONTENT_URI, values
            )
            if uri is None:
                raise OSError("the gallery takes no new photo")
            write_atomically(self._pending, uri.toString().encode())
            intent = Intent(MediaStore.ACTION_IMAGE_CAPTURE)
            intent.putExtra(MediaStore.EXTRA_OUTPUT, cast("android.os.Parcelable", uri))
            intent.addFlags(Intent.FLAG_GRANT_WRITE_URI_PERMISSION)
            mActivity.startActivityForResult(intent, CAMERA_REQUEST)
        except (JavaException, OSError):
            self._collect_photo()
            self._events.device_failed(say("camera_failed"))

    def pick_photo(self) -> None:
        if check_permission(MEDIA_LOCATION) or self._asked_media_location.exists():
            intent = Intent(Intent.ACTION_OPEN_DOCUMENT).addCategory(Intent.CATEGORY_OPENABLE).setType("image/*")
            try:
                mActivity.startActivityForResult(intent, GALLERY_REQUEST)
            except JavaException:
                self._events.device_failed(say("gallery_failed"))
        else:  # Without this permission Android hides where a photo was taken. It is asked for once.
            self._asked_media_location.touch()
            request_permissions([MEDIA_LOCATION], lambda _permissions, _granted: self.pick_photo())

    def ask_for_position(self) -> None:
        if check_permission(COARSE):
            self.resume()
        else:  # The callback's lists may be empty, so `resume` looks for itself at what was granted.
            request_permissions([COARSE, FINE], lambda _permissions, _granted: self.resume())

    def open_link(self, link: str) -> None:
        try:
            mActivity.startActivity(Intent(Intent.ACTION_VIEW, Uri.parse(link)))
        except JavaException:
            self._events.device_failed(say("no_app_for_link"))

    def pause(self) -> None:
        self._locations.removeUpdates(self._listener)

    def resume(self) -> None:
        if not check_permission(COARSE):
            return
        looper = autoclass("android.os.Looper").getMainLooper()
        for provider in ("network", "fused", "gps"):
            with contextlib.suppress(JavaException):  # The phone lacks it, or it needs the fine permission.
                self._locations.requestLocationUpdates(provider, FIX_EVERY_MS, 0.0, self._listener, looper)
                if (last := self._locations.getLastKnownLocation(provider)) is not None:
                    self._located(last)

    def leave(self) -> None:
        mActivity.moveTaskToBack(True)

    def _fit_window(self) -> None:
        """From Android 15 an app is drawn under the system's bars, and from 16 it gets no back key."""
        content = mActivity.findViewById(autoclass("android.R$id").content)
        content.setBackgroundColor(autoclass("android.graphics.Color").parseColor(self._background))
        content.setFitsSystemWindows(True)
        content.requestApplyInsets()
        if self._back is not None:
            priority = autoclass("android.window.OnBackInvokedDispatcher").PRIORITY_DEFAULT
            mActivity.getOnBackInvokedDispatcher().registerOnBackInvokedCallback(priority, self._back)

    def _located(self, location: Any) -> None:
        age = (SystemClock.elapsedRealtimeNanos() - location.getElapsedRealtimeNanos()) / 1e9
        accuracy = location.getAccuracy() if location.hasAccuracy() else None
        self._events.moved(Position(location.getLatitude(), location.getLongitude()), accuracy, age)

    def _opened(self, intent: Any) -> None:
        replayed = intent.getFlags() & Intent.FLAG_ACTIVITY_LAUNCHED_FROM_HISTORY
        if not replayed and (link := intent.getDataString()):
            self._events.link_opened(link)

    def _returned(self, request: int, _result: int, _intent: Any) -> None:
        if request == CAMERA_REQUEST:
            self._collect_photo()
        elif request == GALLERY_REQUEST:
            self._collect_choice()

    def _collect_choice(self) -> None:
        if link := MainActivity.takeChosenPhoto():
            self._events.photo_chosen(self._shot(link, Source.GALLERY))

    def _collect_photo(self) -> None:
        """Hand on what the camera wrote. If it wrote nothing, take the empty entry out of the gallery."""
        if not self._pending.exists():
            return
        link = self._pending.read_text()
        self._pending.unlink()
        with contextlib.suppress(PhotoError):
            if self._read(link, limit=1):
                self._events.photo_chosen(self._shot(link, Source.CAMERA))
                return
        with contextlib.suppress(JavaException):
            self._resolver.delete(Uri.parse(link), None, None)

    def _shot(self, link: str, source: Source) -> Shot:
        return Shot(source, partial(self._read, link), partial(self._decode, link))

    def _read(self, link: str, *, limit: int = -1) -> bytes:
        try:
            descriptor = self._resolver.openFileDescriptor(Uri.parse(link), "r")
        except JavaException as error:
            raise WordedPhotoError(say("phone_cannot_open")) from error
        if descriptor is None:
            raise WordedPhotoError(say("holder_stopped"))
        with os.fdopen(descriptor.detachFd(), "rb") as file:
            return file.read(limit)

    def _decode(self, link: str, data: bytes, *, side: int) -> Photo:
        """Pillow on the phone reads no HEIC, AVIF or WebP, so Android makes an upright JPEG of those."""
        with contextlib.suppress(PhotoError):
            return read_photo(data, side=side)
        try:
            uri, listener = Uri.parse(link), _HeaderListener(side)
            bitmap = ImageDecoder.decodeBitmap(ImageDecoder.createSource(self._resolver, uri), listener)
            jpeg = autoclass("java.io.ByteArrayOutputStream")()
            bitmap.compress(autoclass("android.graphics.Bitmap$CompressFormat").JPEG, 95, jpeg)
            bitmap.recycle()
        except JavaException as error:
            raise WordedPhotoError(say("error_photo")) from error
        return replace(read_photo(jpeg.toByteArray().tostring(), side=side), position=self._position_of(uri))

    def _position_of(self, uri: Any) -> Position | None:
        lat_lon = [0.0, 0.0]  # pyjnius copies Java's changes back into the list.
        with contextlib.suppress(JavaException, InputError):
            if (stream := self._resolver.openInputStream(uri)) is not None:
                with contextlib.closing(stream):
                    autoclass("android.media.ExifInterface")(cast("java.io.InputStream", stream)).getLatLong(lat_lon)
            return Position(*lat_lon) if any(lat_lon) else None
        return None


def _api_level() -> int:
    return int(autoclass("android.os.Build$VERSION").SDK_INT)


class _LocationListener(PythonJavaClass):
    """A proxy gets the calls of the interface's default methods too, so every method is here."""

    __javainterfaces__ = ("android/location/LocationListener",)

    def __init__(self, located: Callable[[Any], None]) -> None:
        super().__init__()
        self._located = located

    @java_method("(Landroid/location/Location;)V", name="onLocationChanged")
    def one_fix(self, location: Any) -> None:
        self._located(location)

    @java_method("(Ljava/util/List;)V", name="onLocationChanged")
    def several_fixes(self, locations: Any) -> None:
        self._located(locations.get(locations.size() - 1))

    @java_method("(I)V", name="onFlushComplete")
    def flushed(self, _request: int) -> None: ...

    @java_method("(Ljava/lang/String;)V", name="onProviderEnabled")
    def enabled(self, _provider: str) -> None: ...

    @java_method("(Ljava/lang/String;)V", name="onProviderDisabled")
    def disabled(self, _provider: str) -> None: ...

    @java_method("(Ljava/lang/String;ILandroid/os/Bundle;)V", name="onStatusChanged")
    def status_changed(self, _provider: str, _status: int, _extras: Any) -> None: ...


class _BackCallback(PythonJavaClass):
    __javainterfaces__ = ("android/window/OnBackInvokedCallback",)

    def __init__(self, pressed: Callable[[], None]) -> None:
        super().__init__()
        self._pressed = pressed

    @java_method("()V", name="onBackInvoked")
    def invoked(self) -> None:
        self._pressed()


class _HeaderListener(PythonJavaClass):
    """Has a photo decoded into ordinary memory, and no larger than it needs to be."""

    __javainterfaces__ = ("android/graphics/ImageDecoder$OnHeaderDecodedListener",)

    def __init__(self, side: int) -> None:
        super().__init__()
        self._side = side

    @java_method(
        "(Landroid/graphics/ImageDecoder;Landroid/graphics/ImageDecoder$ImageInfo;"
        "Landroid/graphics/ImageDecoder$Source;)V",
        name="onHeaderDecoded",
    )
    def header_decoded(self, decoder: Any, info: Any, _source: Any) -> None:
        size = info.getSize()
        decoder.setAllocator(ImageDecoder.ALLOCATOR_SOFTWARE)
        decoder.setTargetSampleSize(max(1, max(size.getWidth(), size.getHeight()) // self._side))
