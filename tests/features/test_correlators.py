import numpy as np
import pytest
from scipy import stats

import qbs


def test_matches_numpy_and_scipy():
    samples = qbs.BosonSampler.haar(4, 7, rng=0).sample(500, rng=1).tally()
    covariance = np.cov(samples.occupations.T, bias=True)
    np.testing.assert_allclose(qbs.pair_correlators(samples), covariance, atol=1e-13)
    pairs = covariance[np.triu_indices(7, 1)]
    expected = pairs.mean() * 49 / 4, pairs.std() / pairs.mean(), stats.skew(pairs)
    assert qbs.correlator_features(samples) == pytest.approx(expected)


@pytest.mark.parametrize("visibility", [0, 0.5, 1])
def test_sampled_correlators_follow_the_closed_form(visibility):
    device = qbs.BosonSampler.haar(8, 10, qbs.Noise(visibility=visibility), rng=2)
    block = device.columns
    classical = abs(block) ** 2 @ abs(block.T) ** 2
    exact = -classical + visibility * (abs(block @ block.conj().T) ** 2 - classical)
    pairs = np.triu_indices(10, 1)
    measured = qbs.pair_correlators(device.sample(100_000, rng=3))
    np.testing.assert_allclose(measured[pairs], exact[pairs], atol=0.017)
