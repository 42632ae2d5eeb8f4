import numpy as np
import pytest
from qiskit import QuantumCircuit
from qiskit.primitives import BackendSamplerV2, StatevectorSampler
from qiskit.providers.basic_provider import BasicSimulator
from qiskit.providers.fake_provider import GenericBackendV2
from qiskit.transpiler import CouplingMap
from qiskit_aer.primitives import SamplerV2

import qbs
from tests.oracles.laws import LEVEL, as_law, fit_p_value
from tests.oracles.states import haar_state


def line(noisy):
    return GenericBackendV2(7, coupling_map=CouplingMap.from_line(7), noise_info=noisy, seed=1)


@pytest.mark.parametrize(
    "sampler",
    [
        lambda: None,
        lambda: StatevectorSampler(seed=1),
        lambda: SamplerV2(seed=1),
        BasicSimulator,
        lambda: line(noisy=False),
        lambda: BackendSamplerV2(backend=line(noisy=False), options={"seed_simulator": 1}),
    ],
)
def test_shots_come_back_in_mode_order(sampler):
    state = haar_state(2, 6)
    samples = qbs.run_circuit(qbs.preparation_circuit(state), 5000, sampler=sampler(), rng=0)
    assert len(samples) == 5000
    assert fit_p_value(samples, as_law(state.distribution)) > LEVEL
    assert fit_p_value(samples.reversed_modes(), as_law(state.distribution)) < LEVEL


@pytest.mark.parametrize("qubits", [3, 15, 64, 70])
def test_the_last_qubit_is_the_last_mode(qubits):
    circuit = QuantumCircuit(qubits)
    circuit.rx(np.pi, 0)
    circuit.swap(0, qubits - 1)
    assert qbs.run_circuit(circuit, 2).detections.tolist() == [[qubits - 1]] * 2
    assert qbs.run_circuit(qbs.dephased(circuit), 2).detections.tolist() == [[qubits - 1]] * 2


def test_a_seed_repeats_its_shots():
    circuit = qbs.preparation_circuit(haar_state(2, 5))
    first, again, other = (qbs.run_circuit(circuit, 50, rng=seed).detections for seed in (1, 1, 2))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


@pytest.mark.parametrize(("photons", "modes", "method"), [(4, 16, "circuit"), (2, 36, "loaded")])
def test_emulation_picks_a_method_and_its_shots_fit(photons, modes, method):
    state = haar_state(photons, modes)
    result = qbs.emulate(state, 30_000, rng=1)
    assert result.method.name == method
    assert result.fidelity == pytest.approx(1, abs=1e-10)
    assert fit_p_value(result.samples, as_law(state.distribution)) > LEVEL
    assert result.fit_p_value > LEVEL
    assert result.measured_entropy.low < result.exact_entropy < result.measured_entropy.high


@pytest.mark.parametrize(
    "sampler", [lambda: qbs.depolarising_backend(0.01), lambda: line(noisy=True)]
)
def test_noise_lowers_the_yield_and_spoils_the_fit(sampler):
    result = qbs.emulate(haar_state(3, 7), 20_000, sampler=sampler(), rng=0)
    assert result.samples.photons == 3
    assert 0.3 < result.samples.kept < 0.97
    assert result.fit_p_value < LEVEL


def test_refuses_what_cannot_fit():
    with pytest.raises(qbs.InputError, match="limit"):
        qbs.choose_method(7, 49, 1000)
    with pytest.raises(qbs.InputError, match="state vector"):
        qbs.choose_method(6, 36, 1000, "circuit")
    with pytest.raises(qbs.InputError, match="larger backend"):
        qbs.run_circuit(QuantumCircuit(9), 10, sampler=line(noisy=False))


def test_a_fake_ibm_device():
    runtime = pytest.importorskip("qiskit_ibm_runtime")
    device = pytest.importorskip("qiskit_ibm_runtime.fake_provider").FakeManilaV2()
    state = haar_state(2, 5)
    for sampler in (
        device,
        runtime.SamplerV2(device, options={"simulator": {"seed_simulator": 1}}),
    ):
        result = qbs.emulate(state, 4000, sampler=sampler, rng=0)
        assert 0.3 < result.samples.kept < 0.95
        assert result.total_variation < 0.25
        assert (
            result.samples.reversed_modes().distribution().total_variation(state.distribution)
            > 0.25
        )
