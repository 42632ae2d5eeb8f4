"""One-qubit gates between P - 1 controlled iZ that send P given vectors to |0⟩.

Keys that differ only in their highest varying bit c form pairs. A smaller problem sends the Bloch
bisector of each pair to |0⟩; the controlled gate from c then makes the pair parallel, and one of
the two drops out. The gates of the smaller problem act on every other key too. Their product is
worked out once for each distinct value of the bits that they depend on, which avoids P² steps.

A pair (a, b) is a vector, or the matrix [[a, -b*], [b, a*]] of determinant 1.
"""

import numpy as np

from .bits import trailing_zeros
from .hashing import project, varying_bits
from .jit import Array, inline, kernel


@inline
def _apply(a: complex, b: complex, vectors: Array, index: int, turned: int) -> None:
    """Multiply a vector by the matrix (a, b), then by iZ if ``turned``."""
    x, y = vectors[index, 0], vectors[index, 1]
    x, y = a * x - b.conjugate() * y, b * x + a.conjugate() * y
    vectors[index, 0], vectors[index, 1] = (1j * x, -1j * y) if turned else (x, y)


@kernel
def _identities(count: int) -> Array:
    matrices = np.zeros((count, 2), np.complex128)
    for index in range(count):
        matrices[index, 0] = 1
    return matrices


@kernel
def _drop_highest_bit(keys: Array, vectors: Array) -> tuple[int, Array, Array, Array, Array]:
    """The bit; the keys that stay and their vectors; the paired keys and their bisectors."""
    rest = varying_bits(keys)
    while rest & (rest - 1):
        rest &= rest - 1
    shorter, positions = project(keys, rest - 1)
    pairs = len(keys) - len(shorter)
    staying, kept = np.empty(len(shorter), np.int64), np.empty((len(shorter), 2), np.complex128)
    paired, bisectors = np.empty(pairs, np.int64), np.empty((pairs, 2), np.complex128)
    seen = pairs = 0
    for index in range(len(keys)):
        place, x, y = positions[index], vectors[index, 0], vectors[index, 1]
        if place == seen:
            staying[place], kept[place, 0], kept[place, 1] = keys[index], x, y
            seen += 1
            continue
        overlap = x.conjugate() * kept[place, 0] + y.conjugate() * kept[place, 1]
        phase = overlap / abs(overlap) if abs(overlap) > 1e-150 else 1.0
        x, y = kept[place, 0] + phase * x, kept[place, 1] + phase * y
        scale = 1 / np.hypot(abs(x), abs(y))
        paired[pairs], bisectors[pairs, 0], bisectors[pairs, 1] = (
            shorter[place],
            x * scale,
            y * scale,
        )
        pairs += 1
    return trailing_zeros(rest), staying, kept, paired, bisectors


@kernel
def disentangle(keys: Array, vectors: Array) -> tuple[Array, Array, Array]:
    """The gates, the control that follows each but the last, and their product for each key.

    ``keys`` are distinct, and ``vectors`` have length 1.
    """
    gates, controls = np.empty((len(keys), 2), np.complex128), np.empty(len(keys) - 1, np.int64)
    emitted = 0
    # The product of a problem's gates is needed at its ``asked`` keys.
    asked, products = keys, _identities(len(keys))
    waiting = [(0, keys, vectors, asked, products, keys)][:0]
    while True:
        if len(keys) > 1:
            bit, keys, vectors, paired, bisectors = _drop_highest_bit(keys, vectors)
            if len(paired):
                below, positions = project(np.concatenate((keys, asked)), varying_bits(paired))
                waiting.append((bit, keys, vectors, asked, products, positions))
                keys, vectors, asked, products = paired, bisectors, below, _identities(len(below))
            else:
                keys = keys & ((1 << bit) - 1)
            continue

        scale = 1 / np.hypot(abs(vectors[0, 0]), abs(vectors[0, 1]))
        a, b = vectors[0, 0].conjugate() * scale, -vectors[0, 1] * scale
        gates[emitted, 0], gates[emitted, 1] = a, b
        for index in range(len(products)):
            _apply(a, b, products, index, 0)
        if not waiting:
            return gates, controls, products

        solved = products
        bit, keys, vectors, asked, products, positions = waiting.pop()
        controls[emitted] = bit
        emitted += 1
        for index in range(len(keys)):
            place = positions[index]
            _apply(solved[place, 0], solved[place, 1], vectors, index, keys[index] >> bit & 1)
            keys[index] &= (1 << bit) - 1
        for index in range(len(asked)):
            place = positions[len(keys) + index]
            _apply(solved[place, 0], solved[place, 1], products, index, asked[index] >> bit & 1)
