"""Timing qbs and its peers on the same work, each in a process of its own."""

import multiprocessing
import resource
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field
from typing import Any, NamedTuple

# Does the untimed preparation, and returns the work.
Setup = Callable[[], Callable[[], Any]]

_ENOUGH_SECONDS = 1.0
_LONG_SECONDS = 6.0


class Cost(NamedTuple):
    seconds: float
    megabytes: float


@dataclass(frozen=True)
class Case:
    """Peers are timed on the share ``peer_share`` of the work, where all would take too long."""

    name: str
    ours: Setup
    peers: dict[str, Setup] = field(default_factory=dict)
    target: float | None = None
    peer_share: float = 1.0


def _seconds(work: Callable[[], Any]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def _measure(setup: Setup) -> Cost:
    """The best of repeated runs, or the first if that is long already."""
    work = setup()
    best, spent = _seconds(work), 0.0
    while spent < _ENOUGH_SECONDS and best < _LONG_SECONDS:
        seconds = _seconds(work)
        best, spent = min(best, seconds), spent + seconds
    peak = max(
        resource.getrusage(who).ru_maxrss
        for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)
    )
    return Cost(best, peak / (2**20 if sys.platform == "darwin" else 2**10))


def measure(setup: Setup) -> Cost | None:
    """The time and the process's peak memory, or None if a library is not installed."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        try:
            return pool.submit(_measure, setup).result()
        except ModuleNotFoundError:
            return None


def report(case: Case) -> str:
    """One row of a Markdown table."""
    ours = measure(case.ours)
    assert ours is not None
    cells = [case.name, _duration(ours.seconds), f"{ours.megabytes:,.0f}", "", "", "", "", ""]
    peers = {name: cost for name, setup in case.peers.items() if (cost := measure(setup))}
    if peers:
        name = min(peers, key=lambda peer: peers[peer].seconds)
        seconds = peers[name].seconds / case.peer_share
        ratio = seconds / ours.seconds
        target = (
            "" if case.target is None else f"{case.target:,g}×" + " missed" * (ratio < case.target)
        )
        cells[3:] = (
            name,
            _duration(seconds),
            f"{peers[name].megabytes:,.0f}",
            f"{ratio:,.{int(ratio < 100)}f}×",
            target,
        )
    elif case.peers:
        cells[3] = "not installed"
    return f"| {' | '.join(cells)} |"


def _duration(seconds: float) -> str:
    unit, scale = ("s", 1) if seconds >= 1 else ("ms", 1e3) if seconds >= 1e-3 else ("µs", 1e6)
    return f"{float(f'{seconds * scale:.3g}'):,g} {unit}"
