"""First and second moments of the occupations."""

import numpy as np

from .jit import Array, kernel


@kernel
def sum_occupations(detections: Array, counts: Array, modes: int) -> Array:
    """Σ count · s_i."""
    singles = np.zeros(modes + 1)
    for row in range(len(detections)):
        for index in range(detections.shape[1]):
            singles[np.uintp(detections[row, index])] += counts[row]
    return singles[:modes]


@kernel
def sum_moments(detections: Array, counts: Array, modes: int) -> tuple[Array, Array]:
    """Σ count · s_i, and the upper triangle of Σ count · (pairs of photons in modes i and j)."""
    pairs = np.zeros((modes + 1, modes + 1))
    for row in range(len(detections)):
        count = counts[row]
        for index in range(detections.shape[1]):
            mode = np.uintp(detections[row, index])
            for earlier in range(index):
                pairs[np.uintp(detections[row, earlier]), mode] += count
    return sum_occupations(detections, counts, modes), pairs[:modes, :modes]
