"""The paper's Hamming and correlator features, as a test with a p-value."""

import numpy as np

from ..core.samples import Samples
from ..core.seeds import Seed
from ..core.statistics import monte_carlo_p_value
from .evidence import DISTINGUISHABLE, Evidence
from .haar_reference import HAAR_MODEL, HaarReference
from .likelihood_ratio import GOOD_BOSONS
from .pair_structure import PairStructure


def feature_test(samples: Samples, *, rng: Seed = None) -> Evidence:
    """Against distinguishable photons, without the matrix: a linear score of the paper's features.

    The score is Fisher's discriminant between simulated runs of the events' own size, in standard
    deviations of distinguishable photons. Runs that did not shape it give the p-value.
    """
    return feature_evidence(HaarReference(samples, rng=rng))


def feature_evidence(reference: HaarReference) -> Evidence:
    paper = slice(len(PairStructure._fields), None)
    classical, bosons = (
        reference.simulated(kind)[:, paper] for kind in (DISTINGUISHABLE, GOOD_BOSONS)
    )
    fitted, held_out = np.array_split(classical, [len(classical) // 3])
    scatter = np.cov(fitted.T) + np.cov(bosons.T)
    scatter += np.diag(1e-6 * scatter.diagonal() + 1e-12)
    direction = np.linalg.solve(scatter, bosons.mean(axis=0) - fitted.mean(axis=0))
    scores = np.vstack([reference.observed[paper], held_out]) @ direction
    scores = (scores - scores[1:].mean()) / (scores[1:].std() + 1e-300)
    p_value, null = monte_carlo_p_value(scores[0], scores[1:]), tuple(scores[1:].tolist())
    name = "Hamming and correlator features"
    return Evidence(name, DISTINGUISHABLE, float(scores[0]), p_value, HAAR_MODEL, simulated=null)
