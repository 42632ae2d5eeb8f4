"""Simulated annealing of a plan for a few strings on a few qubits.

A permutation commutes with clearing a qubit that it does not touch, so all permutations can come
first. Only they are varied; each level then clears the qubit that pairs the most strings.
A step is a row (target, control mask, control values), and a level has no mask.
"""

import math

import numpy as np

from .bits import popcount, trailing_zeros
from .hashing import varying_bits
from .jit import Array, as_int, inline, kernel
from .pairing import apply_step
from .streams import substream, uniform

_ROOM = 256
# In CX. Warmer runs lose their way, and cooler ones stay where they start.
_TEMPERATURE = 0.4


@kernel
def _complete(
    strings: Array, steps: Array, count: int, seen: Array, free: bool, limit: float
) -> tuple[int, int]:
    """Write the levels after ``count`` permutations. Returns about the CX, and the steps in all.

    The first level may be ``free``. Gives up once past ``limit``.
    ``seen`` has a zero for every possible string, and keeps them.
    """
    strings, size, cx = strings.copy(), len(strings), 0
    for step in range(count):
        apply_step(strings, steps[step, 0], steps[step, 1], steps[step, 2])
        cx += (1 << popcount(steps[step, 1])) - 1
    while size > 1 and cx + (size - 1) // (1 + free) <= limit:
        for index in range(size):
            seen[np.uintp(strings[index])] = 1
        varying, target, most = varying_bits(strings[:size]), 0, -1
        while varying:
            bit, paired = varying & -varying, 0
            for index in range(size):
                paired += seen[np.uintp(strings[index] ^ bit)]
            target, most = (bit, paired) if paired > most else (target, most)
            varying -= bit
        kept = 0
        for index in range(size):
            string = strings[index]
            strings[kept] = string & ~target
            kept += seen[np.uintp(string)]
            seen[np.uintp(string)] = seen[np.uintp(string ^ target)] = 0
        steps[count, 0], steps[count, 1], steps[count, 2] = trailing_zeros(target), 0, 0
        size, cx, count, free = kept, cx + (kept + 1) * (not free), count + 1, False
    return cx + size - 1, count


@inline
def _pick(stream: int, draw: int, choices: int) -> int:
    return int(uniform(stream, draw) * choices)


@kernel
def _mutate(steps: Array, count: int, place: int, qubits: int, stream: int) -> int:
    """Change the permutations at ``place``, and return their new number."""
    kind, target = uniform(stream, 0), _pick(stream, 1, qubits)
    first = (target + 1 + _pick(stream, 2, qubits - 1)) % qubits
    second = (target + 1 + _pick(stream, 3, qubits - 1)) % qubits
    if kind < 0.5 and place < count:
        # Remove a step; half the time, another takes its place below.
        count -= 1
        for step in range(place, count):
            for field in range(3):
                steps[step, field] = steps[step + 1, field]
        if kind < 0.25:
            return count
    elif kind < 0.65 and place + 1 < count:
        for field in range(3):
            later = steps[place + 1, field]
            steps[place + 1, field], steps[place, field] = steps[place, field], later
        return count
    elif kind < 0.72 and place < count:
        # Two qubits trade roles from here on.
        for step in range(place, count):
            own = steps[step, 0]
            steps[step, 0] = first if own == target else target if own == first else own
            for field in range(1, 3):
                differ = (steps[step, field] >> first ^ steps[step, field] >> target) & 1
                steps[step, field] ^= differ << first | differ << target
        return count
    for step in range(count, place, -1):
        for field in range(3):
            steps[step, field] = steps[step - 1, field]
    mask = values = 1 << first
    if uniform(stream, 4) < 0.25 and second != first:
        mask |= 1 << second
        values = mask & _pick(stream, 5, 1 << qubits)
    steps[place, 0], steps[place, 1], steps[place, 2] = target, mask, values
    return count + 1


@kernel
def anneal(
    strings: Array, start: Array, qubits: int, first_is_free: bool, trials: int, key: int
) -> Array:
    """The cheapest steps that some trials reach from the permutations ``start``."""
    seen = np.zeros(1 << qubits, np.uint8)
    current = np.zeros((len(start) + _ROOM, 3), np.int64)
    current[: len(start)] = start
    trial, best, count = current.copy(), current[:0].copy(), len(start)
    cost = lowest = 1 << 30
    for number in range(trials):
        stream, size = substream(key, number), count
        for step in range(count):
            for field in range(3):
                trial[step, field] = current[step, field]
        near = _pick(stream, 0, count + 1)
        changes = 1 + (uniform(stream, 1) < 0.5) + (uniform(stream, 2) < 0.2)
        for change in range(changes if number else 0):
            place = min(max(near + _pick(stream, 4 + change, 5) - 2, 0), size)
            size = _mutate(trial, size, place, qubits, as_int(substream(stream, 8 + change)))
        limit = cost - _TEMPERATURE * math.log(1 - uniform(stream, 3))
        cx, total = _complete(strings, trial, size, seen, first_is_free, limit)
        if cx <= limit and size + qubits + 4 < len(trial):
            current, trial, count, cost = trial, current, size, cx
            if cx < lowest:
                best, lowest = current[:total].copy(), cx
    return best
