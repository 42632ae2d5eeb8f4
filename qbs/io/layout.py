"""Deciding what a table of numbers means, or naming the readings that remain possible."""

from dataclasses import dataclass

import numpy as np

from .._kernels.text import FRACTIONAL
from .body import Body, is_constant, without_counts
from .table import Table

FORMS = ("occupations", "bitstrings", "modes")
COUNT_COLUMNS = ("first", "last", "none")
# The layout is judged on this many rows, spread over the table; all rows are then checked.
_JUDGED_ROWS = 5000


@dataclass(frozen=True)
class Layout:
    """The form of the events, and the side of their counts."""

    form: str
    count_column: str

    def __str__(self) -> str:
        form = {"modes": "lists of detected modes"}.get(self.form, self.form)
        counts = "no counts" if self.count_column == "none" else f"the count {self.count_column}"
        return f"{form} with {counts}"


def decide_layout(table: Table, form: str | None, count_column: str | None) -> Layout:
    form, count_column = form or table.form, count_column or table.count_column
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
    bodies: dict[str, Body] = {}
    for side in sorted(sides, key=lambda side: side != "none"):
        if "none" in bodies and form != "modes" and _has_modes_at_edge(bodies["none"], side):
            continue
        part = without_counts(cells, widths, side)
        if part.size and (body := Body(part)).holds_events:
            bodies[side] = body
    occupations = [
        side for side, body in bodies.items() if form != "modes" and body.is_like_occupations
    ]
    lists = [side for side, body in bodies.items() if form != "occupations" and body.is_like_lists]
    if not occupations and not lists:
        fallback = {
            side: form or "modes"
            for side, body in bodies.items()
            if form or body.is_like_unsorted_lists
        }
        whole = "none" in fallback and not form
        return [
            Layout(kind, side) for side, kind in fallback.items() if not whole or side == "none"
        ]
    if "none" in occupations:
        occupations = _settle_occupation_counts(bodies, occupations)
    if "none" in lists:
        lists = [side for side in bodies if side == "none" or _may_count_lists(bodies, side)]
    if "none" in occupations + lists:
        # Dropping a column of a plausible table often leaves one of the other form by chance.
        occupations, lists = (found if "none" in found else [] for found in (occupations, lists))
    return [Layout("occupations", s) for s in occupations] + [Layout("modes", s) for s in lists]


def _has_modes_at_edge(body: Body, side: str) -> bool:
    """Whether these are occupations in which the column on that side cannot hold counts."""
    if body.is_sorted or not body.is_like_occupations:
        return False
    column = body.cells[:, 0 if side == "first" else -1]
    lowest, highest = column.min(), column.max()
    if body.has_one_sum:
        return lowest < highest or highest == 0
    return lowest == 0 and highest <= 4 and not is_constant(body.sums - column)


def _settle_occupation_counts(bodies: dict[str, Body], sides: list[str]) -> list[str]:
    """The whole table passes as occupations, but a column at its edge may hold small counts."""
    whole, doubtful = bodies["none"], []
    for side in [side for side in sides if side != "none"]:
        column, rest = whole.cells[:, 0 if side == "first" else -1], bodies[side]
        lowest, highest = column.min(), column.max()
        if whole.has_one_sum and lowest < highest:
            continue
        outsized = highest > 2 * rest.highest and highest > 2 * np.median(rest.sums) + 2
        if outsized or (rest.has_one_sum and 1 <= lowest < highest):
            return [side]
        plausible = lowest >= 1 or (rest.has_one_sum and highest > 0)
        if plausible and len(column) >= 4 and rest.is_distinct:
            doubtful.append(side)
    return ["none", *doubtful]


def _may_count_lists(bodies: dict[str, Body], side: str) -> bool:
    """Whether the edge of rows that rise throughout is too unlike the rest to be a mode."""
    cells, rest = bodies["none"].cells, bodies[side]
    if side == "first":
        # Most counts are 1 where outcomes far outnumber events.
        unlike = len(cells) >= 4 and cells[:, 0].min() == 1 and (cells[:, 0] == 1).mean() > 0.9
    else:
        unlike = bodies["none"].highest > 2 * rest.highest + 2
    return bool(unlike) and rest.is_distinct
