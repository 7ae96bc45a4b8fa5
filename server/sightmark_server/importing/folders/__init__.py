"""Walking an operator's folders, to find the photos and their positions."""
