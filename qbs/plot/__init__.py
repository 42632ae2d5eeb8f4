"""Matplotlib figures. Each function draws on ``ax``, or on a new figure, and returns the axes."""

from .curves import curve, emulation, sorted_probabilities
from .evidence import detector_counts, null_distribution, running_evidence
from .nets import degree_distribution, feature_cloud, hamming_net
from .style import COLOURS, check_figure_path, new_figure, save

__all__ = [
    "COLOURS",
    "check_figure_path",
    "curve",
    "degree_distribution",
    "detector_counts",
    "emulation",
    "feature_cloud",
    "hamming_net",
    "new_figure",
    "null_distribution",
    "running_evidence",
    "save",
    "sorted_probabilities",
]
