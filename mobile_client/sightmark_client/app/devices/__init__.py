"""What differs between a phone and a desktop: camera, gallery, position and links."""
