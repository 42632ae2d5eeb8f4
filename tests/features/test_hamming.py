import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import qbs


@given(st.integers(1, 200), st.integers(1, 140), st.floats(0, 1), st.integers(0, 999))
def test_matches_all_pairwise_distances(events, modes, filling, seed):
    random = np.random.default_rng(seed)
    samples = qbs.Samples(random.random((events, modes)) < filling)
    net, bits = qbs.HammingNet(samples), samples.unique().occupations
    distances = (bits[:, None] != bits).sum(axis=2)
    for radius in (0, 1, 2, int(np.median(distances)), 10**30):
        links = (distances <= min(radius, modes)) & (distances > 0)
        assert np.array_equal(net.degrees(radius), links.sum(axis=1))
        assert np.array_equal(net.adjacency(radius).toarray(), links)
        assert net.degree_distribution(radius) == pytest.approx(
            np.bincount(links.sum(1)) / len(bits)
        )


def test_the_complete_net_is_a_johnson_graph():
    every = qbs.UniformSampler(5, 22).distribution(collision_free=True).detections
    net = qbs.HammingNet(qbs.Samples.from_detections(every, 22))
    assert set(net.degrees(2)) == {5 * 17}
    assert set(net.degrees(4)) == {5 * 17 + 10 * 136}


def test_collisions_are_refused():
    with pytest.raises(qbs.InputError, match="collision_free"):
        qbs.HammingNet(qbs.Samples([[2, 0]]))
