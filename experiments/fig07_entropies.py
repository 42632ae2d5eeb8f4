"""Shannon entropy, half-cut entropy and mutual information against n (Figs. 7, 8 and 9)."""

import qbs

from .lab import SOURCES, Lab, Row, chance, draw_curves, state_of

MEASURES = {
    "shannon_entropy": "Shannon entropy (bits)",
    "half_cut_entropy": "half-cut entropy (bits)",
    "mutual_information": "classical mutual information (bits)",
}


def exact(source: str, photons: int, matrix: int) -> Row:
    state = state_of(source, photons, matrix)
    law = state.distribution
    values = law.entropy(), state.entropy(), law.mutual_information()
    return {**dict(zip(MEASURES, values, strict=True)), "collision_probability": 1 - law.kept}


def through_aer(source: str, photons: int, matrix: int) -> Row:
    result = qbs.emulate(state_of(source, photons, matrix), 100_000, rng=chance(source, matrix))
    return {
        "aer_entropy": result.measured_entropy.value,
        "aer_error": result.measured_entropy.value - result.exact_entropy,
    }


def run(lab: Lab) -> None:
    rows: list[Row] = []
    for photons, matrices in lab.size(
        {2: 500, 3: 500, 4: 500, 5: 500, 6: 100, 7: 6}, {2: 3, 3: 3}
    ).items():
        for source in SOURCES:
            point = {"source": [source], "photons": [photons]}
            count = 1 if source == "uniform" else matrices
            table = lab.grid(exact, **point, matrix=range(count))
            rows += table.summary(point, [*MEASURES, "collision_probability"]).rows
            if photons <= 4:
                measured = lab.grid(through_aer, **point, matrix=range(min(count, 20)))
                rows[-1] |= {name: measured[name].mean() for name in ("aer_entropy", "aer_error")}
    table = qbs.ResultTable(rows)
    figure, axes = qbs.plot.new_figure(3)
    for (measure, label), ax in zip(MEASURES.items(), axes, strict=True):
        draw_curves(table, "photons", measure, ax, ylabel=label)
    on_aer = qbs.ResultTable(row for row in rows if "aer_entropy" in row)
    style: Row = {"linestyle": "", "marker": "x", "markersize": 8, "label": "measured on Aer"}
    qbs.plot.curve(on_aer["photons"], on_aer["aer_entropy"], source="measured", ax=axes[1], **style)
    lab.save("fig07_entropies", figure, table)
