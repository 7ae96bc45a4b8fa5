from sightmark.photo_formats import register_heif as register

__all__ = ["register"]
