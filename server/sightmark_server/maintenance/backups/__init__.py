"""Backing up, verifying a backup, and restoring it."""
