"""The sorted probabilities of the collision-free outcomes at (16, 4)."""

import qbs

from .lab import SOURCES, Lab, state_of


def run(lab: Lab) -> None:
    figure, (ax,) = qbs.plot.new_figure()
    rows = []
    for source in SOURCES:
        law = state_of(source, 4, matrix=0).distribution
        qbs.plot.sorted_probabilities(law, source=source, ax=ax)
        rows.append(
            {
                "source": source,
                "highest": law.probabilities.max(),
                "lowest": law.probabilities.min(),
            }
        )
    lab.save("fig10_probabilities", figure, qbs.ResultTable(rows))
