"""One script for each figure or table. `python -m experiments` runs them all."""
