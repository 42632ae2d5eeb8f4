"""How often the visibility's 95% interval covers the truth, over fresh matrices."""

import qbs

from .lab import Lab, Row, chance, draw_curves

BATCH = 50
DEVICES = {"ideal": {}, "loss and clicks": {"transmission": 0.8, "threshold": True}}


def intervals(photons: int, device: str, visibility: float, batch: int, runs: int) -> list[Row]:
    random, rows = chance(photons, device, str(visibility), batch), []
    for _ in range(runs):
        source = qbs.BosonSampler.haar(
            photons, photons**2, qbs.Noise(visibility, **DEVICES[device]), random
        )
        samples = source.sample(500, photons=photons, rng=random)
        estimate = qbs.estimate_visibility(
            samples, qbs.BosonSampler(source.matrix, source.inputs), rng=random
        )
        rows.append(
            {
                "covered": estimate.low <= visibility <= estimate.high,
                "width": estimate.high - estimate.low,
            }
        )
    return rows


def run(lab: Lab) -> None:
    axes = {"photons": lab.size((3, 5, 7), (3,)), "device": DEVICES, "visibility": (0.5, 0.9, 0.98)}
    runs = lab.grid(
        intervals, **axes, batch=range(lab.size(1000 // BATCH, 1)), runs=[lab.size(BATCH, 2)]
    )
    table = qbs.ResultTable(
        {
            "case": "{photons} photons, {device}".format(**key),
            **key,
            "covered": rows["covered"].mean(),
            "width": rows["width"].mean(),
        }
        for key, rows in runs.groups(*axes)
    )
    figure, (ax,) = qbs.plot.new_figure()
    ax.axhline(0.95, color="black", linestyle=":")
    draw_curves(table, "visibility", "covered", ax, by="case", ylabel="coverage", ylim=(0.85, 1))
    lab.save("visibility_coverage", figure, table)
