"""The qbs command."""
