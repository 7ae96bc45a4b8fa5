"""Accuracy against bytes, for Sightmark and for the baselines of the two papers. docs/accuracy.md has the results."""
