"""Clouds of features at (16, 4), with and without collisions and repeats (Figs. 4 and 13)."""

import qbs

from .lab import PHOTONS, Lab, Row, chance, light

PANELS = (
    ("mean_degree_4", "degree_spread_4", "unique, collision-free"),
    ("mean_degree_2", "mean_degree_4", "unique, collision-free"),
    ("selected_normalised_mean", "selected_variation", "unique, collision-free"),
    ("raw_normalised_mean", "raw_variation", "with collisions and repeats"),
)


def features(source: str, matrix: int) -> Row:
    device, random = light(source, 4, matrix), chance(source, matrix)
    selected = device.sample(512, collision_free=True, unique=True, rng=random)
    net = qbs.HammingNet(selected)
    row = {f"mean_degree_{radius}": net.degrees(radius).mean() for radius in (2, 4)}
    for name, events in {"selected": selected, "raw": device.sample(512, rng=random)}.items():
        row |= {
            f"{name}_{key}": value
            for key, value in qbs.correlator_features(events)._asdict().items()
        }
    return row | {"degree_spread_4": net.degrees(4).std()}


def run(lab: Lab) -> None:
    table = lab.grid(features, source=PHOTONS, matrix=range(lab.size(500, 5)))
    figure, axes = qbs.plot.new_figure(2, 2)
    for (x, y, title), ax in zip(PANELS, axes, strict=True):
        for key, rows in table.groups("source"):
            qbs.plot.feature_cloud(rows[x], rows[y], ax=ax, **key)
        ax.set(xlabel=x.replace("_", " "), ylabel=y.replace("_", " "), title=title)
    lab.save("fig04_feature_clouds", figure, table.summary(["source"], table.columns[2:]))
