"""Accuracy of logistic regression against the photon number, under the paper's protocol."""

import qbs

from .lab import Lab, at_radii, draw_curves


def run(lab: Lab) -> None:
    rows = []
    for photons in lab.size((4, 5, 6, 7), (4,)):
        parts = [
            at_radii(data, qbs.default_radii(photons, photons**2))
            for data in lab.paper_data(photons)
        ]
        for family in ("hamming", "correlators", "both"):
            training, *scored = (data.family(family) for data in parts)
            model = qbs.paper_model(rng=0).fit(training.features, training.labels)
            test, unseen, many = (qbs.accuracy(model, data) for data in scored)
            scores = {
                "test_split": test.value,
                "paper_unseen": unseen.value,
                "accuracy": many.value,
            }
            rows.append(
                {
                    "photons": photons,
                    "features": family,
                    **scores,
                    "low": many.low,
                    "high": many.high,
                }
            )
    table = qbs.ResultTable(rows)
    figure, (ax,) = qbs.plot.new_figure()
    draw_curves(
        table, "photons", "accuracy", ax, by="features", ylabel="accuracy on unseen matrices"
    )
    lab.save("fig05_accuracy", figure, table)
