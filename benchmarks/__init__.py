"""qbs beside its peers. `python -m benchmarks` runs the comparison."""
