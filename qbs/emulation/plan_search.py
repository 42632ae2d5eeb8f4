"""The beam search for pairing plans, and the store of those already found."""

from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np

from .._kernels.hashing import project, varying_bits
from .._kernels.pairing import pair_up
from ..core.arrays import Array
from ..core.detections import to_bitstrings
from ..core.errors import whole_number
from ..core.files import cache_folder, write_text
from ..core.limits import MAX_QUBITS
from ..core.outcomes import Outcomes
from ..core.progress import progress
from ..core.seeds import Seed, draw_key, generator
from ..core.threads import map_chunks
from .plan import PLAN_VERSION, Plan, Step

MAX_AMPLITUDES = 2_500_000
SHIPPED_PLANS = Path(__file__).with_name("plans")
# Strings × qubits² that the default search spends on one level: a few hundredths of a second.
_LEVEL_EFFORT = 4e6
# Sets larger than this are first halved by the fixed opening, which needs no search.
_OPEN_ABOVE = 300


class _Entry(NamedTuple):
    plan: Plan
    strings: Array

    @property
    def promise(self) -> float:
        """The CX so far, plus an empirical guess of those to come."""
        count = len(self.strings)
        return self.plan.cx + (count - 1) * (0.95 + 7 / count**0.3)

    def then(self, steps: list[Step]) -> "_Entry":
        return _Entry(*self.plan.extended(steps, self.strings))


def stored_plan(photons: int, modes: int) -> Plan:
    """The best cached or shipped plan for all strings of one weight, or else a new one."""
    return _best_stored(photons, modes) or search_plan(photons, modes)


def _best_stored(photons: int, modes: int) -> Plan | None:
    plans = []
    for path in plan_paths(photons, modes):
        with suppress(OSError, ValueError):
            plans.append(Plan.from_json(path.read_text()))
    return min(plans, key=lambda plan: plan.cx, default=None)


def plan_paths(photons: int, modes: int) -> tuple[Path, Path]:
    """Where a plan is cached, and where it would be shipped."""
    name = f"{modes}-modes-{photons}-photons.json"
    return cache_folder() / f"plans-{PLAN_VERSION}" / name, SHIPPED_PLANS / name


def search_plan(photons: int, modes: int, *, effort: float = 1, rng: Seed = 0) -> Plan:
    """A plan for all strings of one weight. The time grows in proportion to ``effort``.

    If it beats the stored plan for this size, ``preparation_circuit`` uses it from then on.
    """
    modes = whole_number("modes", modes, 1, MAX_QUBITS)
    outcomes = Outcomes(whole_number("photons", photons, 0, modes), modes, collision_free=True)
    outcomes.require_listable(MAX_AMPLITUDES)
    start = _Entry(Plan(), to_bitstrings(outcomes.detections()))
    evens = range(0, modes - 1, 2)
    openings = [start.then([Step.flip(even + 1, even) for even in evens])]
    for target in evens[: max(min(photons, modes - photons) - 1, 0)]:
        openings.append(openings[-1].then(_opening_level(target, evens)))
    seeds = openings[-2:] if outcomes.count > _OPEN_ABOVE else [start, *openings]
    plan, stored = _beam_search(seeds, modes, effort, generator(rng)), _best_stored(photons, modes)
    if stored is None or plan.cx < stored.cx:
        # A cache that cannot be written only costs time.
        with suppress(OSError):
            write_text(plan_paths(photons, modes)[0], plan.to_json())
    return plan


def plan_for_strings(strings: Array, modes: int) -> Plan:
    """A plan for any distinct strings."""
    return _beam_search([_Entry(Plan(), strings)], modes, 1, generator(0))


def _opening_level(target: int, evens: range) -> list[Step]:
    """Qubit 2i + 1 holds a pair's parity. Where it is odd, qubit 2i is free: swap such a one in."""
    steps = []
    for even in evens[target // 2 + 1 :]:
        steps += [
            Step.flip(target, even),
            Step.flip(even, target, even + 1),
            Step.flip(target, even),
        ]
    return [*steps, Step(target)]


def _beam_search(
    seeds: list[_Entry], modes: int, effort: float, random: np.random.Generator
) -> Plan:
    beam: list[_Entry] = []
    finished: list[Plan] = []
    with progress("Searching for a plan", modes + 1) as advance:
        for depth in range(modes + 1):
            beam += [seed for seed in seeds if seed.plan.levels == depth]
            finished += [entry.plan for entry in beam if len(entry.strings) == 1]
            beam = sorted((e for e in beam if len(e.strings) > 1), key=lambda e: e.promise)
            if beam:
                beam = _next_level(beam, modes, effort, random)
            advance(1)
    return min(finished, key=lambda plan: plan.cx)


def _next_level(
    beam: list[_Entry], modes: int, effort: float, random: np.random.Generator
) -> list[_Entry]:
    size, qubits = len(beam[0].strings), varying_bits(beam[0].strings).bit_count()
    cost = size * qubits**2 + 5e4
    trials = max(int(effort * _LEVEL_EFFORT / cost), 4)
    # Some of the beam, each with its best targets; a narrow beam tries each target more than once.
    entries = _distinct(beam, max(trials // (2 * qubits), 1))
    tasks = []
    for entry in entries:
        for target in np.resize(_targets(entry.strings), trials // len(entries)).tolist():
            tasks.append((entry, target, random.uniform(0.6, 1.6), draw_key(random)))

    def attempt(entry: _Entry, target: int, eagerness: float, key: int) -> _Entry:
        # The first level is free, so a pair there saves one CX less.
        offset = float(entry.plan.levels == 0)
        moves = pair_up(entry.strings.copy(), target, eagerness, offset, modes, key)
        return entry.then([*(Step(*move) for move in moves.tolist()), Step(target)])

    chunks = map_chunks(
        lambda start, stop: [attempt(*task) for task in tasks[start:stop]],
        len(tasks),
        20 * (cost - 5e4),
        "Trying targets",
    )
    return [entry for chunk in chunks for entry in chunk]


def _targets(strings: Array) -> list[int]:
    """The qubits that vary, those that already pair the most strings first."""
    varying = Step(0, varying_bits(strings)).controls
    return sorted(varying, key=lambda qubit: len(project(strings, ~(1 << qubit))[0]))


def _distinct(beam: list[_Entry], count: int) -> list[_Entry]:
    """The first entries, without those that look like an earlier one with its qubits renamed."""
    seen: dict[bytes, _Entry] = {}
    for entry in beam:
        some = entry.strings[:, None] ^ entry.strings if len(entry.strings) < 200 else entry.strings
        seen.setdefault(np.bincount(np.bitwise_count(some).ravel()).tobytes(), entry)
        if len(seen) == count:
            break
    return list(seen.values())
