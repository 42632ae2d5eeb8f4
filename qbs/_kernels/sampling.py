"""Exact samplers. Each writes one output mode a photon into the rows of ``out``.

Row i is shot ``first + i`` of the stream ``key``. Matrices have orthonormal columns: loss is
expressed by extra output rows.
"""

import math

import numpy as np

from .bits import popcount, trailing_zeros
from .glynn import all_minors
from .jit import Array, inline, kernel
from .lanes import (
    LANES,
    broadcast,
    get_lane,
    load,
    new_slots,
    set_lane,
    squared_modulus,
    store,
    store_real,
)
from .streams import substream, uniform

# Tables of all subsets take a third of Glynn's arithmetic, but beyond this size they leave the
# cache.
_MAX_TABULATED = 14


@inline
def _choose(cumulative: Array, start: int, stride: int, size: int, chance: float) -> int:
    """Invert cumulative weights by a binary search without branches."""
    target = chance * cumulative[np.uintp(start + (size - 1) * stride)]
    index = 0
    while size > 1:
        half = size >> 1
        index += half * (cumulative[np.uintp(start + (index + half - 1) * stride)] <= target)
        size -= half
    return index


@inline
def _choose_from_row(cumulative: Array, row: int, size: int, chance: float) -> int:
    return _choose(cumulative, row * size, 1, size, chance)


@inline
def _choose_in_lane(cumulative: Array, lane: int, size: int, chance: float) -> int:
    return _choose(cumulative, lane, 2 * LANES, size, chance)


@kernel
def _accumulate_intensity(matrix: Array, field: Array, cumulative: Array) -> None:
    """Running sums over the outputs j of |Σ_c matrix[j, c] · field[c]|²."""
    outputs, sources = matrix.shape
    total = broadcast(0.0)
    # Two outputs at a time share each load of the field. An odd last one is worked out twice.
    for output in range(0, outputs, 2):
        following = np.uintp(min(output + 1, outputs - 1))
        one = other = broadcast(0.0)
        for source in range(sources):
            wave = load(field, source)
            one = one + broadcast(matrix[np.uintp(output), source]) * wave
            other = other + broadcast(matrix[following, source]) * wave
        total = total + squared_modulus(one)
        store_real(cumulative, output, total)
        total = total + squared_modulus(other)
        store_real(cumulative, output + 1, total)


@kernel
def emit_photons(
    emitted: Array,
    coherent_odds: Array,
    extra_chance: float,
    survival: float,
    alone: Array,
    key: int,
    first: int,
    out: Array,
) -> tuple[Array, Array]:
    """Decide each photon's fate, and place those that travel alone.

    Source c emits ``emitted[c]`` photons, of which g can interfere with cumulative odds
    ``coherent_odds[c, g]``. ``alone[c]`` is the cumulative output law of one photon from c.
    Returns the sources of each shot's surviving coherent photons in random order, and their
    number. The first of them is placed too, since it meets no other.
    """
    shots, width = out.shape
    outputs, choices = alone.shape[1], coherent_odds.shape[1]
    alone, odds = alone.reshape(-1), coherent_odds.reshape(-1)
    order = np.empty((shots, width), np.int16)
    sizes = np.empty(shots, np.int16)
    for shot in range(shots):
        stream = substream(key, first + shot)
        size, free, draw = 0, width, 0
        for source in range(len(emitted)):
            coherent = photons = emitted[source]
            if coherent_odds[source, photons - 1] > 0:
                coherent = _choose_from_row(odds, source, choices, uniform(stream, draw))
            draw += 1
            for photon in range(2 * photons if extra_chance else photons):
                chance = survival * extra_chance if photon >= photons else survival
                draw += 2
                if chance < 1 and uniform(stream, draw - 2) >= chance:
                    continue
                pick = uniform(stream, draw - 1)
                if photon < coherent:
                    place = np.uintp(int(pick * (size + 1)))
                    order[shot, size] = order[shot, place]
                    order[shot, place] = source
                    size += 1
                else:
                    free -= 1
                    out[shot, free] = _choose_from_row(alone, source, outputs, pick)
        if size:
            out[shot, 0] = _choose_from_row(alone, order[shot, 0], outputs, uniform(stream, draw))
        sizes[shot] = size
    return order, sizes


@kernel
def _largest_first(sizes: Array, largest: int) -> Array:
    """The shots with two or more coherent photons, so that neighbours take equally long."""
    shots = np.empty(len(sizes) + 1, np.int64)
    found = 0
    for size in range(largest, 1, -1):
        for shot in range(len(sizes)):
            shots[found] = shot
            found += sizes[shot] == size
    return shots[:found]


@kernel
def _extend_subsets(rows: Array, photon: int, subsets: Array) -> None:
    """Tabulate, by Laplace's expansion, the permanents that one more photon makes known.

    Slot S gets the permanent of the first |S| outputs against the sources in the bit mask S.
    """
    for subset in range((1 << photon) - 1, (2 << photon) - 1):
        row = (popcount(subset) - 1) * _MAX_TABULATED
        total, rest = broadcast(0.0), subset
        while rest:
            index = trailing_zeros(rest)
            rest &= rest - 1
            total = total + load(rows, row + index) * load(subsets, subset ^ (1 << index))
        store(subsets, subset, total)


@kernel
def _add_large_minors(
    matrix: Array, outputs: Array, sources: Array, lane: int, field: Array
) -> None:
    block = np.empty((len(sources) - 1, len(sources)), np.complex128)
    for row in range(len(block)):
        for column in range(len(sources)):
            block[row, column] = matrix[outputs[row], sources[column]]
    for index, minor in enumerate(all_minors(block)):
        set_lane(field, sources[index], lane, get_lane(field, sources[index], lane) + minor)


@kernel
def interfere(matrix: Array, order: Array, sizes: Array, key: int, first: int, out: Array) -> None:
    """Place the coherent photons after the first, by Clifford and Clifford's algorithm B.

    Photon k lands in j with weight |Σ_c matrix[j, order[c]] · minor_c|², where the minors are the
    permanents of the outputs so far against the first k sources without c.
    """
    outputs, sources = matrix.shape
    queue = _largest_first(sizes, order.shape[1])
    if not len(queue):
        return
    rows = new_slots(_MAX_TABULATED**2)
    subsets = new_slots(1 << min(sizes[queue[0]], _MAX_TABULATED))
    store(subsets, 0, broadcast(1.0))
    field, cumulative = new_slots(sources), new_slots(outputs + 1)
    weights = cumulative.reshape(-1)
    streams = np.empty(LANES, np.uint64)
    for start in range(0, len(queue), LANES):
        active = min(LANES, len(queue) - start)
        for lane in range(active):
            streams[lane] = substream(key, first + queue[start + lane])
        for photon in range(1, sizes[queue[start]]):
            while sizes[queue[start + active - 1]] <= photon:
                active -= 1
            for source in range(sources):
                store(field, source, broadcast(0.0))

            if photon < _MAX_TABULATED:
                for lane in range(active):
                    shot = np.uintp(queue[np.uintp(start + lane)])
                    newest, joining = np.uintp(out[shot, photon - 1]), np.uintp(order[shot, photon])
                    for index in range(photon):
                        entry = matrix[newest, np.uintp(order[shot, index])]
                        set_lane(rows, (photon - 1) * _MAX_TABULATED + index, lane, entry)
                        entry = matrix[np.uintp(out[shot, index]), joining]
                        set_lane(rows, index * _MAX_TABULATED + photon, lane, entry)
                _extend_subsets(rows, photon, subsets)
                for index in range(photon + 1):
                    without = (2 << photon) - 1 - (1 << index)
                    for lane in range(active):
                        source = order[np.uintp(queue[np.uintp(start + lane)]), index]
                        total = get_lane(field, source, lane) + get_lane(subsets, without, lane)
                        set_lane(field, source, lane, total)
            else:
                for lane in range(active):
                    shot = np.uintp(queue[np.uintp(start + lane)])
                    _add_large_minors(matrix, out[shot], order[shot, : photon + 1], lane, field)

            _accumulate_intensity(matrix, field, cumulative)
            for lane in range(active):
                chance = uniform(streams[lane], photon)
                shot = np.uintp(queue[np.uintp(start + lane)])
                out[shot, photon] = _choose_in_lane(weights, lane, outputs, chance)


@kernel
def sample_mean_field(matrix: Array, emitted: Array, key: int, first: int, out: Array) -> None:
    """Give each source a random phase, then drop independent photons from the joint field."""
    outputs, sources = matrix.shape
    shots, photons = out.shape
    field, cumulative = new_slots(sources), new_slots(outputs + 1)
    weights = cumulative.reshape(-1)
    for start in range(0, shots, LANES):
        active = min(LANES, shots - start)
        for lane in range(active):
            stream = substream(key, first + start + lane)
            for source in range(sources):
                phase = 2 * math.pi * uniform(stream, photons + source)
                wave = complex(math.cos(phase), math.sin(phase))
                set_lane(field, source, lane, wave * math.sqrt(emitted[source]))
        _accumulate_intensity(matrix, field, cumulative)
        for lane in range(active):
            stream = substream(key, first + start + lane)
            for photon in range(photons):
                chance = uniform(stream, photon)
                out[start + lane, photon] = _choose_in_lane(weights, lane, outputs, chance)


@kernel
def sample_subsets(size: int, key: int, first: int, out: Array) -> None:
    """Uniform subsets of range(size), by Floyd's algorithm."""
    shots, width = out.shape
    last_used_in = np.full(size, -1)
    for shot in range(shots):
        stream = substream(key, first + shot)
        for index in range(width):
            top = size - width + index
            pick = int(uniform(stream, index) * (top + 1))
            if last_used_in[pick] == shot:
                pick = top
            last_used_in[pick] = shot
            out[shot, index] = pick


@kernel
def dark_counts(rates: Array, key: int, first: int, out: Array) -> int:
    """Write the detectors that fire by themselves; return the width that all of them need."""
    shots, width = out.shape
    highest = rates.max()
    needed = 0
    for shot in range(shots):
        stream = substream(key, first + shot)
        fired, draw, position = 0, 0, -1.0
        while True:
            # Jump to the next candidate at the highest rate, then thin to its own rate.
            position += 1 + np.floor(math.log1p(-uniform(stream, draw)) / math.log1p(-highest))
            if position >= len(rates):
                break
            if uniform(stream, draw + 1) * highest < rates[int(position)]:
                if fired < width:
                    out[shot, fired] = int(position)
                fired += 1
            draw += 2
        needed = max(needed, fired)
    return needed
