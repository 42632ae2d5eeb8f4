import json

import numpy as np
import pytest
from scipy.optimize import minimize

import qbs
from tests.validation.test_tests import light

ALL = {"uniform", "distinguishable", "mean-field"}
DEVICE = qbs.BosonSampler.haar(4, 16, rng=3)


def verdict(samples, device=DEVICE):
    return qbs.certify(samples, device=device, supporting=False, rng=0)


@pytest.mark.parametrize("kind", ["indistinguishable", *sorted(ALL)])
@pytest.mark.parametrize("collision_free", [False, True])
def test_each_source_is_named_with_the_matrix(kind, collision_free):
    samples = light(kind, DEVICE).sample(3000, collision_free=collision_free, rng=1)
    certificate = qbs.certify(samples, device=DEVICE, rng=0)
    assert certificate.verdict == kind
    assert certificate.ruled_out == ALL - {kind}


@pytest.mark.parametrize(
    ("kind", "expected"),
    [
        ("indistinguishable", "interference"),
        ("distinguishable", "distinguishable"),
        ("uniform", "uniform"),
    ],
)
def test_verdicts_without_the_matrix(kind, expected):
    assert (
        qbs.certify(light(kind, DEVICE).sample(4096, collision_free=True, rng=1), rng=0).verdict
        == expected
    )


def test_a_noisy_device():
    noise = qbs.Noise(
        visibility=0.6, transmission=0.7, efficiency=np.linspace(0.6, 1, 16), threshold=True
    )
    certificate = verdict(DEVICE.with_noise(noise).sample(100_000, rng=0))
    assert certificate.verdict == "partially-distinguishable"
    assert certificate.visibility.low < 0.6 < certificate.visibility.high
    assert certificate.meets("interference")
    assert not certificate.meets("indistinguishable")


def test_64_events_of_7_photons_suffice():
    devices = [qbs.BosonSampler.haar(7, 49, rng=seed) for seed in range(20)]
    assert all(
        verdict(d.sample(64, collision_free=True, rng=0), d).ruled_out == ALL for d in devices
    )


def test_12_photons_interfere_though_waves_are_not_excluded():
    device = qbs.BosonSampler.haar(12, 60, rng=0)
    assert verdict(device.sample(200, rng=0), device).verdict == "interference"
    assert (
        verdict(device.with_visibility(0).sample(1000, rng=0), device).verdict == "distinguishable"
    )


def test_unequal_detectors_do_not_fake_interference_in_a_shallow_mesh():
    for seed in range(10):
        device = qbs.BosonSampler(qbs.mesh_matrix(9, 3, rng=seed), range(3))
        noise = qbs.Noise(visibility=0, efficiency=np.random.default_rng(seed).uniform(0.5, 1, 9))
        assert (
            "distinguishable"
            not in verdict(device.with_noise(noise).sample(50_000, rng=0), device).ruled_out
        )


def test_a_shallow_mesh_gets_no_verdict_without_its_matrix():
    for seed in range(10):
        device = qbs.BosonSampler(qbs.mesh_matrix(16, 4, rng=seed), [0, 4, 8, 12], qbs.Noise(0))
        certificate = verdict(device.sample(4096, collision_free=True, rng=0), None)
        assert (certificate.verdict, certificate.ruled_out) == ("inconclusive", {"uniform"})
        assert "Haar" in certificate.reason


@pytest.mark.parametrize(
    ("matrix", "inputs", "advice"),
    [
        (DEVICE.matrix.T, range(4), "transposed"),
        (DEVICE.matrix[::-1], range(4), "reversed"),
        (DEVICE.matrix, range(1, 5), "inputs 0,1,2,3"),
    ],
)
def test_mistakes_in_the_description_are_named(matrix, inputs, advice):
    certificate = verdict(DEVICE.sample(3000, rng=0), qbs.BosonSampler(matrix, inputs))
    assert (certificate.verdict, certificate.ruled_out) == ("inconclusive", set())
    assert advice in certificate.reason


def test_an_unrelated_matrix_gives_no_verdict():
    certificate = verdict(DEVICE.sample(3000, rng=0), qbs.BosonSampler.haar(4, 16, rng=99))
    assert certificate.verdict == "inconclusive"
    assert certificate.ruled_out <= {"uniform"}


@pytest.mark.parametrize("kind", ["indistinguishable", "distinguishable"])
def test_impossible_events_do_not_decide(kind):
    device = qbs.BosonSampler(np.pad(qbs.fourier_matrix(9), (0, 1)), [0, 3, 6])
    strays = qbs.Samples([[1, 1, 1, 1] + [0] * 6, [1, 1] + [0] * 7 + [1], [2, 1] + [0] * 8])
    samples = qbs.Samples.concatenate(
        [light(kind, device).sample(2000, collision_free=True, rng=0), strays]
    )
    assert verdict(samples, device).verdict == kind


@pytest.mark.parametrize("device", [DEVICE, None])
@pytest.mark.parametrize("events", [1, 6])
def test_too_few_events_say_how_many_would_do(events, device):
    certificate = qbs.certify(
        DEVICE.sample(events, collision_free=True, rng=0), device=device, rng=0
    )
    assert certificate.verdict == "inconclusive"
    assert "would do" in certificate.reason


def test_odd_data_get_a_certificate_and_no_crash():
    splitter = qbs.BosonSampler(qbs.sylvester_matrix(2), [0, 1])
    assert (
        qbs.certify(splitter.sample(500, rng=0), device=splitter, rng=0).verdict
        == "indistinguishable"
    )
    wire = qbs.BosonSampler(np.eye(10), [0, 1])
    for samples in (
        wire.sample(500),
        qbs.Samples(np.zeros((50, 10))),
        qbs.Samples(np.eye(10)),
        qbs.Samples(np.full((50, 10), 3)),
    ):
        for device in (wire, None):
            certificate = qbs.certify(samples, device=device, rng=0)
            assert certificate.verdict == "inconclusive"
            assert json.loads(certificate.to_json())["reason"]


def test_the_seed_in_the_json_repeats_it_even_for_huge_counts():
    law = DEVICE.distribution()
    samples = qbs.Samples(law.occupations, np.rint(law.probabilities * 1e12))
    first = qbs.certify(
        samples, device=DEVICE, trusted=DEVICE.sample(500, rng=0), rng=np.random.default_rng(0)
    )
    content = json.loads(first.to_json())
    assert (content["version"], content["verdict"]) == (1, "indistinguishable")
    assert {"bubble clustering", "entanglement", "goodness of fit"} <= {
        test.name for test in first.evidence
    }
    again = qbs.certify(
        samples, device=DEVICE, trusted=DEVICE.sample(500, rng=0), rng=content["seed"]
    )
    assert again.to_json() == first.to_json()
    assert verdict(samples[1:]).input_hash != first.input_hash


@pytest.mark.parametrize("index", range(6))
def test_belenos(outside_data, index):
    device = qbs.BosonSampler(qbs.read_matrix(outside_data / f"belenos/matrix_{index}.npy"), [0, 1])
    assert (
        verdict(qbs.read_samples(outside_data / f"belenos/counts_{index}.json"), device).ruled_out
        == ALL
    )


def test_other_outside_files(outside_data):
    for name, expected in {"bosons": "interference", "distinguishable": "distinguishable"}.items():
        assert (
            verdict(qbs.read_samples(outside_data / f"neville/n7_m49_{name}.txt"), None).verdict
            == expected
        )
    for path in (outside_data / "loop_sampler").glob("*.csv"):
        assert verdict(qbs.read_samples(path), None).verdict == "inconclusive"


def test_events_that_lost_photons_are_not_held_against_the_bosons():
    for seed in range(4):
        samples = qbs.BosonSampler.haar(4, 16, qbs.Noise(transmission=0.4), seed).sample(
            3200, rng=0
        )
        assert verdict(samples, None).verdict in ("inconclusive", "interference")


def test_a_stray_repeat_does_not_undo_de_duplication():
    samples = DEVICE.sample(1000, collision_free=True, unique=True, rng=0)
    assert verdict(qbs.Samples.concatenate([samples, samples[:1]])).visibility.value > 0.9


def test_an_unrelated_small_matrix_certifies_nothing():
    certified = 0
    for seed in range(150):
        samples = qbs.BosonSampler.haar(2, 4, qbs.Noise(0), seed).sample(
            3000, collision_free=True, rng=0
        )
        certified += verdict(samples, qbs.BosonSampler.haar(2, 4, rng=seed + 999)).meets(
            "interference"
        )
    assert certified <= 2


def test_half_visible_photons_on_a_splitter_are_not_called_waves():
    device = qbs.BosonSampler(qbs.sylvester_matrix(2), [0, 1], qbs.Noise(0.5))
    certificate = verdict(device.sample(5000, rng=0), device)
    assert certificate.verdict == "interference"
    assert certificate.visibility.value == pytest.approx(0.5, abs=0.05)


def test_a_transposed_matrix_gives_no_verdict_from_few_events():
    named = 0
    for seed in range(25):
        device = qbs.BosonSampler.haar(7, 49, qbs.Noise(0), seed)
        transposed = qbs.BosonSampler(device.matrix.T, range(7))
        certificate = verdict(device.sample(250, rng=0), transposed)
        assert certificate.verdict == "inconclusive"
        assert "distinguishable" not in certificate.ruled_out
        named += "transposed" in certificate.reason
    assert named >= 20


def test_waves_behind_a_shallow_mesh_are_seldom_called_distinguishable():
    # Judged by their pair variance alone, over half of them are.
    named = 0
    for seed in range(40):
        waves = qbs.MeanFieldSampler(qbs.mesh_matrix(9, 3 + seed % 3, rng=seed), [0, 3, 6])
        samples = waves.sample(2048, collision_free=True, rng=seed)
        named += verdict(samples, None).verdict == "distinguishable"
    assert named <= 12


@pytest.mark.parametrize("index", range(6))
def test_belenos_visibility_matches_a_fit_of_all_counts_and_efficiencies(outside_data, index):
    matrix = qbs.read_matrix(outside_data / f"belenos/matrix_{index}.npy")
    samples = qbs.read_samples(outside_data / f"belenos/counts_{index}.json")
    first, second = np.triu_indices(10, 1)
    counts = np.zeros((10, 10))
    np.add.at(counts, tuple(samples.detections.T), samples.counts)
    direct, swapped = matrix[first, 0] * matrix[second, 1], matrix[second, 0] * matrix[first, 1]

    def loss(x):
        law = abs(direct) ** 2 + abs(swapped) ** 2 + 2 * x[0] * (direct * swapped.conj()).real
        law = (law + 1e-9) * np.exp(x[1:][first] + x[1:][second])
        return -counts[first, second] @ np.log(law / law.sum()) / len(samples)

    fitted = minimize(loss, [0.5] + [0] * 10, bounds=[(0, 1)] + [(-4, 4)] * 10).x[0]
    estimate = qbs.estimate_visibility(samples, qbs.BosonSampler(matrix, [0, 1]), rng=0)
    assert estimate.low < fitted < estimate.high


def test_uniform_noise_is_not_put_down_to_miswiring():
    for seed in range(30):
        device = qbs.BosonSampler.haar(3, 9, rng=seed)
        noise = qbs.UniformSampler(3, 9).sample(1000, rng=seed)
        assert "far better" not in verdict(noise, device).reason
