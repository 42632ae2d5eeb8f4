"""Rows and columns of numbers that only count or add up the others."""

import math

import numpy as np

from .._kernels.text import rows_rise
from ..core.arrays import Array
from ..core.detections import row_sums
from .body import JUDGED_ROWS, Body, is_constant, without_counts
from .table import Table, TextTable

_ROWS_THAT_SHOW_A_RULE = 6
# Mode 0 is taken not to exist only if mode 1 shows up in this many rows while it never does.
ROWS_THAT_SHOW_THE_BASE = 8
_MANY_ROWS = 20
_LONG_ODDS = 1000


def drop_derived_columns(table: Table) -> list[str]:
    """Drop a column that numbers the rows, or adds each one up, and say so. Both pass for
    counts."""
    dropped = []
    if (
        len(table.cells) < _ROWS_THAT_SHOW_A_RULE
        or table.form == "occupations"
        or table.widths.min() < 2
    ):
        return []
    rising = table.cells[:_ROWS_THAT_SHOW_A_RULE, 0].tolist()
    if _counts_up(rising) and (np.diff(table.numbers("first")) == 1).all():
        table.drop_column("first")
        dropped.append("the first column numbers the rows")
    for side, place in {"first": 0, "last": -1}.items():
        cells = table.cells[:JUDGED_ROWS]
        if cells.shape[1] > 3 and all(
            _adds_up(rows, place) for rows in (cells[:_ROWS_THAT_SHOW_A_RULE], cells)
        ):
            table.drop_column(side)
            dropped.append(f"the {side} column is each row's number of photons")
    return dropped


def _counts_up(numbers: list[int]) -> bool:
    return numbers[0] in (0, 1) and numbers == list(range(numbers[0], numbers[0] + len(numbers)))


def _adds_up(cells: Array, place: int) -> bool:
    return (2 * cells[:, place]).tolist() == cells.sum(axis=1).tolist() and cells.min() >= 0


def below_column_numbers(table: Table) -> Table | None:
    """The table without its first row, if that may number the columns, as pandas' 0,1,2 does."""
    if not isinstance(table, TextTable) or min(table.cells.shape) < 2:
        return None
    if not (_counts_up(table.cells[0].tolist()) and table.may_start_with_header()):
        return None
    # A few sorted rows are lists of modes as someone typed them.
    typed = len(table.cells) <= _ROWS_THAT_SHOW_A_RULE and rows_rise(table.cells.copy())
    return None if typed else table.without_first_row()


def first_row_is_foreign(table: Table, form: str, count_column: str) -> bool:
    """Whether the other rows make it very unlikely that the first is an event."""
    rows = without_counts(table.cells, table.widths, count_column)
    event, others = rows[0], rows[1:]
    if form == "bitstrings":
        # Unless a spreadsheet stripped it of its zeros.
        return table.cells[0, 0] == 0
    if form == "occupations":
        return event.sum() > row_sums(others).max() + (not is_constant(row_sums(others)))
    many = len(others) >= _MANY_ROWS
    if event[0] == 0 and 0 not in others:
        return many or (others == 1).sum() >= ROWS_THAT_SHOW_THE_BASE
    if (others == event).all(axis=1).any():
        return count_column != "none" and Body(others).is_distinct
    # In a sorted table, this event would come first from any place.
    is_sorted = any((np.diff(others[:, edge]) >= 0).all() for edge in (0, -1))
    chances = len(others) if is_sorted else 1
    return many and math.comb(max(int(others.max()), 0), len(event)) >= _LONG_ODDS * chances
