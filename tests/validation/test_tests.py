"""Each test holds its level under its own hypothesis, and rejects when shown bosons."""

from collections import Counter
from functools import partial

import numpy as np
import pytest

import qbs
from tests.oracles import optics as oracle

RUNS = 60
# With a true level of 5%, more rejections than this have a chance below 0.1%.
MOST_FALSE_REJECTIONS = 9


def light(kind, device):
    if kind == "uniform":
        return qbs.UniformSampler(device.photons, device.modes)
    if kind == "mean-field":
        return qbs.MeanFieldSampler(device.matrix, device.inputs)
    return device.with_visibility(kind == "indistinguishable")


def rejections(test, kind, events, runs, collision_free=False):
    count = 0
    for seed in range(runs):
        device = qbs.BosonSampler.haar(4, 16, rng=seed)
        samples = light(kind, device).sample(events, collision_free=collision_free, rng=seed)
        evidence = test(samples, device, rng=seed + 1000)
        assert evidence.assumptions
        count += evidence.p_value <= 0.05
    return count


def without_matrix(test):
    return lambda samples, _device, rng: test(samples, rng=rng)


@pytest.mark.parametrize(
    ("test", "null", "events", "collision_free"),
    [
        (qbs.row_norm_test, "uniform", 80, True),
        (qbs.correlator_test, "distinguishable", 400, True),
        (qbs.binned_counts_test, "distinguishable", 2000, False),
        (qbs.bunching_test, "distinguishable", 20_000, False),
        (qbs.cross_entropy_test, "distinguishable", 80, False),
        *[
            (partial(qbs.likelihood_ratio_test, against=kind), kind, 200, True)
            for kind in ("uniform", "distinguishable", "mean-field")
        ],
        (without_matrix(qbs.hamming_test), "uniform", 1024, True),
        (without_matrix(qbs.feature_test), "distinguishable", 1024, True),
        (without_matrix(qbs.pair_variance_test), "distinguishable", 1024, True),
    ],
)
def test_level_and_power(test, null, events, collision_free):
    assert rejections(test, null, events, RUNS, collision_free) <= MOST_FALSE_REJECTIONS
    assert rejections(test, "indistinguishable", events, 10, collision_free) >= 8


def test_collision_rate():
    test = without_matrix(qbs.collision_test)
    assert rejections(test, "distinguishable", 500, 10) <= 3
    assert rejections(test, "indistinguishable", 500, 3) == 3
    with pytest.raises(qbs.NotApplicableError, match="collisions"):
        rejections(test, "indistinguishable", 500, 1, collision_free=True)


@pytest.mark.parametrize("modes", [8, 40])
def test_goodness_of_fit(modes):
    device = qbs.BosonSampler.haar(4, modes, qbs.Noise(visibility=0.9, transmission=0.9), rng=0)
    fitting = [
        qbs.goodness_of_fit_test(device.sample(3000, rng=seed), device, rng=99)
        for seed in range(20)
    ]
    assert sum(test.p_value <= 0.01 for test in fitting) <= 2
    assert (
        qbs.goodness_of_fit_test(
            device.with_visibility(0.3).sample(3000, rng=0), device, rng=99
        ).p_value
        < 1e-4
    )


@pytest.mark.parametrize("test", [qbs.bubble_test, qbs.k_means_test])
def test_clusters(test):
    def against_trusted(samples, device, rng):
        return test(samples, device.sample(len(samples), rng=rng), rng=rng)

    assert rejections(against_trusted, "indistinguishable", 1000, RUNS) <= MOST_FALSE_REJECTIONS
    assert rejections(against_trusted, "distinguishable", 4000, 5) == 5


def test_suppression_law():
    device = qbs.BosonSampler(qbs.fourier_matrix(9), [0, 3, 6])
    for kind, share in {
        "indistinguishable": 0,
        "distinguishable": 2 / 3,
        "mean-field": 14 / 27,
    }.items():
        evidence = qbs.suppression_test(light(kind, device).sample(5000, rng=0), device, rng=1)
        assert evidence.statistic == pytest.approx(share, abs=0.03)
        assert (evidence.p_value < 1e-3) == (kind == "indistinguishable")
    other = qbs.BosonSampler(qbs.fourier_matrix(9), [0, 1, 2])
    with pytest.raises(qbs.NotApplicableError):
        qbs.suppression_test(other.sample(100, rng=0), other)


def test_binned_law_matches_brute_force():
    matrix, noise, bins = (
        qbs.haar_matrix(4, rng=0),
        qbs.Noise(visibility=0.7, transmission=0.9),
        [0, 1, 2, 0],
    )
    exact = Counter()
    for outcome, chance in oracle.noisy_law(matrix, [0, 0, 2], noise).items():
        exact[tuple(np.bincount(bins, outcome).astype(int))] += chance
    law = qbs.binned_distribution(qbs.BosonSampler(matrix, [0, 0, 2], noise), bins)
    assert [law[counts] for counts in exact] == pytest.approx(list(exact.values()), abs=1e-12)


@pytest.mark.parametrize(
    ("visibility", "noise", "selection"),
    [
        (0.5, {}, {}),
        (0.9, {"efficiency": np.linspace(0.5, 1, 16), "threshold": True}, {"photons": 4}),
        (0.9, {}, {"collision_free": True, "unique": True}),
    ],
)
def test_the_visibility_is_unbiased_and_covered(visibility, noise, selection):
    estimates = []
    for seed in range(RUNS):
        device = qbs.BosonSampler.haar(4, 16, rng=seed)
        samples = device.with_noise(qbs.Noise(visibility, **noise)).sample(
            700, **selection, rng=seed
        )
        estimates.append(qbs.estimate_visibility(samples, device, rng=seed))
    assert sum(not e.low <= visibility <= e.high for e in estimates) <= MOST_FALSE_REJECTIONS
    assert np.mean([e.value for e in estimates]) == pytest.approx(visibility, abs=0.025)
