"""The schema of release 0.1, where migrations start. A new catalogue is made straight from `tables.py`."""

revision = "0001"
down_revision = None
