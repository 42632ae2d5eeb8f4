import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from qiskit import QuantumCircuit
from qiskit.circuit.random import random_circuit
from qiskit.compiler import transpile
from qiskit.quantum_info import Statevector
from qiskit_aer import AerSimulator

import qbs
from qbs.emulation.plan_search import plan_paths, stored_plan
from qbs.emulation.running import for_aer
from qbs.emulation.sparse import simulate
from tests.oracles.states import dense_vector, haar_state


def aer_fidelity(circuit, state, **options):
    circuit = circuit.copy()
    circuit.save_statevector()
    vector = AerSimulator(**options).run(circuit).result().get_statevector()
    return abs(np.vdot(vector.data, dense_vector(state.distribution))) ** 2


@pytest.mark.parametrize(
    ("modes", "photons"),
    [(9, 3), (16, 4), (10, 2), (11, 5), (12, 6), (5, 1), (4, 4), (8, 7), (1, 1)],
)
def test_aer_prepares_the_state(modes, photons):
    state = haar_state(photons, modes)
    circuit = qbs.preparation_circuit(state)
    assert circuit.count_ops().keys() <= {"cx", "u"}
    assert (circuit.num_qubits, circuit.num_clbits) == (modes, 0)
    assert aer_fidelity(circuit, state) == pytest.approx(1, abs=1e-10)
    options, fused = for_aer(circuit)
    assert aer_fidelity(fused, state, **options) == pytest.approx(1, abs=1e-10)
    assert circuit.count_ops().get("cx", 0) == stored_plan(photons, modes).cx


@pytest.mark.parametrize(("modes", "photons", "most"), [(9, 3, 95), (16, 4, 1250), (25, 5, 31_500)])
def test_the_papers_sizes_are_cheap_and_exact(modes, photons, most):
    state = haar_state(photons, modes)
    circuit = qbs.preparation_circuit(state)
    assert circuit.count_ops()["cx"] <= most
    assert qbs.circuit_fidelity(circuit, state) == pytest.approx(1, abs=1e-10)
    assert qbs.circuit_fidelity(circuit, haar_state(photons, modes, seed=1)) < 0.9


def test_a_fresh_search_is_cheap_too_and_is_cached():
    assert qbs.search_plan(3, 9).cx <= 105
    assert qbs.search_plan(4, 16).cx <= 1350
    assert stored_plan(2, 7).to_json() == plan_paths(2, 7)[0].read_text()


@given(st.integers(1, 9), st.data())
def test_states_with_zeros_and_ties(modes, data):
    photons = data.draw(st.integers(1, modes))
    every = qbs.UniformSampler(photons, modes).distribution(collision_free=True).occupations
    weights = np.random.default_rng(data.draw(st.integers(0, 999))).choice(
        data.draw(st.sampled_from([[1], [0, 1], [0, 0, 0, 0, 1, 2], [1, 1e-14, 1e-30]])), len(every)
    )
    weights[0] = 1
    law = qbs.Distribution(every, weights)
    prepared = Statevector(qbs.preparation_circuit(qbs.DickeState(law)))
    np.testing.assert_allclose(prepared.data, dense_vector(law), atol=1e-10)


def test_a_sparse_state_on_many_qubits():
    state = qbs.DickeState(qbs.UniformSampler(6, 63).sample(40, collision_free=True, rng=0))
    assert qbs.circuit_fidelity(qbs.preparation_circuit(state), state) == pytest.approx(
        1, abs=1e-10
    )


def test_uniform_states_take_the_short_circuit():
    state = qbs.DickeState(qbs.UniformSampler(4, 16).distribution(collision_free=True))
    assert qbs.preparation_circuit(state).count_ops()["cx"] == 12 * 3 + 36 * 5


@pytest.mark.parametrize("seed", range(5))
def test_the_sparse_simulator_agrees_with_qiskit(seed):
    circuit = transpile(random_circuit(5, 6, seed=seed), basis_gates=["cx", "u", "s", "x"])
    strings, amplitudes = simulate(circuit)
    assert abs(np.vdot(Statevector(circuit).data[strings], amplitudes)) == pytest.approx(1)


def test_the_sparse_simulator_refuses_other_gates():
    circuit = QuantumCircuit(3)
    circuit.ccx(0, 1, 2)
    with pytest.raises(qbs.InputError, match="transpile"):
        simulate(circuit)
