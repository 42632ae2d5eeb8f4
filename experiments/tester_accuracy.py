"""How often the entanglement tester names the right photons, for fresh matrices at (16, 4)."""

import qbs

from .lab import PHOTONS, Lab, Row, chance, draw_curves, light


def verdicts(shots: int, source: str, matrix: int) -> Row:
    samples = light(source, 4, matrix).sample(
        shots, collision_free=True, rng=chance(source, shots, matrix)
    )
    verdict = qbs.entanglement_test(samples).verdict
    return {"right": verdict == source, "wrong": verdict not in (source, "inconclusive")}


def run(lab: Lab) -> None:
    shots = lab.size((500, 1000, 2000, 3000, 4000, 5000, 10_000), (5000,))
    runs = lab.grid(verdicts, shots=shots, source=PHOTONS, matrix=range(lab.size(500, 2)))
    table = qbs.ResultTable(
        {**key, "right": rows["right"].mean(), "wrong": rows["wrong"].mean()}
        for key, rows in runs.groups("source", "shots")
    )
    figure, (ax,) = qbs.plot.new_figure()
    draw_curves(table, "shots", "right", ax, xscale="log", ylabel="share of right verdicts")
    lab.save("tester_accuracy", figure, table)
