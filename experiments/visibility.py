"""The half-cut entropy against the photons' visibility."""

import qbs

from .lab import Lab, draw_curves


def run(lab: Lab) -> None:
    grid = {
        "photons": lab.size([3, 4, 5], [3]),
        "visibility": [0, 0.2, 0.4, 0.6, 0.8, 0.9, 0.95, 1],
    }
    plan = {"task": "entropy", "matrices": lab.size(20, 2), "grid": grid}
    summary = qbs.run_sweep(plan, **lab.engine).summary(grid, ["half_cut_entropy"])
    table = qbs.ResultTable({"size": f"{row['photons']} photons", **row} for row in summary.rows)
    figure, (ax,) = qbs.plot.new_figure()
    draw_curves(
        table, "visibility", "half_cut_entropy", ax, by="size", ylabel="half-cut entropy (bits)"
    )
    lab.save("visibility", figure, table)
