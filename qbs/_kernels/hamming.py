"""Shared modes between bitstrings, counted on packed bits.

Each mode has a row with one bit for each target string, set where that string occupies it.
Adding up the rows of one string's modes, in bit-sliced counters, compares it with 64 targets a
word.
"""

from typing import Any

import numpy as np

from .bits import popcount, trailing_zeros
from .jit import Array, inline, kernel

# The counters of this many words stay in the first-level cache.
_BLOCK_WORDS = 256
# The row of the counters after the 13 digits that the largest count needs.
_CARRY = 13


@kernel
def pack_modes(detections: Array, modes: int) -> Array:
    """The bits, as blocks × modes × words. An extra empty mode stands for the padding."""
    words = (len(detections) + 63) // 64
    blocks = (words + _BLOCK_WORDS - 1) // _BLOCK_WORDS
    words = (words + blocks - 1) // blocks
    occupied = np.zeros((blocks, modes + 1, words), np.int64)
    for row in range(len(detections)):
        block, word = divmod(row >> 6, words)
        for index in range(detections.shape[1]):
            if detections[row, index] < modes:
                occupied[block, detections[row, index], word] |= 1 << (row & 63)
    return occupied


@inline
def _full_add(a: int, b: int, c: int) -> tuple[int, int]:
    return a ^ b ^ c, (a & b) | (c & (a ^ b))


@inline
def _mode(strings: Array, row: int, index: int, empty: int) -> Any:
    return np.uintp(strings[row, index] if index < strings.shape[1] else empty)


@inline
def _count_shared(occupied: Array, strings: Array, row: int, digits: Array) -> int:
    """Count the modes that one string shares with each target; return the binary digits in use.

    ``digits[d]`` gets digit d of every count.
    """
    empty, words = len(occupied) - 1, occupied.shape[1]
    used = 2
    for index in range(0, max(strings.shape[1], 1), 4):
        a, b = _mode(strings, row, index, empty), _mode(strings, row, index + 1, empty)
        c, d = _mode(strings, row, index + 2, empty), _mode(strings, row, index + 3, empty)
        so_far, carried = -1 if index else 0, 0
        for word in range(words):
            ones, first = _full_add(digits[0, word] & so_far, occupied[a, word], occupied[b, word])
            ones, second = _full_add(ones, occupied[c, word], occupied[d, word])
            twos, carry = _full_add(digits[1, word] & so_far, first, second)
            digits[0, word], digits[1, word], digits[_CARRY, word] = ones, twos, carry
            carried |= carry
        digit = 2
        while carried:
            so_far, carried = -1 if digit < used else 0, 0
            place = np.uintp(digit)
            for word in range(words):
                old, carry = digits[place, word] & so_far, digits[_CARRY, word]
                digits[place, word], digits[_CARRY, word] = old ^ carry, old & carry
                carried |= old & carry
            digit += 1
            used = max(used, digit)
    return used


@inline
def _tally_low_counts(digits: Array, used: int, out: Array, row: int) -> None:
    """Tally the counts 1 to 3, which nearly every word has. Marks higher ones in the carry's
    row."""
    words = digits.shape[1]
    for word in range(words):
        digits[_CARRY, word] = digits[2, word] if used > 2 else 0
    for digit in range(3, used):
        for word in range(words):
            digits[_CARRY, word] |= digits[np.uintp(digit), word]
    odd = high = both = 0
    for word in range(words):
        ones, twos = (
            digits[0, word] & ~digits[_CARRY, word],
            digits[1, word] & ~digits[_CARRY, word],
        )
        odd, high, both = odd + popcount(ones), high + popcount(twos), both + popcount(ones & twos)
    out[row, 1] += odd - both
    out[row, 2] += high - both
    out[row, 3] += both


@inline
def _tally_high_counts(digits: Array, used: int, base: int, out: Array, row: int) -> None:
    """Tally the counts ``base`` to ``base`` + 3, of which most words have at most the first."""
    words = digits.shape[1]
    # With three digits, the carry's row already marks the counts from 4 to 7.
    for digit in range(2, used if used > 3 else 2):
        place, flip, so_far = np.uintp(digit), (base >> digit & 1) - 1, -(digit == 2)
        for word in range(words):
            digits[_CARRY, word] = (digits[_CARRY, word] | so_far) & (digits[place, word] ^ flip)
    marked = 0
    for word in range(words):
        marks = digits[_CARRY, word]
        marked += popcount(marks)
        if marks & (digits[0, word] | digits[1, word]):
            ones, twos = marks & digits[0, word], marks & digits[1, word]
            out[row, base + 1] += popcount(ones & ~twos)
            out[row, base + 2] += popcount(twos & ~ones)
            out[row, base + 3] += popcount(ones & twos)
            marked -= popcount(ones | twos)
    out[row, base] += marked


@kernel
def count_sharing(occupied: Array, strings: Array, out: Array) -> None:
    """Write over zeros in ``out[i, k]`` the targets that share k or more modes with string i, for k
    ≥ 1."""
    digits = np.empty((_CARRY + 1, occupied.shape[2]), np.int64)
    # Indexed, because numba forgets that a block is contiguous when it iterates over them.
    for block in range(len(occupied)):
        for row in range(len(strings)):
            used = _count_shared(occupied[block], strings, row, digits)
            _tally_low_counts(digits, used, out, row)
            for base in range(4, min(1 << used, strings.shape[1] + 1), 4):
                _tally_high_counts(digits, used, base, out, row)
    for row in range(len(strings)):
        for shared in range(strings.shape[1] - 1, 0, -1):
            out[row, shared] += out[row, shared + 1]


@kernel
def list_sharing(occupied: Array, targets: int, strings: Array, least: Array, out: Array) -> None:
    """Write (i, target) for each target that shares ``least[i]`` or more modes with string i."""
    words = occupied.shape[2]
    digits = np.empty((_CARRY + 1, words), np.int64)
    found = 0
    for row in range(len(strings)):
        for block in range(len(occupied)):
            used = _count_shared(occupied[block], strings, row, digits)
            for word in range(0 if least[row] >> used else words):
                # Compare with the threshold from the lowest digit up.
                marks = -1
                for digit in range(used):
                    value = digits[digit, word]
                    marks = marks & value if least[row] >> digit & 1 else marks | value
                while marks:
                    target = 64 * (block * words + word) + trailing_zeros(marks)
                    if target < targets:
                        out[found, 0], out[found, 1] = row, target
                        found += 1
                    marks &= marks - 1
