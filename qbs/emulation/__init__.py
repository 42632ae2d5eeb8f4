"""Circuits for the Dicke-like state, their runs, and entanglement from shots."""
