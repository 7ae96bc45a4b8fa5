"""The one look of the app, the guide and the console."""
