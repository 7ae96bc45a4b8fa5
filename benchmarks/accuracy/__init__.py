"""Accuracy against bytes, for Sightmark and for the baselines of the two papers. docs/baselines.md has the results."""
