"""The short name by which programs know the learned model."""

from sightmark.features.model import Model

__all__ = ["Model"]
