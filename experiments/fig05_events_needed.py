"""The events that logistic regression on both kinds of feature needs for 98% accuracy."""

import numpy as np

import qbs

from .lab import Lab, draw_curves


def run(lab: Lab) -> None:
    rows = []
    for photons in lab.size((4, 5, 6, 7), (4,)):
        sizes = lab.size((384, 640, 1024, 1400), (64, 128))
        options = {"matrices": lab.size(1500, 10), "rng": 2, **lab.engine}
        scores = [
            qbs.Classifier.train(photons, photons**2, n, **options).accuracy.value for n in sizes
        ]
        errors = np.minimum.accumulate(np.log(1.0001 - np.array(scores)))
        needed = np.interp(-np.log(0.02), -errors, sizes, left=np.nan, right=np.nan)
        for events, score in zip(sizes, scores, strict=True):
            rows.append(
                {
                    "size": f"{photons} photons",
                    "events": events,
                    "accuracy": score,
                    "events_for_98": needed,
                }
            )
    table = qbs.ResultTable(rows)
    figure, (ax,) = qbs.plot.new_figure()
    ax.axhline(0.98, color="black", linestyle=":")
    draw_curves(table, "events", "accuracy", ax, by="size")
    lab.save("fig05_events_needed", figure, table)
