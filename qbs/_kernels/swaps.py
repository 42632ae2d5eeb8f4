"""Dealing the photons of two events out again, and weighing the deals against each other."""

import numpy as np

from .jit import Array, as_int, kernel
from .streams import substream, uniform


@kernel
def redeal(pooled: Array, collision_free: bool, key: int, out: Array) -> None:
    """Split each sorted row of 2n photons evenly at random, into ``out[pair, 1:]``.

    Without collisions, a mode that the row has twice goes to both events.
    """
    pairs, deals, _, photons = out.shape
    for pair in range(pairs):
        shared = 0
        for index in range(1, 2 * photons):
            shared += collision_free and pooled[pair, index] == pooled[pair, index - 1]
        for deal in range(1, deals):
            stream = substream(key, pair * deals + deal)
            wanted, left = photons - shared, 2 * (photons - shared)
            index = seconds = 0
            while index < 2 * photons:
                mode = pooled[pair, index]
                if collision_free and index + 1 < 2 * photons and pooled[pair, index + 1] == mode:
                    out[pair, deal, 0, index - seconds] = out[pair, deal, 1, seconds] = mode
                    index, seconds = index + 2, seconds + 1
                    continue
                second = as_int(uniform(stream, index) * left < wanted)
                out[pair, deal, second, seconds if second else index - seconds] = mode
                index, seconds, wanted, left = (
                    index + 1,
                    seconds + second,
                    wanted - second,
                    left - 1,
                )


@kernel
def observed_shares(weights: Array, labels: Array) -> Array:
    """For each pair and law, the share of deal 0 in the deals' weight; 0 if that deal has none.

    ``weights[labels[pair, deal, side], law]`` is the weight of one event.
    """
    pairs, deals, _ = labels.shape
    laws = weights.shape[1]
    shares = np.zeros((pairs, laws))
    for pair in range(pairs):
        for deal in range(deals - 1, -1, -1):
            one, other = np.uintp(labels[pair, deal, 0]), np.uintp(labels[pair, deal, 1])
            for law in range(laws):
                shares[pair, law] += weights[one, law] * weights[other, law]
        for law in range(laws):
            shares[pair, law] = (
                weights[one, law] * weights[other, law] / (shares[pair, law] + 1e-300)
            )
    return shares
