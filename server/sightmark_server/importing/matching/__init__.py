"""Matching folders with the landmarks that a city has, and files with its photos."""
