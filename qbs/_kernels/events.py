"""Kernels on detections: one sorted list of modes a row, padded with the number of modes."""

import numpy as np

from .bits import trailing_zeros
from .jit import Array, as_int, inline, kernel
from .streams import substream

_SORT_BLOCK = 256


@kernel
def sort_rows(detections: Array) -> None:
    """Sort each row in place, by a network that handles a block of rows in each instruction."""
    rows, width = detections.shape
    block = np.empty((width, _SORT_BLOCK), detections.dtype)
    for start in range(0, rows, _SORT_BLOCK):
        size = min(_SORT_BLOCK, rows - start)
        part = detections[start : start + size]
        for row in range(size):
            for index in range(width):
                block[index, row] = part[row, index]
        for end in range(1, width):
            for index in range(end, 0, -1):
                left, right = block[index - 1], block[index]
                for row in range(size):
                    left[row], right[row] = min(left[row], right[row]), max(left[row], right[row])
        for row in range(size):
            for index in range(width):
                part[row, index] = block[index, row]


@kernel
def merge_clicks(detections: Array, modes: int) -> None:
    """Keep one detection a mode, in place."""
    for row in range(len(detections)):
        kept, previous = 0, -1
        for index in range(detections.shape[1]):
            mode = detections[row, index]
            detections[row, index] = modes
            detections[row, kept] = mode if mode != previous else modes
            kept += mode != previous
            previous = mode


@kernel
def count_photons(detections: Array, modes: int) -> Array:
    photons = np.empty(len(detections), np.int32)
    for row in range(len(detections)):
        found = 0
        for index in range(detections.shape[1]):
            found += detections[row, index] < modes
        photons[row] = found
    return photons


@kernel
def find_collisions(detections: Array, modes: int) -> Array:
    collided = np.empty(len(detections), np.bool_)
    for row in range(len(detections)):
        found = False
        for index in range(1, detections.shape[1]):
            mode = detections[row, index]
            found |= (mode == detections[row, index - 1]) & (mode < modes)
        collided[row] = found
    return collided


@kernel
def factorial_products(detections: Array, modes: int) -> Array:
    """∏ s_i! for each row."""
    products = np.ones(len(detections))
    for row in range(len(detections)):
        run = 1
        for index in range(1, detections.shape[1]):
            mode = detections[row, index]
            run = run + 1 if mode == detections[row, index - 1] and mode < modes else 1
            products[row] *= run
    return products


@kernel
def list_modes(occupations: Array, detections: Array) -> None:
    """Write the detections of each row of occupations over padded ``detections``."""
    rows, modes = occupations.shape
    for row in range(rows):
        found = 0
        for first in range(0, modes, 64):
            # Marking the occupied modes first spares a branch a mode, which could not be predicted.
            occupied = 0
            for bit in range(min(64, modes - first)):
                occupied |= as_int(occupations[row, np.uintp(first + bit)] != 0) << bit
            while occupied:
                mode = first + trailing_zeros(occupied)
                detections[row, np.uintp(found)] = mode
                count = occupations[row, np.uintp(mode)]
                if count > 1:
                    detections[row, found : found + count] = mode
                found += count
                occupied &= occupied - 1


@kernel
def count_modes(detections: Array, modes: int) -> Array:
    """The occupations of each row of detections."""
    occupations = np.zeros((len(detections), modes), np.int32)
    for row in range(len(detections)):
        for index in range(detections.shape[1]):
            if detections[row, index] < modes:
                occupations[row, detections[row, index]] += 1
    return occupations


@inline
def _same_rows(detections: Array, one: int, other: int) -> bool:
    same = True
    for index in range(detections.shape[1]):
        same &= detections[one, index] == detections[other, index]
    return same


@kernel
def label_rows(detections: Array) -> tuple[Array, Array]:
    """Number the distinct rows as they first appear: each row's label, each label's first row."""
    rows, width = detections.shape
    hashes = np.empty(rows, np.uint32)
    for row in range(rows):
        folded = np.uint64(0)
        for index in range(width):
            folded = folded * np.uint64(0x100000001B3) + np.uint64(detections[row, index])
        hashes[row] = substream(folded, 1) >> np.uint64(32)

    # Rows are first dealt into buckets by hash, so that each bucket's table stays in the cache.
    bucket_bits = 0
    while rows >> bucket_bits > 1 << 14:
        bucket_bits += 1
    ends = np.zeros((1 << bucket_bits) + 1, np.int64)
    for row in range(rows):
        ends[(as_int(hashes[row]) >> (32 - bucket_bits)) + 1] += 1
    for bucket in range(1, len(ends)):
        ends[bucket] += ends[bucket - 1]
    dealt = np.empty(rows, np.int64)
    for row in range(rows):
        bucket = as_int(hashes[row]) >> (32 - bucket_bits)
        dealt[ends[bucket]] = row << 32 | as_int(hashes[row])
        ends[bucket] += 1

    labels = np.full(rows, -1, np.int32)
    start = 0
    for stop in ends[:-1]:
        mask = 15
        while mask < 2 * (stop - start):
            mask = 2 * mask + 1
        table = np.full(mask + 1, -1, np.int64)
        for entry in dealt[start:stop]:
            slot = entry & mask
            while table[slot] >= 0:
                seen = table[slot]
                if (seen ^ entry) << 32 == 0 and _same_rows(detections, seen >> 32, entry >> 32):
                    labels[entry >> 32] = seen >> 32
                    break
                slot = (slot + 1) & mask
            else:
                table[slot] = entry
        start = stop

    distinct = 0
    for row in range(rows):
        if labels[row] < 0:
            dealt[distinct], labels[row] = row, distinct
            distinct += 1
        else:
            labels[row] = labels[labels[row]]
    return labels, dealt[:distinct].copy()
