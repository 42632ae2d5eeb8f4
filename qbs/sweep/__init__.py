"""Resumable grids of simulations."""
