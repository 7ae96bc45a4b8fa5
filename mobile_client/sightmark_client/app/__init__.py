"""The Kivy app. `state` decides, `ui` draws it, and `devices` is what differs between a phone and a desktop."""
