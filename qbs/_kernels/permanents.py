"""Permanents of one large matrix, or of many choices of rows from one matrix."""

import math

import numpy as np

from .bits import popcount, trailing_zeros
from .glynn import gather_spread, start_side_by_side, start_spread, sum_products
from .jit import Array, as_int, kernel
from .lanes import LANE_BITS, LANES, get_lane, new_slots, set_lane

# Each part starts from fresh column sums, so rounding errors build up over 2^11 steps at most.
_MAX_WALKED = 11
# From this size on, setting up one matrix across the lanes costs next to nothing.
_SPREAD_FROM = 12


@kernel
def count_parts(size: int) -> int:
    """The number of independent parts in the permanent of a matrix of this size."""
    return 1 << max(size - 2 - LANE_BITS - _MAX_WALKED, 0)


@kernel
def permanent_parts(matrix: Array, start: int, stop: int) -> complex:
    """The share of parts start to stop - 1 in the permanent of a matrix of size 5 or more."""
    size = len(matrix)
    walked = min(size - 2 - LANE_BITS, _MAX_WALKED)
    rows, sums, out = new_slots(size * size), new_slots(size), new_slots(1)
    total = 0j
    for part in range(start, stop):
        start_spread(matrix, walked, part, rows, sums)
        sum_products(rows, size, walked, sums, out)
        total += gather_spread(out, 0, part)
    return total * 2.0 ** (1 - size)


@kernel
def row_permanents(columns: Array, choices: Array) -> Array:
    """per(columns[choice]) for each row of ``choices``."""
    count, size = choices.shape
    permanents = np.empty(count, np.complex128)
    if size >= _SPREAD_FROM:
        matrix = np.empty((size, size), np.complex128)
        for index in range(count):
            for row in range(size):
                for column in range(size):
                    matrix[row, column] = columns[choices[index, row], column]
            permanents[index] = permanent_parts(matrix, as_int(0), count_parts(size))
        return permanents

    rows, sums, out = new_slots(size * size), new_slots(size), new_slots(1)
    scale = 0.5 ** max(size - 1, 1)
    for first in range(0, count, LANES):
        used = min(LANES, count - first)
        for lane in range(used):
            for row in range(size):
                chosen = np.uintp(choices[first + lane, row])
                for column in range(size):
                    set_lane(rows, row * size + column, lane, columns[chosen, column])
        sum_products(rows, size, start_side_by_side(rows, size, sums), sums, out)
        for lane in range(used):
            permanents[first + lane] = get_lane(out, 0, lane) * scale
    return permanents


@kernel
def balance(matrix: Array) -> float:
    """Scale columns and rows in place towards equal sums; return log2 of the factor removed.

    Glynn's formula cancels badly between rows of unequal size. Powers of two scale exactly.
    The result is NaN if an entry is not finite.
    """
    size = len(matrix)
    removed = 0.0
    for _ in range(2 * size):
        largest_shift = 0
        for line in range(2 * size):
            entries = matrix[:, line] if line < size else matrix[line - size, :]
            total = 0.0
            for entry in entries:
                total += abs(entry.real) + abs(entry.imag)
            if not math.isfinite(total):
                return math.nan
            shift = max(math.frexp(total)[1], -1000)
            factor = math.ldexp(1.0, -shift)
            for index in range(size):
                entries[index] *= factor
            removed += shift
            if line >= size:
                largest_shift = max(largest_shift, abs(shift))
        if largest_shift <= 1:
            break
    return removed


@kernel
def tiny_permanent(matrix: Array) -> complex:
    """Laplace's expansion over subsets of columns. It needs no balancing, and next to no set-up."""
    size = len(matrix)
    subsets = np.empty(1 << size, np.complex128)
    subsets[0] = 1
    for subset in range(1, 1 << size):
        row, total, rest = np.uintp(popcount(subset) - 1), 0j, subset
        while rest:
            column = trailing_zeros(rest)
            rest &= rest - 1
            total += matrix[row, np.uintp(column)] * subsets[np.uintp(subset ^ (1 << column))]
        subsets[subset] = total
    return subsets[-1]
