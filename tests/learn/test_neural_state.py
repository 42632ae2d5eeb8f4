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
