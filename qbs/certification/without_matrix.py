"""The verdict when the matrix is unknown, and taken to be Haar-random."""

from ..validation.evidence import DISTINGUISHABLE, MEAN_FIELD, UNIFORM
from ..validation.features import feature_evidence
from ..validation.haar_check import departure_from_haar, gathers_like_waves
from ..validation.haar_reference import HAAR_MODEL, HaarReference, structure_index
from ..validation.hamming import UNIFORM_MODEL, hamming_evidence
from ..validation.likelihood_ratio import GOOD_BOSONS
from ..validation.pair_variance import pair_variance_evidence
from .certificate import INCONCLUSIVE, INTERFERENCE, Finding, Record

# Mean-field light must be this unlikely before the events are called distinguishable.
_NAMING_LEVEL = 0.05
_BRIGHTNESS = structure_index("brightness_spread")


def judge_without_matrix(reference: HaarReference, alpha: float, record: Record) -> Finding:
    """Three tests share ``alpha`` against uniform noise. The others get half of it, which leaves
    room for the error of a finite simulation that many certificates reuse."""
    events, modes = len(reference.tested), reference.tested.modes
    against_uniform = [
        hamming_evidence(reference),
        pair_variance_evidence(reference, UNIFORM),
        reference.test("detector counts", UNIFORM, _BRIGHTNESS, UNIFORM_MODEL),
    ]
    too_few = f"{events:,} events are too few; about {max(25 * modes, 2 * events):,} would do"
    if events >= 90 * modes:
        too_few = "Interferometers of this size differ too much from each other to decide"
    undecided = f"{too_few}. With the matrix, about 100 events would."
    if not sum(record.decide(test, alpha / 4) for test in against_uniform):
        too_even = reference.test("detector counts", GOOD_BOSONS, _BRIGHTNESS, HAAR_MODEL, sign=-1)
        no_bosons = record.decide(too_even, alpha / 2)
        flat = reference.test("detector counts", DISTINGUISHABLE, _BRIGHTNESS, HAAR_MODEL, sign=-1)
        fits = min(test.p_value for test in against_uniform) > 2 * alpha
        if fits and no_bosons and record.decide(flat, alpha / 2):
            reason = (
                "The events fit uniform noise, and good bosons in a random interferometer do "
                "not. One "
                "that splits light evenly, like a Fourier matrix, can look the same; then give it."
            )
            return Finding(UNIFORM, reason)
        return Finding(INCONCLUSIVE, undecided)

    ruled_out = frozenset({UNIFORM})
    test = feature_evidence(reference)
    interferes = test.p_value <= alpha / 2
    if departure := departure_from_haar(reference, interferes):
        reason = (
            f"Without the matrix, the tests assume a Haar-random interferometer, but {departure}."
        )
        return Finding(INCONCLUSIVE, f"{reason} Give the matrix.", ruled_out)
    if record.decide(test, alpha / 2):
        reason = (
            "The photons interfere. Excluding classical waves of random phase takes the matrix."
        )
        return Finding(INTERFERENCE, reason, ruled_out | {DISTINGUISHABLE})
    if not record.decide(feature_evidence(reference, GOOD_BOSONS), alpha / 2):
        return Finding(INCONCLUSIVE, undecided, ruled_out)
    no_waves = record.decide(feature_evidence(reference, MEAN_FIELD), _NAMING_LEVEL)
    if not no_waves or gathers_like_waves(reference, _NAMING_LEVEL):
        reason = (
            "Good bosons do not fit, but the events could be distinguishable or mean-field light."
        )
        return Finding(INCONCLUSIVE, f"{reason} {undecided}", ruled_out)
    reason = (
        "The events fit distinguishable photons, and good bosons do not, if "
        f"{reference.tested.photons} were sent in."
    )
    return Finding(DISTINGUISHABLE, reason, ruled_out)
