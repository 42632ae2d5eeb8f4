"""Reading and writing rows of numbers as ASCII bytes. Text must end with a newline."""

import numpy as np

from .bits import load_word
from .jit import Array, as_int, inline, kernel

# What a cell of the table holds in place of a small whole number.
LARGE, FRACTIONAL, ABSENT = 32767, -1, -2
# Marks of a row: how its first and last numbers are set off, and what is wrong with it.
FIRST_APART, LAST_APART, UNEVEN, TEXT, BRACKETS = 1, 2, 4, 8, 16
# Ends a row but not a line, so that errors name the line of the user's file.
ROW_BREAK = "\x1e"

_OTHER, _DIGIT, _SPACE, _SEPARATOR, _BRACKET, _END = range(6)
_KINDS = np.full(256, _OTHER, np.uint8)
for _kind, _characters in enumerate(["0123456789", " ", "\t,;:=\"'|", "()[]{}<>", "\n\x1e"], 1):
    _KINDS[list(_characters.encode())] = _kind
_ZERO, _NEWLINE, _POINT, _HASH, _PLUS, _MINUS, _COMMA, _LETTER_E, _BLANK = b"0\n.#+-,e "
_FOUR_ONES = 0x0001_0001_0001_0001


@inline
def _digits(text: Array, at: int, value: float) -> tuple[float, int]:
    while _KINDS[text[np.uintp(at)]] == _DIGIT:
        value = 10 * value + (text[np.uintp(at)] - _ZERO)
        at += 1
    return value, at


@inline
def _number(text: Array, at: int) -> tuple[float, int]:
    """The number that starts here, such as 12, 1.0 or 1.2e+01, and where it ends."""
    value, at = _digits(text, at, 0.0)
    if _KINDS[text[np.uintp(at)]] != _OTHER:
        return value, at
    power = 0.0
    if text[at] == _POINT and _KINDS[text[at + 1]] == _DIGIT:
        value, end = _digits(text, at + 1, value)
        power, at = at + 1.0 - end, end
    if text[at] | 32 == _LETTER_E:
        start = at + 1 + (text[at + 1] == _PLUS or text[at + 1] == _MINUS)
        exponent, end = _digits(text, start, 0.0)
        if end > start:
            power, at = power + (-exponent if text[at + 1] == _MINUS else exponent), end
    value *= 10.0**power
    return np.rint(value) if abs(value - np.rint(value)) <= 1e-14 * value else value, at


@inline
def _single_digits(text: Array, at: int, cells: Array, filled: int) -> int:
    """Copy the single digits that follow between copies of the separator here, and count them."""
    gap, run = text[np.uintp(at)], 0
    # Four at a time: on a little-endian machine, each 16 bits hold a digit below the separator.
    pattern = (as_int(gap) << 8 | _ZERO) * _FOUR_ONES
    while at + 2 * run + 9 <= len(text):
        digits = load_word(text, at + 2 * run + 1) ^ pattern
        if (digits | digits + 6 * _FOUR_ONES) & ~(15 * _FOUR_ONES):
            break
        for index in range(4):
            cells[np.uintp(filled + run + index)] = digits >> 16 * index
        run += 4
    while (
        _KINDS[text[np.uintp(at + 2 * run + 1)]] == _DIGIT
        and text[np.uintp(at + 2 * run + 2)] == gap
    ):
        cells[np.uintp(filled + run)] = text[np.uintp(at + 2 * run + 1)] - _ZERO
        run += 1
    return run


@kernel
def scan_rows(text: Array, cells: Array) -> tuple[Array, Array, Array, int]:
    """The start, width and marks of each row that is neither empty nor a comment, and the number
    of ``cells`` written."""
    most = 0
    for byte in text:
        most += (byte == _NEWLINE) | (byte == 0x1E)
    starts, widths = np.empty(most, np.int64), np.empty(most, np.int32)
    marks = np.empty(most, np.uint8)
    at = rows = filled = 0
    while at < len(text):
        start, width, mark = at, 0, 0
        # A gap's signature is a hash of its characters other than spaces.
        gap = first_gap = inner_gap = last_gap = 0
        kind = _KINDS[text[np.uintp(at)]]
        while kind != _END:
            if kind == _DIGIT:
                value, at = _number(text, at)
                cells[np.uintp(filled + width)] = (
                    min(value, LARGE) if value == np.floor(value) else FRACTIONAL
                )
                if width >= 3:
                    mark |= UNEVEN * (width > 3 and last_gap != inner_gap)
                    inner_gap = last_gap
                first_gap, last_gap, gap = gap if width == 1 else first_gap, gap, 0
                width += 1
                # Most of a table of occupations is single digits between equal separators.
                if (
                    width > 3
                    and last_gap == inner_gap
                    and (last_gap or _BLANK) == text[np.uintp(at)]
                ):
                    run = _single_digits(text, at, cells, filled + width)
                    width, at = width + run, at + 2 * run
            elif kind == _OTHER:
                mark |= TEXT * (text[at] != _HASH)
                while text[at] != _NEWLINE:
                    at += 1
            else:
                gap = gap if kind == _SPACE else gap * 257 + text[np.uintp(at)]
                mark |= BRACKETS * (kind == _BRACKET)
                at += 1
            kind = _KINDS[text[np.uintp(at)]]
        at += 1
        if width > 3:
            mark |= FIRST_APART * (first_gap != inner_gap) | LAST_APART * (last_gap != inner_gap)
        elif width == 3 and first_gap != last_gap:
            # The longer gap holds a bracket or a quote. Of two single marks, the comma is inside.
            first_is_longer = first_gap > last_gap and max(first_gap, last_gap) > 255
            short = max(first_gap, last_gap) <= 255
            mark |= FIRST_APART if first_is_longer or (short and last_gap == _COMMA) else LAST_APART
        if width or mark & (TEXT | BRACKETS):
            width *= not mark & TEXT
            starts[rows], widths[rows], marks[rows] = start, width, mark
            rows, filled = rows + 1, filled + width
    return starts[:rows], widths[:rows], marks[:rows], filled


@kernel
def rows_rise(cells: Array) -> bool:
    """Whether every row is sorted, with its absent cells last."""
    for row in range(len(cells)):
        for column in range(1, cells.shape[1]):
            before, after = cells[row, column - 1], cells[row, column]
            if after != ABSENT and (after < before or before == ABSENT):
                return False
    return True


@kernel
def read_column(text: Array, starts: Array, places: Array) -> tuple[Array, Array, Array]:
    """Number ``places[row]`` of each row: its value, and where its characters start and end."""
    values = np.empty(len(starts))
    firsts, ends = np.empty(len(starts), np.int64), np.empty(len(starts), np.int64)
    for row in range(len(starts)):
        at = starts[row]
        for _ in range(places[row] + 1):
            while _KINDS[text[np.uintp(at)]] != _DIGIT:
                at += 1
            firsts[row] = at
            values[row], at = _number(text, at)
        ends[row] = at
    return values, firsts, ends


@kernel
def read_digits(text: Array, firsts: Array, ends: Array, width: int) -> Array:
    """Each row's characters less "0", aligned to the right."""
    digits = np.zeros((len(firsts), width), np.uint8)
    for row in range(len(firsts)):
        for at in range(firsts[row], ends[row]):
            digits[row, width - ends[row] + at] = text[at] - _ZERO
    return digits


@kernel
def write_rows(table: Array, counts: Array) -> Array:
    """Comma-separated lines of numbers below 10,000, each followed by its count if there are
    any."""
    rows, width = table.shape
    text = np.empty(rows * (5 * width + 21), np.uint8)
    at = 0
    for row in range(rows):
        for column in range(width + (len(counts) > 0)):
            value = table[row, column] if column < width else counts[row]
            size, rest = 1, value
            while rest >= 10:
                size, rest = size + 1, rest // 10
            for place in range(at + size - 1, at - 1, -1):
                text[place], value = _ZERO + value % 10, value // 10
            text[at + size] = _COMMA
            at += size + 1
        text[at - 1] = _NEWLINE
    return text[:at]
