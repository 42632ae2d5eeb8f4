"""The share of collision-free events that repeat an earlier one."""

import qbs

from .lab import PHOTONS, Lab, Row, chance, draw_curves, light


def repetitions(photons: int, source: str, events: int, matrix: int) -> Row:
    samples = light(source, photons, matrix).sample(
        events, collision_free=True, rng=chance(source, matrix)
    )
    return {"repeated": 1 - len(samples.unique()) / events}


def run(lab: Lab) -> None:
    sizes = {"photons": (4, 5, 6, 7), "source": PHOTONS, "events": (512, 1024, 8192)}
    table = lab.grid(repetitions, **sizes, matrix=range(lab.size(50, 1))).summary(
        sizes, ["repeated"]
    )
    figure, (ax,) = qbs.plot.new_figure()
    draw_curves(
        table.where(events=1024),
        "photons",
        "repeated",
        ax,
        ylabel="share of repeats in 1,024 events",
    )
    lab.save("table1_repetitions", figure, table)
