"""The share of the state space that shots reach, and the number of distinct degrees, at (16, 4)."""

import qbs

from .lab import SOURCES, Lab, Row, chance, draw_curves, light


def coverage(source: str, events: int, run: int) -> Row:
    device, random = light(source, 4, matrix=0), chance(source, events, run)
    return {"coverage": len(device.sample(events, collision_free=True, rng=random).unique()) / 1820}


def distinct_degrees(source: str, events: int, run: int) -> Row:
    device, random = light(source, 4, matrix=0), chance(source, events, run)
    net = qbs.HammingNet(device.sample(events, collision_free=True, unique=True, rng=random))
    return {"distinct_degrees": len(set(net.degrees(4)))}


def run(lab: Lab) -> None:
    figure, axes = qbs.plot.new_figure(2)
    panels = {
        coverage: [100, 300, 1000, 3000, 10**4, 3 * 10**4, 10**5],
        distinct_degrees: [32, 64, 128, 256, 512, 1024],
    }
    rows: list[Row] = []
    for (task, sizes), ax in zip(panels.items(), axes, strict=True):
        table = lab.grid(task, source=SOURCES, events=sizes, run=range(lab.size(50, 2)))
        summary = table.summary(["source", "events"], [task.__name__])
        draw_curves(summary, "events", task.__name__, ax, xscale="log")
        rows += summary.rows
    lab.save("fig06_coverage", figure, qbs.ResultTable(rows))
