"""How often `certify` is wrong, and how often it is right, over fresh matrices."""

import numpy as np

import qbs

from .lab import Lab, Row, chance

BATCH = 50
IMITATIONS = ("uniform", "distinguishable", "mean-field")
CERTIFYING = ("indistinguishable", "partially-distinguishable", "interference")
CONDITIONS = ("plain", "efficiencies", "shallow mesh", "post-selected", "transposed")


def simulate(
    source: str, photons: int, condition: str, events: int, random: np.random.Generator
) -> tuple[qbs.Samples, qbs.BosonSampler]:
    """The events, and the device that the user would name."""
    modes, inputs = photons**2, range(photons)
    if condition == "shallow mesh":
        matrix = qbs.mesh_matrix(modes, random.integers(2, 2 * photons + 1), rng=random)
        inputs = range(0, modes, photons) if random.random() < 0.5 else inputs
    else:
        matrix = qbs.haar_matrix(modes, rng=random)
    light = {
        "uniform": lambda: qbs.UniformSampler(photons, modes),
        "mean-field": lambda: qbs.MeanFieldSampler(matrix, inputs),
    }.get(
        source, lambda: qbs.BosonSampler(matrix, inputs, qbs.Noise(source == "indistinguishable"))
    )()
    if condition == "efficiencies":
        # The analysis is not told of them. An event survives if all its photons are seen.
        efficiencies = random.uniform(0.8, 1.2, modes) / 1.2
        samples = light.sample(int(events * 1.2**photons), rng=random)
        samples = samples[
            random.random(len(samples)) < efficiencies[samples.detections].prod(axis=1)
        ]
    elif condition == "post-selected":
        count = min(events, 48) if photons == 3 else events
        samples = light.sample(count, collision_free=True, unique=True, rng=random)
    else:
        samples = light.sample(events, collision_free=condition == "collision-free", rng=random)
    return samples, qbs.BosonSampler(matrix.T if condition == "transposed" else matrix, inputs)


def verdicts(
    source: str, photons: int, condition: str, known: bool, events: int, batch: int, runs: int
) -> list[Row]:
    random, rows = chance(source, photons, condition, events, batch), []
    for _ in range(runs):
        samples, device = simulate(source, photons, condition, events, random)
        if not known and condition != "post-selected" and len(apart := samples.collision_free()):
            # Equal sizes share one simulated reference.
            samples = apart[: 2 ** (len(apart).bit_length() - 1)]
        result = qbs.certify(
            samples, device=device if known else None, supporting=False, rng=random
        )
        rows.append({"verdict": result.verdict, "ruled_out": sorted(result.ruled_out)})
    return rows


def tally(key: Row, runs: qbs.ResultTable) -> Row:
    source = key["source"]
    certified = np.isin(runs["verdict"], CERTIFYING[: 2 if source == "mean-field" else 3])
    return {
        **key,
        "runs": len(runs),
        "certified": certified.mean(),
        "truth_ruled_out": np.mean([source in row["ruled_out"] for row in runs.rows]),
        "all_ruled_out": np.mean([len(row["ruled_out"]) == 3 for row in runs.rows]),
        "named": (runs["verdict"] == source).mean(),
        "misnamed": np.isin(
            runs["verdict"], [name for name in IMITATIONS if name != source]
        ).mean(),
    }


def run(lab: Lab) -> None:
    names = "source", "photons", "condition", "known", "events"
    cases = [
        (
            source,
            photons,
            condition,
            known,
            {3: 1000, 5: 500, 7: 250}[photons]
            if known
            else 1024 * (1 + 3 * (condition != "post-selected")),
        )
        for known in (True, False)
        for photons in lab.size((3, 5, 7) if known else (3, 5, 7, 10), (3,))
        for condition in CONDITIONS[: 5 if known else lab.size(4, 1)]
        for source in IMITATIONS
    ]
    cases += [
        ("indistinguishable", 7, condition, True, 64) for condition in ("collision-free", "plain")
    ]
    cases += [("indistinguishable", 7, "post-selected", False, 1024)] * (not lab.quick)
    batches = qbs.combinations(batch=range(lab.size(1000 // BATCH, 1)), runs=[lab.size(BATCH, 2)])
    points = [
        {**dict(zip(names, case, strict=True)), **batch} for case in cases for batch in batches
    ]
    runs = qbs.run_grid(verdicts, points, **lab.engine)
    table = qbs.ResultTable(tally(key, rows) for key, rows in runs.groups(*names))

    figure, axes = qbs.plot.new_figure(2)
    for known, ax in zip((True, False), axes, strict=True):
        for source in IMITATIONS:
            rows = table.where(known=known, source=source)
            worst = {
                key["condition"]: group["certified"].max()
                for key, group in rows.groups("condition")
            }
            qbs.plot.curve(list(worst), list(worst.values()), source=source, ax=ax, linestyle="")
        ax.axhline(0.01, color="black", linestyle=":")
        ax.tick_params("x", labelsize="x-small")
        ax.set(
            title=f"with{'' if known else 'out'} the matrix",
            ylabel="false certification, worst n",
            ylim=(-0.001, 0.02),
        )
    lab.save("calibration", figure, table)
