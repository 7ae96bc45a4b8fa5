"""The web console: plain files in `static/`, which talk to the API like any other client."""
