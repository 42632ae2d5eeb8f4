"""The permanent's error against exact arithmetic, and the sampler's share of the peak rate."""

import itertools
import math
import timeit

import numba
import numpy as np

import qbs
from qbs._kernels.lanes import LANES, load, new_slots, store

_DISTINCT_ROWS = 4


def exact_permanent(rows: list[list[tuple[int, int]]], repeats: int) -> complex:
    """Ryser's formula in whole numbers, for a matrix whose few rows each repeat."""
    real = imaginary = 0
    for chosen in itertools.product(range(repeats + 1), repeat=len(rows)):
        x = math.prod(math.comb(repeats, k) * (-1) ** (repeats - k) for k in chosen)
        y = 0
        for column in zip(*rows, strict=True):
            a, b = (
                sum(k * entry[part] for k, entry in zip(chosen, column, strict=True))
                for part in (0, 1)
            )
            x, y = x * a - y * b, x * b + y * a
        real, imaginary = real + x, imaginary + y
    return complex(real, imaginary)


def permanent_error(size: int, seed: int) -> float:
    """The entries have 30 random bits, so sums are exact in floats only if they stay whole; a
    factor of 1/3 sees to it that they round."""
    entries = np.random.default_rng(seed).integers(-(2**30), 2**30, (_DISTINCT_ROWS, size, 2))
    repeats = size // _DISTINCT_ROWS
    matrix = np.repeat(entries[..., 0] + 1j * entries[..., 1], repeats, axis=0) / 3
    return abs(qbs.permanent(matrix) * 3**size / exact_permanent(entries.tolist(), repeats) - 1)


@numba.njit
def _multiply_add(slots: np.ndarray, factor: float, steps: int) -> None:
    a, b, c = load(slots, 0), load(slots, 1), load(slots, 2)
    for _ in range(steps):
        a, b, c = a * factor + a, b * factor + b, c * factor + c
    store(slots, 0, a * b * c)


def share_of_peak(photons: int, modes: int, shots: int) -> tuple[float, float]:
    """One core's peak rate of multiply-adds, and the share that sampling reaches."""
    slots, steps = new_slots(3), 10**7
    peak = (
        steps * 6 * LANES / min(timeit.repeat(lambda: _multiply_add(slots, 0.0, steps), number=1))
    )
    # Four for each complex term: of the outputs' amplitudes, of the tables, and of Glynn's sums.
    tabulated = min(photons, 14)
    terms = (photons - 1) * modes * photons + tabulated * 2 ** (tabulated - 1)
    terms += sum(2 * width * 2 ** (width - 2) for width in range(15, photons + 1))
    device = qbs.BosonSampler.haar(photons, modes, rng=1)
    with qbs.use_threads(1):
        seconds = min(timeit.repeat(lambda: device.sample(shots), number=1))
    return peak, 4 * terms * shots / seconds / peak


def report() -> str:
    lines = ["| Size of the permanent | Largest relative error of 3 matrices |", "|---|---|"]
    lines += [
        f"| {n} | {max(permanent_error(n, seed) for seed in range(3)):.0e} |"
        for n in range(8, 29, 4)
    ]
    lines += [
        "",
        "| Sampling on one core | Peak multiply-adds a second | Share reached |",
        "|---|---|---|",
    ]
    for photons, modes, shots in ((7, 49, 200_000), (14, 196, 4000), (20, 256, 32)):
        peak, share = share_of_peak(photons, modes, shots)
        lines.append(f"| ({photons}, {modes}) | {peak / 1e9:.1f} billion | {share:.0%} |")
    return "\n".join(lines)
