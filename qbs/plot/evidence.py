"""The evidence behind a certificate."""

import math
from collections.abc import Iterable

import numpy as np
from matplotlib.axes import Axes

from ..core.samples import Samples
from ..features.correlators import mean_occupations
from ..optics.boson_sampler import BosonSampler
from ..validation.evidence import Evidence
from .curves import curve
from .style import COLOURS, axes, with_legend


def running_evidence(
    tests: Iterable[Evidence], alpha: float = 0.01, *, ax: Axes | None = None
) -> Axes:
    """The log evidence against each hypothesis as the events come in."""
    ax = axes(ax, xlabel="events", ylabel="log evidence against")
    ax.axhline(-math.log(alpha), color="black", linestyle=":", label=f"ruled out at α = {alpha:g}")
    for test in tests:
        if test.running:
            events, evidence = np.transpose(test.running)
            curve(events, evidence, ax=ax, label=test.against, marker="", color=_colour(test))
    return ax


def null_distribution(test: Evidence, *, ax: Axes | None = None) -> Axes:
    """A test's statistic beside its values in simulated runs of the hypothesis."""
    ax = axes(ax, xlabel=test.name, ylabel="simulated runs")
    ax.hist(test.simulated, bins=40, color=_colour(test), alpha=0.7, label=test.against)
    ax.axvline(test.statistic, color=COLOURS["measured"], label="these events")
    return with_legend(ax)


def detector_counts(
    samples: Samples, device: BosonSampler | None = None, *, ax: Axes | None = None
) -> Axes:
    """Each detector's share of the photons, and what the matrix predicts before any selection."""
    ax = axes(ax, xlabel="mode", ylabel="share of the photons")
    counts, modes = mean_occupations(samples), np.arange(samples.modes)
    ax.stairs(
        counts / max(counts.sum(), 1e-300),
        np.append(modes, samples.modes) - 0.5,
        fill=True,
        color="0.75",
        label="measured",
    )
    if device is not None:
        expected = (np.abs(device.columns) ** 2).sum(axis=1)
        ax.plot(modes, expected / max(expected.sum(), 1e-300), "k.", label="from the matrix")
    ax.set_ymargin(0.3)
    return with_legend(ax)


def _colour(test: Evidence) -> str:
    return COLOURS.get(test.against, COLOURS["indistinguishable"])
