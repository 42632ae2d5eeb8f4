"""Random numbers as a pure function of a key, a shot's number and a draw's number.

A shot therefore comes out the same in any chunk, lane or thread. The generator is SplitMix64.
"""

from typing import Any

import numpy as np

from .jit import inline

_GOLDEN_STEP = np.uint64(0x9E3779B97F4A7C15)


@inline
def substream(stream: Any, index: Any) -> Any:
    """The 64 random bits at an index of a stream; they also name a stream of their own."""
    bits = np.uint64(stream) + np.uint64(index) * _GOLDEN_STEP
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


@inline
def uniform(stream: Any, index: int) -> Any:
    """The number in [0, 1) at an index of a stream."""
    return np.int64(substream(stream, index) >> np.uint64(11)) * 2.0**-53
