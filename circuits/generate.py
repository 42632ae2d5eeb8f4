"""Write the gallery's OpenQASM files and their manifest: python circuits/generate.py"""

import json
from pathlib import Path

import qbs

FOLDER = Path(__file__).parent
SEED = 1
SIZES = ((2, 4), (2, 10), (3, 9), (4, 16))


def main() -> None:
    entries = []
    for photons, modes in SIZES:
        bosons = qbs.BosonSampler.haar(photons, modes, rng=SEED)
        sources = {
            "indistinguishable": bosons,
            "distinguishable": bosons.with_visibility(0),
            "uniform": qbs.UniformSampler(photons, modes),
        }
        for name, source in sources.items():
            state = qbs.DickeState(source.distribution(collision_free=True))
            circuit, file = qbs.preparation_circuit(state), f"{modes}-modes-{photons}-{name}.qasm"
            qbs.write_qasm(FOLDER / file, circuit)
            size = {"source": name, "photons": photons, "modes": modes, "seed": SEED}
            cost = {"cx": circuit.count_ops()["cx"], "depth": circuit.depth()}
            entries.append({"file": file, **size, **cost, "entropy": round(state.entropy(), 9)})
    manifest = json.dumps({"version": 1, "circuits": entries}, indent=2)
    (FOLDER / "manifest.json").write_text(manifest + "\n")


if __name__ == "__main__":
    main()
