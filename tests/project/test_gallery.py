import json

import numpy as np
import pytest
from qiskit import qasm2
from qiskit_aer import AerSimulator

import qbs
from tests.conftest import ROOT
from tests.oracles.states import dense_vector, haar_state, schmidt_values, shannon

ENTRIES = json.loads((ROOT / "circuits/manifest.json").read_text())["circuits"]


def test_the_manifest_lists_every_file():
    assert {entry["file"] for entry in ENTRIES} == {
        path.name for path in ROOT.glob("circuits/*.qasm")
    }


@pytest.mark.parametrize("entry", ENTRIES, ids=lambda entry: entry["file"])
def test_each_file_prepares_its_state(entry):
    circuit, photons, modes = (
        qasm2.load(ROOT / "circuits" / entry["file"]),
        entry["photons"],
        entry["modes"],
    )
    assert (circuit.count_ops()["cx"], circuit.depth()) == (entry["cx"], entry["depth"])
    law = haar_state(
        photons, modes, entry["source"] == "indistinguishable", entry["seed"]
    ).distribution
    if entry["source"] == "uniform":
        law = qbs.UniformSampler(photons, modes).distribution(collision_free=True)
    circuit.save_statevector()
    vector = AerSimulator().run(circuit).result().get_statevector().data
    assert abs(np.vdot(vector, dense_vector(law))) == pytest.approx(1, abs=1e-10)
    assert shannon(schmidt_values(vector, range(modes // 2)) ** 2) == pytest.approx(
        entry["entropy"]
    )
