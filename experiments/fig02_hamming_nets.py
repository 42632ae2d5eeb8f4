"""Hamming nets at radius 2, as the sample grows."""

import qbs

from .lab import SOURCES, Lab, light


def run(lab: Lab) -> None:
    sizes = lab.size((64, 128, 256), (16, 32, 48))
    figure, axes = qbs.plot.new_figure(3, 3)
    rows = []
    for point, ax in zip(qbs.combinations(source=SOURCES, events=sizes), axes, strict=True):
        source = light(point["source"], 4, matrix=0)
        net = qbs.HammingNet(
            source.sample(point["events"], collision_free=True, unique=True, rng=0)
        )
        qbs.plot.hamming_net(net, 2, source=point["source"], ax=ax).set_title(
            "{source}, {events} events".format(**point)
        )
        rows.append(
            {**point, "mean_degree": net.degrees(2).mean(), "highest_degree": net.degrees(2).max()}
        )
    lab.save("fig02_hamming_nets", figure, qbs.ResultTable(rows))
