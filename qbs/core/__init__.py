"""Events, distributions, result types, errors, seeds, threads and limits."""
