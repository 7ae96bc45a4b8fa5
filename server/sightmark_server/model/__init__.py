"""Makes the model file that servers and clients run, from the published DINOv2-small weights."""
