"""Cross-checks against other simulators and their published values."""

import json

import numpy as np
import pytest

import qbs
from qbs import haar_matrix
from tests.optics.test_noise import random_gram
from tests.oracles.laws import as_law, assert_same_law


def cases(folder, kind):
    for case in json.loads((folder / "peer_values.json").read_text())[kind]:
        yield np.array(case["matrix"]["re"]) + 1j * np.array(case["matrix"]["im"]), case


def listed(occupations):
    return np.repeat(range(len(occupations)), occupations)


def test_published_permanents(outside_data):
    for matrix, case in cases(outside_data, "permanents"):
        rows, columns = listed(case["row_multiplicities"]), listed(case["column_multiplicities"])
        assert qbs.permanent(matrix[rows][:, columns]) == pytest.approx(complex(*case["permanent"]))


def test_published_probabilities(outside_data):
    for matrix, case in cases(outside_data, "probabilities"):
        device = qbs.BosonSampler(matrix, listed(case["input"]))
        assert device.probability(case["output"]) == pytest.approx(case["probability"], abs=1e-7)
    for matrix, case in cases(outside_data, "partial_distinguishability"):
        overlap = complex(*case["overlap"])
        noise = qbs.Noise(gram=[[1, overlap], [overlap.conjugate(), 1]])
        law = {tuple(map(int, key.split(","))): p for key, p in case["probabilities"].items()}
        assert_same_law(as_law(qbs.BosonSampler(matrix, [0, 1], noise).distribution()), law)


@pytest.mark.parametrize(
    ("visibility", "transmission", "g2", "threshold"),
    [
        (0.7, 1, 0, False),
        (1, 0.6, 0, False),
        (1, 1, 0.1, False),
        (1, 1, 0, True),
        (0.9, 0.8, 0.05, True),
    ],
)
def test_perceval(visibility, transmission, g2, threshold):
    perceval = pytest.importorskip("perceval")
    circuit = perceval.Unitary(perceval.Matrix(haar_matrix(4, rng=3)))
    model = perceval.NoiseModel(indistinguishability=visibility, transmittance=transmission, g2=g2)
    processor = perceval.Processor("SLOS", circuit, noise=model)
    for mode in range(4 * threshold):
        processor.add(mode, perceval.Detector.threshold())
    processor.min_detected_photons_filter(0)
    processor.with_input(perceval.BasicState([1, 1, 0, 1]))
    theirs = {tuple(state): p for state, p in processor.probs(precision=0)["results"].items()}
    noise = qbs.Noise(visibility=visibility, transmission=transmission, g2=g2, threshold=threshold)
    device = qbs.BosonSampler(circuit.compute_unitary(), [0, 1, 3], noise)
    assert_same_law(as_law(device.distribution()), theirs, 1e-9)


@pytest.mark.parametrize("inputs", [[1, 1, 0, 1], [2, 0, 1, 0]])
def test_piquasso(inputs):
    piquasso = pytest.importorskip("piquasso")
    matrix, gram = haar_matrix(4, rng=3), random_gram(3)
    # Piquasso takes the overlaps the other way round: its [i, j] is ⟨j|i⟩.
    with piquasso.Program() as program:
        piquasso.Q() | piquasso.DistinguishableNumberState(inputs, particle_overlap=gram.T)
        piquasso.Q() | piquasso.Interferometer(matrix)
    state = piquasso.PassiveSimulator(d=4).execute(program).state
    law = qbs.BosonSampler(matrix, listed(inputs), qbs.Noise(gram=gram)).distribution()
    theirs = [state.get_particle_detection_probability(outcome) for outcome in law.occupations]
    assert law.probabilities == pytest.approx(theirs, abs=1e-10)
