"""Likelihood ratios between photons and their imitations."""

import math

import numpy as np

from ..core.arrays import Array
from ..core.errors import one_of
from ..core.samples import Samples
from ..core.seeds import Seed
from ..optics.boson_sampler import BosonSampler
from .comparison import Comparison
from .evidence import DISTINGUISHABLE, IMITATIONS, MEAN_FIELD, UNIFORM, Evidence, NotApplicableError
from .swaps import Swaps

GOOD_VISIBILITY = 0.8
GOOD_BOSONS = f"visibility {GOOD_VISIBILITY} or more"
# No rival is closer to distinguishable light than 0.3, so a slight misfit cannot rule that out.
_VISIBILITIES = (1.0, 0.9, GOOD_VISIBILITY, 0.55, 0.3)
# One pair of events multiplies the evidence by no less and no more than these.
_LEAST_FACTOR, _MOST_FACTOR = 0.03, 8.0
_ASSUMPTIONS = "independent events; holds for any detector efficiencies and for post-selection"
_CURVE_POINTS = 200


def likelihood_ratio_test(
    samples: Samples, device: BosonSampler, *, against: str = DISTINGUISHABLE, rng: Seed = None
) -> Evidence:
    """Whether some other light explains the events better than "uniform", "distinguishable" or
    "mean-field" light in this device.

    The statistic is the natural log of a likelihood ratio E that is averaged over the rivals: photons
    of several visibilities, and the other imitations. Its mean under the hypothesis is at most 1, so
    the p-value is 1 / E. See ``qbs.validation.swaps`` for the likelihood.
    """
    one_of("against", against, IMITATIONS)
    return Contest(Swaps(Comparison(samples, device, rng))).test(against)


class Contest:
    """All the candidate laws, scored on the same pairs of events."""

    def __init__(self, swaps: Swaps) -> None:
        self._swaps = swaps
        photons = swaps.photon_laws(np.array([*_VISIBILITIES, 0]))
        self.laws: dict[float | str, Array] = dict(
            zip([*_VISIBILITIES, DISTINGUISHABLE], photons.T, strict=True)
        )
        self.laws[UNIFORM] = swaps.uniform_law()[:, 0]
        if swaps.is_exact:
            self.laws[MEAN_FIELD] = swaps.mean_field_law()[:, 0]
        shares = swaps.shares(np.column_stack(list(self.laws.values())))
        self._shares = dict(zip(self.laws, shares.T, strict=True))

    def test(self, against: str) -> Evidence:
        if against not in self.laws:
            raise NotApplicableError("exact mean-field likelihoods stop at 10 photons")
        rivals = [name for name in self.laws if name != against]
        # Ideal photons, the first rival, get half the weight.
        priors = np.array([0.5] + [0.5 / (len(rivals) - 1)] * (len(rivals) - 1))
        courses = [self._log_factors(rival, against).cumsum() for rival in rivals]
        return self._evidence(against, np.logaddexp.reduce(np.log(priors)[:, None] + courses))

    def test_good_bosons(self, rival: str) -> Evidence:
        """Whether an imitation explains the events better than any photons of good visibility."""
        good = [visibility for visibility in _VISIBILITIES if visibility >= GOOD_VISIBILITY]
        courses = [self._log_factors(rival, visibility).cumsum() for visibility in good]
        return self._evidence(GOOD_BOSONS, np.min(courses, axis=0) - math.log(len(IMITATIONS)))

    def score(self, name: float | str) -> float:
        """The log evidence for a law over uniform noise."""
        return float(self._log_factors(name, UNIFORM).sum())

    @property
    def best(self) -> float | str:
        """The visibility or imitation that fits best."""
        floor = _LEAST_FACTOR * self._shares[UNIFORM]
        return max(self.laws, key=lambda name: np.log(self._shares[name] + floor).sum())

    def events_needed(self, alpha: float) -> float:
        """About how many events from ideal photons would rule out every imitation."""
        ideal = self._swaps.chances(self.laws[1.0])
        gains = [
            (ideal * _log_factors(ideal, self._swaps.chances(self.laws[name]))).sum(axis=1).mean()
            for name in IMITATIONS
            if name in self.laws
        ]
        return 5 * math.log(2 / alpha) / min(gains) if min(gains) > 1e-9 else math.inf

    def _log_factors(self, rival: float | str, against: float | str) -> Array:
        return _log_factors(self._shares[rival], self._shares[against])

    def _evidence(self, against: str, course: Array) -> Evidence:
        points = np.linspace(0, len(course) - 1, min(len(course), _CURVE_POINTS)).astype(int)
        running = tuple(zip((2 * points + 2).tolist(), course[points].tolist(), strict=True))
        p_value = math.exp(-max(course[-1], 0))
        return Evidence(
            "likelihood ratio", against, float(course[-1]), p_value, _ASSUMPTIONS, running
        )


def _log_factors(rival: Array, against: Array) -> Array:
    # What is impossible under both laws counts for neither.
    ratios = (rival + 1e-20) / (against + 1e-20)
    return np.log(np.minimum(_LEAST_FACTOR + (1 - _LEAST_FACTOR) * ratios, _MOST_FACTOR))
