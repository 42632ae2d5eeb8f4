"""The chance of a collision, for 4 photons against the modes, and along m = n²."""

import qbs

from .lab import PHOTONS, Lab, Row, chance, draw_curves, light


def collisions(source: str, photons: int, modes: int, matrix: int) -> Row:
    events = light(source, photons, matrix, modes).sample(4000, rng=chance(source, matrix))
    return {"collision_probability": events.collisions.mean()}


def run(lab: Lab) -> None:
    figure, axes = qbs.plot.new_figure(2)
    panels = {
        "modes": [(4, modes) for modes in (6, 10, 16, 25, 40, 64, 100)],
        "photons": [(photons, photons**2) for photons in range(2, lab.size(11, 5))],
    }
    rows: list[Row] = []
    for (x, sizes), ax in zip(panels.items(), axes, strict=True):
        runs = qbs.combinations(source=PHOTONS, matrix=range(lab.size(100, 2)))
        points = [{"photons": n, "modes": m, **point} for n, m in sizes for point in runs]
        table = qbs.run_grid(collisions, points, **lab.engine)
        summary = table.summary(["source", "photons", "modes"], ["collision_probability"])
        draw_curves(
            summary, x, "collision_probability", ax, title="4 photons" if x == "modes" else "m = n²"
        )
        rows += summary.rows
    lab.save("fig11_collisions", figure, qbs.ResultTable(rows))
