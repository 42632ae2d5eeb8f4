"""Glynn's formula on vector lanes: per A = 2^(1-n) Σ_δ (∏_r δ_r) ∏_c Σ_r δ_r A[r, c].

``rows`` holds A[r, c] in slot r · stride + c. Both signs of row 0 are taken at once, which gives
the processor two independent chains of products. The next ``walked`` rows change sign in Gray-code
order. The signs of the others are fixed in ``sums``, the signed column sums without row 0.

The lanes hold either eight small matrices or eight sign patterns of one large matrix.
"""

from typing import Any

from .bits import popcount, trailing_zeros
from .jit import Array, inline, kernel
from .lanes import LANES, broadcast, load, set_lane, store

# From this many columns on, setting up one matrix across the lanes costs next to nothing.
SPREAD_FROM = 12


@inline
def start_side_by_side(rows: Array, stride: int, height: int, width: int, sums: Array) -> int:
    """Prepare the sums for one matrix a lane, and return the number of rows to walk."""
    for column in range(width):
        total = broadcast(0.0)
        for row in range(1, height):
            total = total + load(rows, row * stride + column)
        store(sums, column, total)
    return max(height - 2, 0)


@kernel
def start_spread(matrix: Array, walked: int, part: int, rows: Array, sums: Array) -> None:
    """Prepare one matrix for the sign patterns part · LANES + lane of the rows not walked."""
    height, width = matrix.shape
    for column in range(width):
        for row in range(walked + 1):
            store(rows, row * width + column, broadcast(matrix[row, column]))
        for lane in range(LANES):
            negated = (part * LANES + lane) << (walked + 1)
            total = 0j
            for row in range(1, height):
                total += -matrix[row, column] if negated >> row & 1 else matrix[row, column]
            set_lane(sums, column, lane, total)


@inline
def gather_spread(slots: Array, slot: int, part: int) -> complex:
    """Add up the lanes of a spread matrix, each with the sign of its pattern."""
    total = 0j
    for lane in range(LANES):
        sign = 1 - 2 * (popcount(part * LANES + lane) & 1)
        total += sign * complex(slots[slot, 0, lane], slots[slot, 1, lane])
    return total


@inline
def _next_flip(step: int, walked: int) -> tuple[int, float]:
    """The row that changes sign after a step, and the multiple of it that the sums gain."""
    bit = trailing_zeros(step + 1)
    return min(bit + 1, walked), 2.0 if (step + 1) >> (bit + 1) & 1 else -2.0


@inline
def _factors(rows: Array, sums: Array, column: int) -> tuple[Any, Any]:
    total, first = load(sums, column), load(rows, column)
    return total + first, total - first


@kernel
def sum_products(rows: Array, width: int, walked: int, sums: Array, out: Array) -> None:
    """Store Glynn's sum over the walked signs in slot 0 of ``out``."""
    total = broadcast(0.0)
    for step in range(1 << walked):
        row, change = _next_flip(step, walked)
        plus, minus = _factors(rows, sums, 0)
        store(sums, 0, load(sums, 0) + load(rows, row * width) * change)
        for column in range(1, width):
            up, down = _factors(rows, sums, column)
            store(sums, column, load(sums, column) + load(rows, row * width + column) * change)
            plus, minus = plus * up, minus * down
        # Alternating signs: the order of the subtraction flips the running total each step.
        total = (minus - plus) - total
    store(out, 0, total if walked else total * -1.0)


@kernel
def sum_minors(
    rows: Array, stride: int, width: int, walked: int, sums: Array, prefixes: Array, minors: Array
) -> None:
    """Store in ``minors[c]`` Glynn's sum for the matrix without column c, for all c at once."""
    for column in range(width):
        store(minors, column, broadcast(0.0))
    last = width - 1
    for step in range(1 << walked):
        row, change = _next_flip(step, walked)
        flipped = row * stride
        sign = 1.0 - 2.0 * (step & 1)
        plus, minus = _factors(rows, sums, 0)
        plus, minus = plus * sign, minus * -sign
        for column in range(1, last):
            store(prefixes, 2 * column, plus)
            store(prefixes, 2 * column + 1, minus)
            up, down = _factors(rows, sums, column)
            plus, minus = plus * up, minus * down
        store(minors, last, load(minors, last) + plus + minus)

        plus, minus = _factors(rows, sums, last)
        store(sums, last, load(sums, last) + load(rows, flipped + last) * change)
        for column in range(last - 1, 0, -1):
            total = load(minors, column) + load(prefixes, 2 * column) * plus
            store(minors, column, total + load(prefixes, 2 * column + 1) * minus)
            up, down = _factors(rows, sums, column)
            store(sums, column, load(sums, column) + load(rows, flipped + column) * change)
            plus, minus = plus * up, minus * down
        store(minors, 0, load(minors, 0) + (plus - minus) * sign)
        store(sums, 0, load(sums, 0) + load(rows, flipped) * change)
