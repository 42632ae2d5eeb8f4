"""The accuracy of Hamming features at one radius, and as radii are added from the largest down."""

import qbs

from .lab import Lab, at_radii, draw_curves


def run(lab: Lab) -> None:
    rows = []
    for photons in lab.size((4, 5, 6, 7), (4,)):
        training, _, _, unseen = lab.paper_data(photons)
        for radius in range(2, 2 * photons, 2):
            rows.append({"size": f"{photons} photons", "radius": radius})
            for name, radii in {
                "alone": [radius],
                "and_larger": range(radius, 2 * photons, 2),
            }.items():
                seen, scored = (
                    at_radii(data, radii, correlators=False) for data in (training, unseen)
                )
                model = qbs.paper_model(rng=0).fit(seen.features, seen.labels)
                rows[-1][name] = qbs.accuracy(model, scored).value
    table = qbs.ResultTable(rows)
    figure, (alone, together) = qbs.plot.new_figure(2)
    draw_curves(
        table, "radius", "alone", alone, by="size", ylabel="accuracy from this radius alone"
    )
    draw_curves(
        table,
        "radius",
        "and_larger",
        together,
        by="size",
        ylabel="accuracy with all larger radii too",
    )
    lab.save("fig12_radii", figure, table)
