"""Rényi-2 entropy by the swap test and by randomised measurements, also after dephasing."""

import dataclasses

import numpy as np

import qbs

from .lab import Lab, Row, chance, draw_curves, light, state_of

METHODS = ("swap test", "randomised measurements")
SHOTS_A_BASIS = 100


def measure(method: str, circuit: object, shots: int, cut: int | None, run: int) -> qbs.Estimate:
    random = chance(method, shots, run)
    if method == "swap test":
        return qbs.swap_test(circuit, shots, cut=cut, rng=random)
    return qbs.randomised_measurements(
        circuit, shots // SHOTS_A_BASIS, SHOTS_A_BASIS, cut=cut, rng=random
    )


def error(method: str, shots: int, matrix: int) -> Row:
    state = state_of("indistinguishable", 3, matrix)
    truth, estimate = (
        state.entropy(order=2),
        measure(method, qbs.preparation_circuit(state), shots, None, matrix),
    )
    return {"error": estimate.value - truth, "covered": estimate.low <= truth <= estimate.high}


def coherence(method: str, dephased: bool, cut: int, shots: int) -> Row:
    law = light("indistinguishable", 2, matrix=0, modes=5).distribution(collision_free=True)
    circuit = qbs.preparation_circuit(qbs.DickeState(law))
    return dataclasses.asdict(
        measure(method, qbs.dephased(circuit) if dephased else circuit, shots, cut, 0)
    )


def run(lab: Lab) -> None:
    shots = lab.size((2000, 8000, 32_000), (2000,))
    runs = lab.grid(error, method=METHODS, shots=shots, matrix=range(lab.size(20, 1)))
    errors = qbs.ResultTable(
        {
            **key,
            "rms_error": np.sqrt((rows["error"] ** 2).mean()),
            "covered": rows["covered"].mean(),
        }
        for key, rows in runs.groups("method", "shots")
    )
    mixtures = lab.grid(
        coherence, method=METHODS, dephased=(False, True), cut=(2, 5), shots=shots[-1:]
    )
    figure, (left, right) = qbs.plot.new_figure(2)
    draw_curves(
        errors,
        "shots",
        "rms_error",
        left,
        by="method",
        xscale="log",
        yscale="log",
        ylabel="RMS error (bits)",
        title="3 bosons",
    )
    for key, rows in mixtures.groups("method", "dephased"):
        style: Row = {
            "color": left.lines[METHODS.index(key["method"])].get_color(),
            "linestyle": "--" if key["dephased"] else "-",
        }
        style["label"] = (
            None if key["method"] != METHODS[0] else "dephased" if key["dephased"] else "pure"
        )
        qbs.plot.curve(
            ["half", "whole"], rows["value"], (rows["high"] - rows["low"]) / 2, ax=right, **style
        )
    right.set(ylabel="Rényi-2 entropy (bits)", title="2 bosons in 5 modes")
    lab.save("entropy_from_circuits", figure, qbs.ResultTable(errors.rows + mixtures.rows))
