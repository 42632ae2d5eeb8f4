"""Degree distributions of 512 events at (16, 4), and the test against uniform noise."""

import numpy as np

import qbs

from .lab import SOURCES, Lab, chance, light

RADIUS = 4


def run(lab: Lab) -> None:
    panels = {
        "one set": [0],
        "over sets": [0] * lab.size(512, 3),
        "over matrices": range(lab.size(100, 3)),
    }
    figure, axes = qbs.plot.new_figure(3)
    rows = []
    for (title, matrices), ax in zip(panels.items(), axes, strict=True):
        for source in SOURCES:
            random = chance(title, source)
            sets = [
                light(source, 4, m).sample(512, collision_free=True, unique=True, rng=random)
                for m in matrices
            ]
            nets = list(map(qbs.HammingNet, sets))
            qbs.plot.degree_distribution(nets, RADIUS, source=source, ax=ax).set_title(title)
            degrees = np.array([net.degrees(RADIUS) for net in nets])
            rejected = np.mean([qbs.hamming_test(events, rng=0).p_value <= 0.01 for events in sets])
            moments = {
                "mean_degree": degrees.mean(),
                "degree_deviation": degrees.std(axis=1).mean(),
            }
            rows.append({"panel": title, "source": source, **moments, "uniform_rejected": rejected})
    lab.save("fig03_degrees", figure, qbs.ResultTable(rows))
