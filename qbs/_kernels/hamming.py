"""Shared modes between bitstrings, counted on packed bits.

``occupied[j]`` has one bit for each target string, set where that string occupies mode j. Adding
up the rows of one string's modes, in bit-sliced counters, compares it with 64 targets a word.
"""

import numpy as np

from .bits import popcount, trailing_zeros
from .jit import Array, inline, kernel

# The counters of this many words stay in the first-level cache.
_BLOCK_WORDS = 256


@kernel
def pack_modes(detections: Array, modes: int) -> Array:
    occupied = np.zeros((modes + 1, (len(detections) + 63) // 64), np.int64)
    for row in range(len(detections)):
        for index in range(detections.shape[1]):
            occupied[detections[row, index], row >> 6] |= 1 << (row & 63)
    return occupied


@inline
def _count_at_least(occupied: Array, string: Array, start: int, size: int, at_least: Array) -> int:
    """Mark in ``at_least[k]`` the targets that share k or more modes; return the largest k met."""
    modes = len(occupied) - 1
    depth = 0
    for mode in string:
        if mode == modes:
            break
        column = occupied[mode, start : start + size]
        deepest, deeper = at_least[depth], at_least[depth + 1]
        reached = 0
        for word in range(size):
            deeper[word] = deepest[word] & column[word]
            reached |= deeper[word]
        for level in range(depth, 0, -1):
            below, here = at_least[level - 1], at_least[level]
            for word in range(size):
                here[word] |= below[word] & column[word]
        depth += reached != 0
    return depth


@kernel
def count_sharing(occupied: Array, strings: Array, out: Array) -> None:
    """Add to ``out[i, k]`` the targets that share k or more modes with string i, for k ≥ 1."""
    words = occupied.shape[1]
    at_least = np.full((strings.shape[1] + 1, min(words, _BLOCK_WORDS)), -1)
    for start in range(0, words, _BLOCK_WORDS):
        size = min(_BLOCK_WORDS, words - start)
        for row in range(len(strings)):
            for level in range(
                1, _count_at_least(occupied, strings[row], start, size, at_least) + 1
            ):
                marks, found = at_least[level], 0
                for word in range(size):
                    found += popcount(marks[word])
                out[row, level] += found


@kernel
def list_sharing(occupied: Array, targets: int, strings: Array, least: Array, out: Array) -> Array:
    """Write (i, target) for each target that shares ``least[i]`` or more modes with string i."""
    words = occupied.shape[1]
    at_least = np.full((strings.shape[1] + 1, words), -1)
    found = 0
    for row in range(len(strings)):
        if _count_at_least(occupied, strings[row], 0, words, at_least) < least[row]:
            continue
        for word in range(words):
            marks = at_least[least[row], word]
            while marks:
                target = 64 * word + trailing_zeros(marks)
                if target < targets:
                    out[found, 0], out[found, 1] = row, target
                    found += 1
                marks &= marks - 1
    return out[:found]
