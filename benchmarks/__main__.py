import click

from . import accuracy, commands, data, optics, quantum
from .harness import report

GROUPS = {
    "sampling": optics.SAMPLING,
    "permanents": optics.PERMANENTS,
    "distributions": optics.DISTRIBUTIONS,
    "data": data.CASES,
    "circuits": quantum.CASES,
    "commands": commands.CASES,
    "scaling": data.SCALING,
    "large": quantum.LARGE + data.LARGE,
}
HEADER = "| Work | qbs | MB | Fastest peer | Time | MB | Ratio | Target |\n" + "|---" * 8 + "|"


@click.command()
@click.argument("groups", nargs=-1, type=click.Choice([*GROUPS, "accuracy"]))
@click.option("--match", default="", help="Only the cases whose name holds this text.")
def main(groups: tuple[str, ...], match: str) -> None:
    """Print qbs beside its fastest peer. The default is every group but "large"."""
    for group in groups or [*(name for name in GROUPS if name != "large"), "accuracy"]:
        click.echo(f"\n## {group.capitalize()}\n")
        if group == "accuracy":
            click.echo(accuracy.report())
            continue
        click.echo(HEADER)
        for case in GROUPS[group]:
            if match in case.name:
                click.echo(report(case))


if __name__ == "__main__":
    main()
