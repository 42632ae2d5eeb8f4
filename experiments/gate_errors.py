"""The gap in entanglement between the two kinds of photon at (9, 3), as CX gates get worse."""

from qiskit import QuantumCircuit
from qiskit.circuit.library import StatePreparation

import qbs

from .lab import PHOTONS, Lab, Row, chance, draw_curves, state_of


def gap(circuit: str, cx_error: float, matrix: int) -> Row:
    entropies, yields = [], []
    for source in PHOTONS:
        state = state_of(source, 3, matrix)
        gates = qbs.preparation_circuit(state)
        if circuit == "Qiskit":
            gates = QuantumCircuit(9).compose(StatePreparation(state.to_statevector()))
        backend, random = qbs.depolarising_backend(cx_error), chance(circuit, source, matrix)
        samples = qbs.run_circuit(gates, 50_000, sampler=backend, rng=random).n_fold(3)
        entropies.append(qbs.estimate_entropy(samples).value)
        yields.append(samples.kept)
    return {"gap": entropies[0] - entropies[1], "yield": yields[0]}


def run(lab: Lab) -> None:
    axes = {
        "circuit": ("qbs", "Qiskit"),
        "cx_error": lab.size((0.0001, 0.001, 0.003, 0.01, 0.03), (0.01,)),
    }
    table = lab.grid(gap, **axes, matrix=range(lab.size(4, 1))).summary(axes, ["gap", "yield"])
    figure, (left, right) = qbs.plot.new_figure(2)
    shared: Row = {"by": "circuit", "xscale": "log", "xlabel": "CX error"}
    draw_curves(table, "cx_error", "gap", left, ylabel="entropy gap (bits)", **shared)
    draw_curves(table, "cx_error", "yield", right, ylabel="shots of the right weight", **shared)
    lab.save("gate_errors", figure, table)
