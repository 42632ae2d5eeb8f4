import json
from pathlib import Path
from typing import Any

import click

from .options import (
    INPUT_FILE,
    json_option,
    matrix_options,
    modes_option,
    read_events,
    read_matrix,
    reading_options,
)
from .terminal import Verb, print_table

_SHOWN_EVENTS = 5


@click.command(cls=Verb)
@click.argument("events", type=INPUT_FILE, required=False)
@modes_option
@reading_options
@matrix_options
@json_option
def inspect(events: Path | None, modes: int | None, as_json: bool, **options: Any) -> None:
    """Show how a file of EVENTS, or a --matrix, is read."""
    matrix = read_matrix(options)
    if events is None and matrix is None:
        raise click.UsageError("give a file of EVENTS, or --matrix")
    facts: dict[str, Any] = {}
    if events is not None:
        facts |= _event_facts(
            read_events(events, options, modes if modes or matrix is None else len(matrix))
        )
    if matrix is not None:
        facts |= _matrix_facts(matrix)
    if as_json:
        click.echo(json.dumps({"format": "qbs-inspection", "version": 1, **facts}, indent=2))
        return
    rows = []
    for name, value in facts.items():
        lines = (
            value
            if isinstance(value, list)
            else [f"{value:,}" if isinstance(value, int) else value]
        )
        if isinstance(value, dict):
            lines = [f"{key}: {count:,}" for key, count in value.items()]
        rows += [
            [name.replace("_", " ") * (index == 0), str(line)] for index, line in enumerate(lines)
        ]
    print_table(rows)


def _event_facts(reading: Any) -> dict[str, Any]:
    import numpy as np

    tally = reading.samples.tally()
    rows, counts, numbers = tally.detections, tally.counts, tally.photon_numbers
    frequent = np.argsort(-counts, kind="stable")[:_SHOWN_EVENTS]
    return {
        "read_as": str(reading.layout),
        "assumed": list(reading.assumptions),
        "events": len(tally),
        "distinct": len(rows),
        "modes": tally.modes,
        "events_by_photon_number": {
            int(n): int(counts[numbers == n].sum()) for n in np.unique(numbers)
        },
        "with_collisions": int(counts[tally.collisions].sum()),
        "most_frequent_modes": {
            str(rows[i, : numbers[i]].tolist()): int(counts[i]) for i in frequent
        },
    }


def _matrix_facts(matrix: Any) -> dict[str, Any]:
    import numpy as np

    gains = np.linalg.svd(matrix, compute_uv=False)
    return {
        "matrix": f"{matrix.shape[0]} outputs × {matrix.shape[1]} inputs",
        "singular_values": f"{gains[-1]:.4f} to {gains[0]:.4f}",
        "top_left_corner": ["  ".join(f"{entry:.4f}" for entry in row) for row in matrix[:4, :4]],
    }
