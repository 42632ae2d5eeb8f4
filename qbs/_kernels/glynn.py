"""Glynn's formula on vector lanes: per A = 2^(1-n) Σ_δ (∏_r δ_r) ∏_c Σ_r δ_r A[r, c].

``rows`` holds A[r, c] in slot r · width + c. Both signs of row 0 are taken at once, which gives
the processor two independent chains of products. The next ``walked`` rows change sign in Gray-code
order. The signs of the others are fixed in ``sums``, the signed column sums without row 0.

The lanes hold either eight small matrices or eight sign patterns of one large matrix.
"""

from typing import Any

import numpy as np

from .bits import popcount, trailing_zeros
from .jit import Array, as_int, inline, kernel
from .lanes import LANE_BITS, LANES, broadcast, load, new_slots, set_lane, store

_INNER_ROWS = 4
_INNER = 1 << _INNER_ROWS


@inline
def start_side_by_side(rows: Array, size: int, sums: Array) -> int:
    """Prepare the sums for one matrix a lane, and return the number of rows to walk."""
    for column in range(size):
        total = broadcast(0.0)
        for row in range(1, size):
            total = total + load(rows, row * size + column)
        store(sums, column, total)
    return max(size - 2, 0)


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
def all_minors(matrix: Array) -> Array:
    """A common multiple of the permanents of a k × (k + 1) matrix without column c, for all c.

    Columns go in pairs, and products of the pairs before and after each give the product Q of all
    the others. A column's sum is t + u, where u covers the signs of four *inner* rows and t the
    rest, so the partner's minor Σ Q · (t + u) needs only the two marginal sums of Q.
    Needs k ≥ 8.
    """
    height, width = matrix.shape
    pairs = (width + 1) // 2
    padded = np.zeros((height, 2 * pairs), np.complex128)
    padded[height - 1, 2 * pairs - 1] = 1
    inner = np.zeros((_INNER, 2 * pairs), np.complex128)
    for column in range(width):
        for row in range(height):
            padded[row, column] = matrix[row, column]
        for signs in range(_INNER):
            for row in range(_INNER_ROWS):
                sign = 1 - 2 * (signs >> row & 1)
                inner[signs, column] += sign * matrix[row, column]

    walked, part = height - 1 - _INNER_ROWS - LANE_BITS, as_int(0)
    rows, sums, minors = new_slots(padded.size), new_slots(2 * pairs), new_slots(2 * pairs)
    start_spread(padded[_INNER_ROWS - 1 :], walked, part, rows, sums)
    before, own = new_slots(pairs), new_slots(pairs)
    over_inner, over_steps = new_slots(pairs), new_slots(_INNER * pairs)
    for step in range(1 << walked):
        for signs in range(_INNER):
            product = broadcast(1.0 - 2.0 * ((popcount(signs) + step) & 1))
            for pair in range(pairs):
                one = load(sums, 2 * pair) + broadcast(inner[signs, 2 * pair])
                both = one * (load(sums, 2 * pair + 1) + broadcast(inner[signs, 2 * pair + 1]))
                store(before, pair, product)
                store(own, pair, both)
                product = product * both
            product = broadcast(1.0)
            for pair in range(pairs - 1, -1, -1):
                others, slot = product * load(before, pair), signs * pairs + pair
                product = product * load(own, pair)
                store(over_inner, pair, load(over_inner, pair) + others)
                store(over_steps, slot, load(over_steps, slot) + others)
        row, change = _next_flip(step, walked)
        for pair in range(pairs):
            for column in (2 * pair, 2 * pair + 1):
                total = load(sums, column)
                store(minors, column ^ 1, load(minors, column ^ 1) + load(over_inner, pair) * total)
                store(sums, column, total + load(rows, 2 * pairs * row + column) * change)
            store(over_inner, pair, broadcast(0.0))

    out = np.empty(width, np.complex128)
    for column in range(width):
        total, pair = load(minors, column), column >> 1
        for signs in range(_INNER):
            total = total + load(over_steps, signs * pairs + pair) * broadcast(
                inner[signs, column ^ 1]
            )
        store(minors, column, total)
        out[column] = gather_spread(minors, column, part)
    return out
