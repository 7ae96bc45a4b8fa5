"""A small synthetic town, so that the product can be tried and tested with no photos at hand."""
