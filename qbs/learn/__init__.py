"""Classifiers and the neural quantum state."""
