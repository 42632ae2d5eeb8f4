"""A precise score at (7, 49) from 1,024 events: 2,500 matrices to train, and 10,000 others."""

import qbs

from .lab import Lab, draw_curves


def run(lab: Lab) -> None:
    seen, total = lab.size((2500, 12_500), (10, 20))
    data = qbs.simulate_training_set(7, 49, 1024, matrices=total, sets=1, rng=3, **lab.engine)
    rows = []
    for point in qbs.combinations(
        penalty=("default", "weak"), features=("hamming", "correlators", "both")
    ):
        family = data.family(point["features"])
        training, unseen = family[family.matrices < seen], family[family.matrices >= seen]
        model = qbs.paper_model(weak_penalty=point["penalty"] == "weak", rng=0)
        score = qbs.accuracy(model.fit(training.features, training.labels), unseen)
        rows.append({**point, "accuracy": score.value, "low": score.low, "high": score.high})
    table = qbs.ResultTable(rows)
    figure, (ax,) = qbs.plot.new_figure()
    draw_curves(
        table, "features", "accuracy", ax, by="penalty", ylabel="accuracy on unseen matrices"
    )
    lab.save("fig05_seven_photons", figure, table)
