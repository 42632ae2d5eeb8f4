"""Summaries of collision-free events that show interference and the shape of the interferometer."""

import math
from typing import NamedTuple

import numpy as np

from .._kernels.moments import sum_moments
from ..core.samples import Samples
from ..features.correlators import mode_pairs


class PairStructure(NamedTuple):
    """Pair counts are set against a product a_i a_j that matches each detector's total, so that
    detector efficiencies drop out of all but the two measures of brightness.

    Attributes:
        pair_variance: The mean squared residual of the pair counts, in units of shot noise.
        pair_skewness: The skewness of the relative residuals. Interference makes it positive.
        locality: The mean residual of neighbouring modes, in standard errors.
        brightness_spread: The deviation of the detectors' counts over their mean.
        brightness_order: The correlation between the counts of neighbouring detectors.
    """

    pair_variance: float
    pair_skewness: float
    locality: float
    brightness_spread: float
    brightness_order: float


def pair_structure(samples: Samples) -> PairStructure:
    singles, upper = sum_moments(samples.detections, samples.counts.astype(float), samples.modes)
    totals = upper.sum(axis=0) + upper.sum(axis=1)
    factors = totals / math.sqrt(totals.sum())
    for _ in range(12):
        factors = np.sqrt(factors * totals / np.maximum(factors.sum() - factors, 1e-300))
    first, second = mode_pairs(samples.modes)
    expected = factors[first] * factors[second]
    excess = upper[first, second] - expected
    residuals = excess / np.sqrt(expected + 0.5)
    variance = max(float((residuals**2).mean()), 1e-300)
    # Poisson noise has a skewness of its own, which is taken out.
    third = (residuals**3 - expected / (expected + 0.5) ** 1.5).mean()
    near = residuals[second - first <= 2]
    brightness = singles / singles.mean() - 1
    power = max(float((brightness**2).mean()), 1e-300)
    return PairStructure(
        variance,
        float(third / max(variance, 1e-6) ** 1.5),
        float(near.sum() / math.sqrt(len(near) * variance)),
        math.sqrt(power),
        float((brightness[1:] * brightness[:-1]).mean() / power),
    )
