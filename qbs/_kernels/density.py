"""One step of the recursion that gives exact laws for partly distinguishable photons."""

import numpy as np

from .jit import Array, kernel


@kernel
def extend_density(
    lower: Array, parents: Array, entries: Array, overlap: Array, out: Array
) -> None:
    """out[i, p] = Σ_t lower[i, parents[p, t]] · overlap[entries[p, t]]."""
    pairs, terms = parents.shape
    for outcome in range(len(out)):
        for pair in range(pairs):
            total = 0j
            for term in range(terms):
                parent, entry = np.uintp(parents[pair, term]), np.uintp(entries[pair, term])
                total += lower[outcome, parent] * overlap[entry]
            out[outcome, pair] = total
