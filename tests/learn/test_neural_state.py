import pytest

import qbs
from tests.oracles.states import exact_shots, haar_state


@pytest.mark.parametrize("events", [900, 1800, 7000])
def test_the_network_beats_the_raw_counts(events):
    state = haar_state(4, 16, seed=events)
    samples = exact_shots(state, events, 0)
    learned = qbs.fit_neural_state(samples, rng=0)
    assert learned.distribution.probabilities.sum() == pytest.approx(1)
    assert learned.fidelity(state) > qbs.DickeState(samples).fidelity(state) + 0.01


@pytest.mark.parametrize(("events", "widest"), [(30, 4), (300, 1), (5000, 0.2)])
def test_the_neural_entropy_has_an_interval_that_covers_the_truth(events, widest):
    state = haar_state(3, 9, seed=events)
    samples = exact_shots(state, events, 0)
    estimate = qbs.estimate_entropy(samples, cut=3, method="neural", rng=0)
    assert estimate.value == qbs.fit_neural_state(samples, rng=0).entropy(3)
    assert estimate.low <= state.entropy(3) <= estimate.high < estimate.low + widest
