"""The verdict when the matrix is known."""

import math
from functools import partial

import numpy as np

from ..optics.noise import Noise
from ..validation.binned_counts import binned_counts_evidence
from ..validation.bunching import bunching_evidence
from ..validation.comparison import Comparison
from ..validation.correlators import correlator_evidence
from ..validation.cross_entropy import cross_entropy_evidence
from ..validation.evidence import DISTINGUISHABLE, IMITATIONS, MEAN_FIELD, UNIFORM
from ..validation.goodness_of_fit import few_mode_misfit, goodness_of_fit_evidence, gross_misfit
from ..validation.likelihood_ratio import GOOD_VISIBILITY, Contest
from ..validation.row_norm import row_norm_evidence
from ..validation.suppression import suppression_evidence
from ..validation.swaps import Swaps
from ..validation.visibility import VisibilityFit, dispersion, fit_visibility
from ..validation.wiring import find_miswiring
from .certificate import INCONCLUSIVE, INDISTINGUISHABLE, INTERFERENCE, PARTIAL, Finding, Record

SUPPORTING_TESTS = {
    "row norm": row_norm_evidence,
    "correlators": correlator_evidence,
    "binned counts": binned_counts_evidence,
    "bunching": bunching_evidence,
    "suppression law": suppression_evidence,
    "cross-entropy": cross_entropy_evidence,
}
# An imitation is named once it is 20 times as likely as each other one.
_NAMING_LEAD = math.log(20)
_MOST_BACKGROUND = 0.5
_MOST_MISFIT = 0.6
_LEAST_VISIBILITY = 0.15
_CHECK_THE_MATRIX = "Check the matrix and the inputs, or certify without them."


def judge_with_matrix(swaps: Swaps, alpha: float, record: Record) -> Finding:
    """Only one source is the true one, so each is tested at the full ``alpha``."""
    comparison = swaps.comparison
    if advice := find_miswiring(comparison):
        return Finding(
            INCONCLUSIVE, f"The events fit far better with {advice}. Check that, and run again."
        )
    if swaps.events < len(comparison.samples) - 1:
        record.notes.append(f"The likelihoods use a random {swaps.events:,} of the events.")
    if swaps.is_deduplicated:
        record.notes.append(
            "Next to no event repeats, so the events were taken to be de-duplicated."
        )
    contest = Contest(swaps)
    tests = [
        record.attempt(f"likelihood ratio against {kind}", partial(contest.test, kind))
        for kind in IMITATIONS
    ]
    ruled_out = frozenset(test.against for test in tests if test and record.decide(test, alpha))

    best = contest.best
    imitates = isinstance(best, str) and record.decide(contest.test_good_bosons(best), alpha)
    fit = None
    if not imitates or best != UNIFORM:
        fit = record.attempt("visibility", partial(fit_visibility, swaps))
    # An interval that holds nearly every value says nothing.
    visibility = fit.estimate if fit and fit.estimate.high - fit.estimate.low < 0.9 else None
    if imitates and best == MEAN_FIELD and fit:
        # On a splitter, for one, waves and photons of visibility 0.5 have the same law.
        logs = np.log(swaps.shares(np.column_stack([contest.laws[best], fit.law])) + 1e-3).sum(
            axis=0
        )
        imitates = logs[0] - logs[1] > _NAMING_LEAD
    if imitates:
        finding = _judge_imitation(swaps, contest, str(best), ruled_out)
        return finding._replace(
            visibility=visibility if finding.verdict == DISTINGUISHABLE else None
        )
    if fit and ruled_out and (symptom := _photon_misfit(swaps, fit, record)):
        reason = f"The events fit none of the models: photons come closest, but {symptom}."
        return Finding(INCONCLUSIVE, f"{reason} {_CHECK_THE_MATRIX}", ruled_out & {UNIFORM})
    finding = Finding(
        INCONCLUSIVE, _too_few(contest, len(comparison.samples), alpha), ruled_out, visibility
    )
    if not {UNIFORM, DISTINGUISHABLE} <= ruled_out:
        return finding
    if MEAN_FIELD not in ruled_out or visibility is None:
        reason = (
            "The photons interfere, but the events do not exclude classical waves of random phase."
        )
        return finding._replace(verdict=INTERFERENCE, reason=reason)
    good = visibility.value >= GOOD_VISIBILITY
    if visibility.low < GOOD_VISIBILITY < visibility.high:
        record.notes.append(f"The visibility's interval reaches both sides of {GOOD_VISIBILITY}.")
    reason = (
        "No imitation explains the events, and the visibility is "
        f"{'at least' if good else 'below'} {GOOD_VISIBILITY}."
    )
    return finding._replace(verdict=INDISTINGUISHABLE if good else PARTIAL, reason=reason)


def _photon_misfit(swaps: Swaps, fit: VisibilityFit, record: Record) -> str | None:
    """What is too wrong with the best model for any verdict. Lesser misfits become notes."""
    misfit = dispersion(swaps, fit.law)[1]
    if fit.background > _MOST_BACKGROUND:
        return "they explain under half of the events"
    if misfit > _MOST_MISFIT or (misfit and fit.estimate.low < _LEAST_VISIBILITY):
        return f"the counts of single outcomes are off by about {misfit:.0%}"
    if symptom := few_mode_misfit(swaps.comparison, fit.estimate.value):
        return symptom
    if fit.background:
        record.notes.append(
            f"Roughly {fit.background:.0%} of the events look like background noise."
        )
    if misfit:
        record.notes.append(
            f"Single outcomes are off the best model by about {misfit:.0%}, so the chip is not "
            "quite this matrix. The visibility's interval is widened to match."
        )
    return None


def _judge_imitation(
    swaps: Swaps, contest: Contest, kind: str, ruled_out: frozenset[str]
) -> Finding:
    if misfit := gross_misfit(swaps, kind, contest.laws[kind]):
        # Tests against a wrong matrix say nothing of the light.
        reason = f"The events fit none of the models: {kind} light comes closest, but {misfit}."
        return Finding(INCONCLUSIVE, f"{reason} {_CHECK_THE_MATRIX}", ruled_out & {UNIFORM})
    others = [
        name for name in IMITATIONS if name in contest.laws and name not in {kind, *ruled_out}
    ]
    rivals = [name for name in others if contest.lead(kind, name) < _NAMING_LEAD]
    if rivals or kind in ruled_out:
        reason = (
            f"Good bosons do not fit, but {' and '.join([kind, *rivals])} light cannot be told "
            "apart here."
        )
        return Finding(
            INCONCLUSIVE, f"{reason} About {4 * swaps.events:,} events may do.", ruled_out
        )
    return Finding(
        kind, f"The events fit {kind} light, and good bosons do not fit them.", ruled_out
    )


def _too_few(contest: Contest, events: int, alpha: float) -> str:
    needed = contest.events_needed(alpha)
    if needed == math.inf:
        return "In these events, this matrix shows no difference between photons and an imitation."
    return (
        f"{events:,} events are too few; about {float(f'{max(needed, 2 * events):.1g}'):,.0f} "
        "would do."
    )


def support_with_matrix(comparison: Comparison, finding: Finding, record: Record) -> None:
    for name, test in SUPPORTING_TESTS.items():
        record.support(name, partial(test, comparison))
    visibility = finding.visibility.value if finding.visibility else 1.0
    model = comparison.photon_source(INDISTINGUISHABLE).with_noise(Noise(visibility))
    record.support("goodness of fit", partial(goodness_of_fit_evidence, comparison, model))
