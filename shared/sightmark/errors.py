"""The one exception tree. A message is written for the user and names the cause."""


class SightmarkError(Exception):
    """Base of every error that Sightmark raises on purpose. `code` is its name on the wire."""

    code = "error"


class InputError(SightmarkError):
    """A value that the user gave cannot be used."""

    code = "bad_input"


class PhotoError(InputError):
    """The bytes are not a photo that can be read."""

    code = "bad_photo"


class TooLittleDetailError(PhotoError):
    """The photo is readable, but blank, dark or blurred."""

    code = "too_little_detail"


class PanoramaError(PhotoError):
    """The photo is readable, but shows too much around the landmark."""

    code = "panorama"


class TooLargeError(InputError):
    """The input is past a stated limit of size."""

    code = "too_large"


class OutOfMemoryError(SightmarkError, MemoryError):
    """The machine lacks the memory just now. The input is not at fault, and may be tried again."""

    code = "out_of_memory"


class FormatError(InputError):
    """A signature, word list, vocabulary or model is truncated, corrupted or of an unknown version."""

    code = "bad_format"


class MismatchError(SightmarkError):
    """Something was built with another vocabulary or model than the one that it is used with."""

    code = "mismatch"


class NotFoundError(SightmarkError):
    """No such city, landmark, photo, query, vocabulary or model."""

    code = "not_found"


class ConflictError(SightmarkError):
    """The change clashes with what is stored."""

    code = "conflict"


class QuotaError(ConflictError):
    """No more photos can be offered for now."""

    code = "quota"


class DamageError(SightmarkError):
    """A stored file is missing or fails its checksum."""

    code = "damaged"
