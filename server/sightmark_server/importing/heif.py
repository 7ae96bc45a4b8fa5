from sightmark.photos import register_heif as register

__all__ = ["register"]
