"""Deciding what a table of numbers means, or naming the readings that remain possible."""

from dataclasses import dataclass

import numpy as np

from .._kernels import events
from .._kernels.text import ABSENT, FRACTIONAL, LARGE
from ..core.arrays import Array
from ..core.limits import MAX_MODES
from .table import Table, TextTable

FORMS = ("occupations", "bitstrings", "modes")
COUNT_COLUMNS = ("first", "last", "none")
# The layout is judged on this many rows, spread over the table; all rows are then checked.
_JUDGED_ROWS = 5000
_ROWS_THAT_SHOW_A_RULE = 6


@dataclass(frozen=True)
class Layout:
    """The form of the events, and the side of their counts."""

    form: str
    count_column: str

    def __str__(self) -> str:
        form = {"modes": "lists of detected modes"}.get(self.form, self.form)
        counts = "no counts" if self.count_column == "none" else f"the count {self.count_column}"
        return f"{form} with {counts}"


def without_counts(cells: Array, widths: Array, count_column: str) -> Array:
    if count_column != "last":
        return cells[:, 1:] if count_column == "first" else cells
    if widths.min() < cells.shape[1]:
        cells = cells.copy()
        cells[np.arange(len(cells)), widths - 1] = ABSENT
    return cells[:, :-1]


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
    rising = table.cells[:_ROWS_THAT_SHOW_A_RULE, 0]
    if (
        rising[0] in (0, 1)
        and (np.diff(rising) == 1).all()
        and (np.diff(table.numbers("first")) == 1).all()
    ):
        table.drop_column("first")
        dropped.append("the first column numbers the rows")
    for side, place in {"first": 0, "last": -1}.items():
        cells = table.cells[:_JUDGED_ROWS]
        if (
            cells.shape[1] > 3
            and cells.min() >= 0
            and (2 * cells[:, place] == cells.sum(axis=1)).all()
        ):
            table.drop_column(side)
            dropped.append(f"the {side} column is each row's number of photons")
    return dropped


def decide_layout(table: Table, form: str | None, count_column: str | None) -> Layout:
    form, count_column = form or table.form, count_column or table.count_column
    if isinstance(table, TextTable) and form != "modes" and _has_numbered_header(table.cells):
        table.drop_first_row()
    if form and count_column:
        return Layout(form, count_column)
    sides = [count_column] if count_column else list(COUNT_COLUMNS)
    layouts = _bitstring_layouts(table, sides, form) if form in (None, "bitstrings") else []
    if not layouts and form != "bitstrings":
        layouts = _number_layouts(table, sides, form)
    if len(layouts) == 1:
        return layouts[0]
    options = "form= (--form) and count_column= (--count-column)"
    if layouts:
        readings = " or as ".join(map(str, layouts))
        raise table.fail(0, f"the rows can be read as {readings}; choose with {options}")
    cells, widths = table.cells, table.widths
    if widths.min() < widths.max():
        usual = np.bincount(widths).argmax()
        row = (widths != usual).argmax()
        raise table.fail(
            row,
            f"the row has {widths[row]} numbers where most have {usual}; correct it, or set "
            f"{options}",
        )
    if (cells[:, 1:-1] == FRACTIONAL).any():
        raise table.fail(
            (cells[:, 1:-1] == FRACTIONAL).any(axis=1).argmax(),
            "events hold whole numbers; is this a matrix?",
        )
    raise table.fail(0, f"the rows look like neither occupations nor lists of modes; set {options}")


def _has_numbered_header(cells: Array) -> bool:
    """Whether the first row numbers the columns of a table of occupations, as pandas does."""
    width = cells.shape[1]
    numbered = cells[0, 0] in (0, 1) and np.array_equal(cells[0] - cells[0, 0], np.arange(width))
    rest = cells[1:_JUDGED_ROWS]
    return bool(
        numbered
        and len(rest)
        and width > 2
        and rest.min() >= 0
        and rest.mean() <= 1
        and not _is_sorted(rest)
    )


def _bitstring_layouts(table: Table, sides: list[str], form: str | None) -> list[Layout]:
    width = table.cells.shape[1]
    if width > 2 or not table.widths.all():
        return []
    scores = {}
    for side in sides:
        strings = table.digit_strings("last" if side == "first" else "first")
        if strings is None or (side == "none") != (width == 1):
            continue
        digits, lengths = strings
        longest, equal = digits.shape[1], lengths.min() == digits.shape[1]
        leading_zero = (digits[np.arange(len(digits)), longest - lengths] == 0) & (lengths > 1)
        binary = (digits <= 1).all(axis=1).mean() > 0.5
        sparse = equal and (digits == 0).mean() > 0.4 and digits.max() < 10
        evidence = 4 * leading_zero.any() + 2 * (binary and longest > 2) + (sparse and longest > 3)
        # A spreadsheet may have turned long strings into 1.1E+15.
        if (
            evidence
            or form
            or (longest > 4 and (side in ("none", table.count_column) or digits.max() > 9))
        ):
            scores[side] = evidence + binary / 2 + (longest > 4) / 4
    return [Layout("bitstrings", side) for side in scores if scores[side] == max(scores.values())]


def _number_layouts(table: Table, sides: list[str], form: str | None) -> list[Layout]:
    step = 1 + len(table.cells) // _JUDGED_ROWS
    cells, widths = table.cells[::step], table.widths[::step]
    bodies = {side: without_counts(cells, widths, side) for side in sides}
    bodies = {side: body for side, body in bodies.items() if body.size and _holds_events(body)}
    occupations = [
        side for side, body in bodies.items() if form != "modes" and _like_occupations(body)
    ]
    lists = [side for side, body in bodies.items() if form != "occupations" and _like_lists(body)]
    if not occupations and not lists:
        fallback = {
            side: form or "modes"
            for side, body in bodies.items()
            if form or _like_unsorted_lists(body)
        }
        whole = "none" in fallback and not form
        return [
            Layout(kind, side) for side, kind in fallback.items() if not whole or side == "none"
        ]
    if "none" in occupations:
        occupations = _settle_occupation_counts(cells, occupations)
    if "none" in lists:
        lists = [side for side in bodies if side == "none" or _may_count_lists(cells, side)]
    if "none" in occupations + lists:
        # Dropping a column of a plausible table often leaves one of the other form by chance.
        occupations, lists = (found if "none" in found else [] for found in (occupations, lists))
    return [Layout("occupations", s) for s in occupations] + [Layout("modes", s) for s in lists]


def _holds_events(body: Array) -> bool:
    return bool(body.max() <= MAX_MODES and not (body == FRACTIONAL).any())


def _is_sorted(body: Array) -> bool:
    return bool((np.diff(np.where(body == ABSENT, LARGE, body), axis=1) >= 0).all())


def _is_distinct(body: Array) -> bool:
    return len(events.label_rows(np.array(body, order="C"))[1]) == len(body)


def _has_one_sum(body: Array) -> bool:
    return bool(np.ptp(body.sum(axis=1)) == 0)


def _like_occupations(body: Array) -> bool:
    if body.min() < 0 or body.shape[1] < 2:
        return False
    if _has_one_sum(body) and (body != body[0]).any():
        return True
    # Occupations are mostly 0 or 1, where lists of modes rarely repeat a value.
    small = (body <= 1).mean() >= 0.6 and body.max() <= 4 * np.median(body.sum(axis=1)) + 4
    return bool(
        small and (body.max() <= 1 or not _is_sorted(body) or body.shape[1] > body.max() + 1)
    )


def _like_lists(body: Array) -> bool:
    return bool(_is_sorted(body) and body.max() >= max(2, body.shape[1] - 1))


def _like_unsorted_lists(body: Array) -> bool:
    ordered = np.sort(body, axis=1)
    repeats = ((np.diff(ordered, axis=1) == 0) & (ordered[:, 1:] >= 0)).sum() / max(
        (body >= 0).sum(), 1
    )
    highest = body.max(axis=0)
    # In order of arrival, every column spans the same modes.
    alike = highest.max() <= 1.25 * highest.min() + 1
    return bool(body.min() >= 0 and repeats < 0.25 and alike and len(body) >= 10)


def _settle_occupation_counts(cells: Array, sides: list[str]) -> list[str]:
    """The whole table passes as occupations, but a column at its edge may hold small counts."""
    doubtful = []
    for side in [side for side in sides if side != "none"]:
        column = cells[:, 0 if side == "first" else -1]
        rest = cells[:, 1:] if side == "first" else cells[:, :-1]
        if _has_one_sum(cells) and np.ptp(column):
            continue
        outsized = (
            column.max() > 2 * np.median(rest.sum(axis=1)) + 2 and column.max() > 2 * rest.max()
        )
        if outsized or (_has_one_sum(rest) and column.min() >= 1 and np.ptp(column)):
            return [side]
        never_empty = column.min() >= 1 and len(cells) >= 4
        if _is_distinct(rest) and (
            never_empty or (_has_one_sum(rest) and len(cells) >= 4 and column.any())
        ):
            doubtful.append(side)
    return ["none", *doubtful]


def _may_count_lists(cells: Array, side: str) -> bool:
    """Whether the edge of rows that rise throughout is too unlike the rest to be a mode."""
    if cells.shape[1] < 2 or cells.min() < 0:
        return False
    if side == "first":
        return len(cells) >= 4 and bool((cells[:, 0] == 1).all()) and _is_distinct(cells[:, 1:])
    return bool(cells[:, -1].max() > 2 * cells[:, -2].max() + 2) and _is_distinct(cells[:, :-1])
