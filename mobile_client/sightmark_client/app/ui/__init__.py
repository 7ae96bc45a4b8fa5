"""Thin widgets over the state."""
