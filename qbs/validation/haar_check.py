"""Whether events look as if they came through a Haar-random interferometer."""

import numpy as np

from .evidence import DISTINGUISHABLE
from .haar_reference import HaarReference, structure_index
from .likelihood_ratio import GOOD_BOSONS
from .pair_structure import PairStructure

_FEWEST_MODES = 9
# The simulated range of each summary is widened by this share on both sides.
_MARGIN = 0.1
_SYMPTOMS = {
    "pair_variance": ("the pair counts are too regular", "the pair counts vary too much"),
    "pair_skewness": (
        "some pairs of detectors avoid each other",
        "a few pairs of detectors stand out",
    ),
    "locality": ("neighbouring detectors avoid each other", "neighbouring detectors fire together"),
    "brightness_spread": ("the detectors are too evenly lit", "the detectors are too unevenly lit"),
    "brightness_order": (
        "bright and dark detectors alternate",
        "the light has not spread across the modes",
    ),
}


def departure_from_haar(reference: HaarReference, interfering: bool) -> str | None:
    """Why the events cannot be taken for photons behind a Haar-random matrix, if they cannot.

    Events that seem to interfere are held to the range of bosons, except for the strength of it.
    """
    photons, modes = reference.tested.photons or 0, reference.tested.modes
    if modes < max(_FEWEST_MODES, 2 * photons):
        return f"{modes} modes for {photons} photons are too few to check that on the events"
    classical, bosons = (reference.simulated(kind) for kind in (DISTINGUISHABLE, GOOD_BOSONS))
    runs = bosons if interfering else np.vstack([classical, bosons])
    lows, highs = runs.min(axis=0), runs.max(axis=0)
    lows[structure_index("pair_variance")] = 0
    margins = _MARGIN * (highs - lows)
    for index, name in enumerate(PairStructure._fields):
        value = reference.observed[index]
        if not lows[index] - margins[index] <= value <= highs[index] + margins[index]:
            return _SYMPTOMS[name][bool(value > highs[index])]
    return None
