"""The paper's four models and a small neural network, on both kinds of feature."""

import qbs

from .lab import Lab, at_radii, draw_curves


def run(lab: Lab) -> None:
    rows = []
    for photons in lab.size((4, 5, 6, 7), (4,)):
        radii = qbs.default_radii(photons, photons**2)
        training, _, unseen, many = (at_radii(data, radii) for data in lab.paper_data(photons))
        for name in qbs.PAPER_MODELS:
            model = qbs.paper_model(name, rng=0).fit(training.features, training.labels)
            scores = {
                "paper_unseen": qbs.accuracy(model, unseen).value,
                "accuracy": qbs.accuracy(model, many).value,
            }
            rows.append({"photons": photons, "model": name, **scores})
    table = qbs.ResultTable(rows)
    figure, (ax,) = qbs.plot.new_figure()
    draw_curves(table, "photons", "accuracy", ax, by="model", ylabel="accuracy on unseen matrices")
    lab.save("table2_models", figure, table)
