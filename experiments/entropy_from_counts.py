"""Error against shots for the estimators that use counts, and the coverage of the interval."""

import numpy as np

import qbs

from .lab import PHOTONS, Lab, Row, chance, draw_curves, light, state_of

NEURAL_RUNS = 6


def errors(photons: int, shots: int, source: str, matrix: int) -> Row:
    """The sampler draws from the law that the circuit's shots follow, and is much faster."""
    state, random = state_of(source, photons, matrix), chance(source, shots, matrix)
    samples = light(source, photons, matrix).sample(shots, collision_free=True, rng=random)
    truth, estimate, raw = state.entropy(), qbs.estimate_entropy(samples), qbs.DickeState(samples)
    row = {
        "estimate_entropy": estimate.value - truth,
        "plug-in": raw.entropy() - truth,
        "covered": estimate.low <= truth <= estimate.high,
        "answered": estimate.low > 0,
    }
    if matrix < NEURAL_RUNS:
        learned = qbs.fit_neural_state(samples, rng=random)
        row["neural state"] = learned.entropy() - truth
        row |= {"neural_fidelity": learned.fidelity(state), "raw_fidelity": raw.fidelity(state)}
    return row


def run(lab: Lab) -> None:
    sizes = lab.size(
        {3: (200, 500, 1500, 5000), 4: (200, 900, 1800, 3000, 7000, 15_000, 50_000)},
        {3: (200, 500)},
    )
    figure, axes = qbs.plot.new_figure(len(sizes))
    rows: list[Row] = []
    for (photons, shots), ax in zip(sizes.items(), axes, strict=True):
        table = lab.grid(
            errors, photons=[photons], shots=shots, source=PHOTONS, matrix=range(lab.size(300, 1))
        )
        for key, runs in table.groups("photons", "shots", "source"):
            neural = qbs.ResultTable(row for row in runs.rows if "neural state" in row)
            quality = {name: runs[name].mean() for name in ("covered", "answered")}
            quality |= {name: neural[name].mean() for name in ("neural_fidelity", "raw_fidelity")}
            for name, used in {
                "plug-in": runs,
                "estimate_entropy": runs,
                "neural state": neural,
            }.items():
                rows.append(
                    {
                        **key,
                        "estimator": name,
                        "rms_error": np.sqrt((used[name] ** 2).mean()),
                        **quality,
                    }
                )
        shown = qbs.ResultTable(rows).where(photons=photons, source=PHOTONS[0])
        labels = {
            "xscale": "log",
            "yscale": "log",
            "title": f"{photons} bosons",
            "ylabel": "RMS error (bits)",
        }
        draw_curves(shown, "shots", "rms_error", ax, by="estimator", **labels)
    lab.save("entropy_from_counts", figure, qbs.ResultTable(rows))
