"""The greedy search for cheap permutations that pair bitstrings across a target qubit.

Strings that differ only in the target t share a *key*. A move flips a direction d (one bit v, or
two bits v and w) in the strings with t = 1 whose key meets a condition. In each cell {key, key + d}
that holds exactly two strings, it pairs two singles or splits one pair.

A step is a row (target, control mask, control values): flip the target where the controls match.
"""

import numpy as np

from .bits import popcount, trailing_zeros
from .hashing import find_slot, new_table, project, varying_bits
from .jit import Array, as_int, inline, kernel
from .streams import substream, uniform

_MOST_RULED_OUT = 0.5
_MAX_STEPS = 2000
_PAIRED = 3
# Kinds of condition, and their cost in CX.
_ALWAYS, _LITERAL, _XOR, _AND = 1, 3, 4, 7


@kernel
def apply_step(strings: Array, target: int, mask: int, values: int) -> None:
    for index in range(len(strings)):
        strings[index] ^= (strings[index] & mask == values) << target


@kernel
def _bit_columns(keys: Array, count: int, v: int, w: int) -> Array:
    """One packed column for each bit of the first keys, as they read after CX(v → w)."""
    columns = np.zeros((64, (count + 63) // 64), np.int64)
    for index in range(count):
        key = keys[index] ^ (keys[index] >> v & 1) * (w != v) << w
        while key:
            columns[trailing_zeros(key), index >> 6] |= 1 << (index & 63)
            key &= key - 1
    return columns


@inline
def _net_gain(gains: Array, losses: Array, a: int, b: int) -> int:
    net = 0
    for word in range(gains.shape[1]):
        net += popcount(gains[a, word] & gains[b, word])
    for word in range(losses.shape[1]):
        net -= popcount(losses[a, word] & losses[b, word])
    return net


@inline
def _offer(
    best: Array, worth: float, gain: int, cost: int, kind: int, mask: int, values: int
) -> None:
    """Keep in ``best`` (gain, cost, kind, mask, values) the move that pays best for its CX."""
    if gain * (best[1] + 1) > best[0] * (cost + kind + 1) and worth * gain > cost + kind:
        best[0], best[1], best[2], best[3], best[4] = gain, cost + kind, kind, mask, values


@kernel
def _offer_conditions(
    gains: Array,
    losses: Array,
    total: int,
    most: int,
    bits: int,
    cost: int,
    worth: float,
    best: Array,
) -> None:
    """Offer every condition on ``bits``. The gain is ``total`` in all cells, ``most`` at best."""
    _offer(best, worth, total, cost, _ALWAYS, 0, 0)
    ones = np.zeros(64, np.int64)
    pairs_may_win = most * (best[1] + 1) > best[0] * (cost + _XOR + 1)
    for a in range(64):
        if not bits >> a & 1:
            continue
        ones[a] = _net_gain(gains, losses, a, a)
        _offer(best, worth, ones[a], cost, _LITERAL, 1 << a, 1 << a)
        _offer(best, worth, total - ones[a], cost, _LITERAL, 1 << a, 0)
        for b in range(a if pairs_may_win else 0):
            if not bits >> b & 1:
                continue
            both, mask = _net_gain(gains, losses, a, b), 1 << a | 1 << b
            odd = ones[a] + ones[b] - 2 * both
            _offer(best, worth, odd, cost, _XOR, mask, 1)
            _offer(best, worth, total - odd, cost, _XOR, mask, 0)
            _offer(best, worth, both, cost, _AND, mask, mask)
            _offer(best, worth, ones[a] - both, cost, _AND, mask, 1 << a)
            _offer(best, worth, ones[b] - both, cost, _AND, mask, 1 << b)
            _offer(best, worth, total - odd - both, cost, _AND, mask, 0)


@kernel
def _best_move(strings: Array, target: int, worth: float, order: Array) -> Array:
    """(gain, cost, kind, mask, values, v, w, whether CX(v → t) comes first); gain 0 if none
    pays."""
    keys, positions = project(strings, ~(1 << target))
    members = np.zeros(len(keys), np.int64)
    for index in range(len(strings)):
        members[positions[index]] |= 1 << (strings[index] >> target & 1)
    # A table this empty answers most questions with its first slot.
    table = new_table(8 * len(keys))
    for index in range(len(keys)):
        table[find_slot(table, keys, keys[index])] = index
    active = varying_bits(keys)
    singles, paired = np.flatnonzero(members != _PAIRED), np.flatnonzero(members == _PAIRED)
    cells = np.empty((3, len(keys)), np.int64)
    counts, best = np.zeros(2, np.int64), np.zeros(8, np.int64)

    for first in range(len(order)):
        v = order[first]
        if not active >> v & 1:
            continue
        raised = np.array([single for single in singles if keys[single] >> v & 1])
        for w in order[first:]:
            if not active >> w & 1:
                continue
            direction = 1 << v | 1 << w
            counts[0] = counts[1] = 0
            for index in raised:
                other = table[find_slot(table, keys, keys[index] ^ direction)]
                if other >= 0 and members[other] != _PAIRED:
                    alike = as_int(members[other] == members[index])
                    cells[alike, counts[alike]] = keys[index]
                    counts[alike] += 1
            splits = -1
            for alike in range(2):
                cost, most = alike + (w != v), counts[alike]
                if most * (best[1] + 1) <= best[0] * (cost + 2) or worth * most <= cost + 1:
                    continue
                if splits < 0:
                    splits = 0
                    for pair in paired:
                        cells[2, splits] = keys[pair]
                        splits += table[find_slot(table, keys, keys[pair] ^ direction)] < 0
                gains = _bit_columns(cells[alike], most, v, w)
                losses = _bit_columns(cells[2], splits, v, w)
                before = best[0], best[1]
                bits = active & ~(1 << v)
                _offer_conditions(gains, losses, most - splits, most, bits, cost, worth, best)
                if (best[0], best[1]) != before:
                    best[5], best[6], best[7] = v, w, alike
    return best


@kernel
def pair_up(
    strings: Array, target: int, eagerness: float, offset: float, modes: int, key: int
) -> Array:
    """Apply moves in place while they pay, and return their steps.

    A new pair is worth ``eagerness`` · (2 + 6 / (P / 2)^0.3 - ``offset``) CX, for P strings.
    The stream ``key`` breaks ties, and now and then rules out a qubit for one move, for variety.
    """
    worth = eagerness * (2 + 6 / (len(strings) / 2) ** 0.3 - offset)
    steps = np.empty((_MAX_STEPS + 4, 3), np.int64)
    order = np.empty(modes, np.int64)
    count = 0
    while count < _MAX_STEPS:
        stream = substream(key, count)
        for qubit in range(modes):
            place = int(uniform(stream, qubit) * (qubit + 1))
            order[qubit] = order[place]
            order[place] = qubit
        tried = modes - int(uniform(stream, modes) ** 2 * modes * _MOST_RULED_OUT)
        gain, _, kind, mask, values, v, w, alike = _best_move(strings, target, worth, order[:tried])
        if not gain:
            break
        move = [(w, 1 << v, 1 << v)][: as_int(w != v)]
        if alike:
            move.append((target, 1 << v, 1 << v))
        if kind == _XOR:
            low = mask & -mask
            mask -= low
            move.append((trailing_zeros(mask), low, low))
            values *= mask
        move.append((v, mask | 1 << target, values | 1 << target))
        for step in move:
            apply_step(strings, step[0], step[1], step[2])
            steps[count, 0], steps[count, 1], steps[count, 2] = step
            count += 1
    return steps[:count].copy()
