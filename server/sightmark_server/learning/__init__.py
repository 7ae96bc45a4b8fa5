"""What is learned from photos: vocabularies, links between references, and word lists."""
