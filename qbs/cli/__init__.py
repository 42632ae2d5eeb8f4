"""The qbs command. Each verb parses its options, calls the library and prints the result.

The verbs reach the library through the lazy ``qbs`` namespace, so that --help loads none of it.
"""

import atexit
import gc

import click

from .certify import certify, report
from .emulate import emulate
from .inspect import inspect
from .sample import sample
from .sweep import sweep
from .train import train


@click.group(
    commands=[emulate, sample, inspect, certify, report, train, sweep],
    context_settings={
        "help_option_names": ["-h", "--help"],
        "show_default": True,
        "max_content_width": 100,
    },
)
@click.version_option(package_name="qbs-suite")
def main() -> None:
    """Simulate and certify boson samplers, and emulate them with qubit circuits.

    Exit status: 0 if the analysis ran, 1 if --require was not met, 2 for bad input.
    """
    # Searching the libraries' many objects for garbage would take up to a quarter of a short run.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
