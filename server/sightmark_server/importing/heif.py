"""HEIC photos on the desktop. The plugin has no Android build, so the core cannot import it."""

from functools import cache


@cache
def register() -> None:
    """Teach `read_photo` HEIC, in this process."""
    import pillow_heif

    pillow_heif.register_heif_opener(depth_images=False, aux_images=False)
