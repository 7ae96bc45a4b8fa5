"""The scripts that fit the numbers that ship. They never read a test/ or unknown/ photo. See docs/contributing.md."""
