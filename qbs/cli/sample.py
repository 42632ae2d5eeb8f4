import sys
from pathlib import Path
from typing import Any

import click

import qbs

from .options import (
    NOISE_OPTIONS,
    OUTPUT_FILE,
    build_device,
    device_options,
    input_files,
    refuse,
    seed_option,
    seeded,
)
from .terminal import Verb, check_outputs, say


@click.command(cls=Verb)
@click.option(
    "--source",
    type=click.Choice(["indistinguishable", "distinguishable", "uniform", "mean-field"]),
    default="indistinguishable",
    help="The kind of light.",
)
@click.option("--shots", type=int, default=1000, help="Events to write, after selection.")
@click.option("--collision-free", is_flag=True, help="Keep events with at most one photon a mode.")
@click.option("--unique", is_flag=True, help="Keep each distinct event once.")
@click.option("--n-fold", type=int, metavar="PHOTONS", help="Keep events with this many counts.")
@click.option(
    "-o",
    "--output",
    type=OUTPUT_FILE,
    help="A .csv, .json, .npy or .npz file.  [default: CSV on stdout]",
)
@click.option("--save-matrix", type=OUTPUT_FILE, help="Also save the matrix, as .npy or text.")
@seed_option
@device_options
def sample(
    source: str,
    shots: int,
    collision_free: bool,
    unique: bool,
    n_fold: int | None,
    output: Path | None,
    save_matrix: Path | None,
    seed: int | None,
    **options: Any,
) -> None:
    """Simulate a boson sampler, and write its events."""
    from ..io.writers import check_sample_path, write_csv

    check_outputs([output, save_matrix], input_files(options))
    if output:
        check_sample_path(output)
    seed, random = seeded(seed)
    light: Any
    light = device = build_device(options, random)
    if source == "distinguishable":
        refuse(options, ("visibility", "gram"), "contradicts --source distinguishable")
        light = device.with_visibility(0)
    elif source != "indistinguishable":
        refuse(options, NOISE_OPTIONS, f"does not apply to --source {source}")
        uniform = qbs.UniformSampler(device.photons, device.modes)
        light = (
            uniform if source == "uniform" else qbs.MeanFieldSampler(device.matrix, device.inputs)
        )
    samples = light.sample(
        shots, collision_free=collision_free, unique=unique, photons=n_fold, rng=random
    )
    if save_matrix:
        qbs.write_matrix(save_matrix, device.matrix)
    if output:
        qbs.write_samples(output, samples)
    else:
        write_csv(sys.stdout.buffer, samples)
    say(
        "; ".join(
            [
                f"{len(samples):,} events in {samples.modes} modes, seed {seed}",
                *map(str, samples.selections),
            ]
        )
    )
