from pathlib import Path
from typing import Any

import click

import qbs

from .options import (
    INPUT_FILE,
    OUTPUT_FILE,
    input_files,
    json_option,
    matrix_inputs,
    matrix_options,
    modes_option,
    read_events,
    read_matrix,
    reading_options,
    refuse,
    seed_option,
    together,
)
from .terminal import Verb, check_outputs, print_table, say

VERDICTS = (
    "indistinguishable",
    "partially-distinguishable",
    "interference",
    "uniform",
    "distinguishable",
    "mean-field",
    "inconclusive",
)

_shared_options = together(
    click.argument("events", type=INPUT_FILE),
    matrix_options,
    click.option(
        "--alpha", type=float, default=0.01, help="Highest chance of ruling out the true source."
    ),
    click.option("--photons", type=int, help="Use only the events with this many photons."),
    click.option("--trusted", type=INPUT_FILE, help="Events from a good source, to compare with."),
    click.option("--model", type=INPUT_FILE, help="Also ask this model from qbs train."),
    click.option(
        "--require",
        type=click.Choice(VERDICTS),
        metavar="VERDICT",
        help=(
            "Exit with 1 unless this is the verdict. Each of the first three also meets those "
            "after it."
        ),
    ),
    click.option("--details", is_flag=True, help="List every test, and those skipped."),
    json_option,
    seed_option,
    modes_option,
    reading_options,
)


@click.command(cls=Verb, epilog=f"Verdicts: {', '.join(VERDICTS)}.")
@_shared_options
@click.option("--html", "page", type=OUTPUT_FILE, help="Also save a report.")
def certify(**options: Any) -> None:
    """Say whether the photons behind a file of EVENTS interfere."""
    _certify(**options)


@click.command(cls=Verb)
@_shared_options
@click.option(
    "-o", "--output", "page", type=OUTPUT_FILE, default="report.html", help="The page to write."
)
def report(**options: Any) -> None:
    """Certify a file of EVENTS, and save the evidence as an HTML page."""
    _certify(**options)


def _certify(events: Path, page: Path | None, as_json: bool, details: bool, **options: Any) -> None:
    check_outputs([page], [events, *input_files(options)])
    device, modes = None, options["modes"]
    if (matrix := read_matrix(options)) is None:
        refuse(options, ("inputs",), "needs --matrix")
    else:
        device = qbs.BosonSampler(matrix, matrix_inputs(matrix, options))
        modes = modes or device.modes
    model = options["model"] and qbs.Classifier.load(options["model"])
    reading = read_events(events, options, modes)
    samples = reading.samples
    if options["photons"] is not None:
        samples = samples.n_fold(options["photons"])
    for assumption in reading.assumptions:
        say(f"Assumed for {events}: {assumption}.")
    trusted = options["trusted"] and read_events(options["trusted"], options, samples.modes).samples
    label = model and model.predict(samples)
    certificate = qbs.certify(
        samples,
        device=device,
        trusted=trusted,
        alpha=options["alpha"],
        supporting=bool(details or as_json or page or trusted),
        rng=options["seed"],
    )
    if page:
        qbs.write_report(
            page, certificate, samples, device=device, title=click.format_filename(events.name)
        )
        say(f"Wrote {page}")
    if as_json:
        click.echo(certificate.to_json())
    else:
        _print(
            certificate,
            certificate.evidence if details or trusted else certificate.deciding,
            details,
        )
    if label:
        click.echo(
            f"The two-class model, which has no say in the verdict, answers: {label}", err=as_json
        )
    if options["require"] and not certificate.meets(options["require"]):
        raise SystemExit(1)


def _print(
    certificate: "qbs.Certificate", tests: "tuple[qbs.Evidence, ...]", details: bool
) -> None:
    click.echo(f"{certificate}\n")
    if tests:
        rows = [
            [test.name, test.against, f"{test.statistic:.4g}", test.shown_p_value] for test in tests
        ]
        print_table([["Test", "Against", "Statistic", "p"], *rows])
        click.echo()
    for name, reason in certificate.skipped if details else ():
        click.echo(f"Skipped {name}: {reason}")
    summary = [
        f"{certificate.events:,} events in {certificate.modes} modes",
        *map(str, certificate.selections),
    ]
    click.echo(
        f"{'; '.join(summary)}; seed {certificate.seed}."
        + " --details runs more tests." * (not details)
    )
