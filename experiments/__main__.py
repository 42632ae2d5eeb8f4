import importlib
import pkgutil
from pathlib import Path

import click

from .lab import Lab

NAMES = [
    module.name
    for module in pkgutil.iter_modules([str(Path(__file__).parent)])
    if module.name not in ("__main__", "lab")
]


@click.command(epilog=f"NAMES: {', '.join(NAMES)}.")
@click.argument("names", nargs=-1, type=click.Choice(NAMES), metavar="[NAMES]...")
@click.option("--quick", is_flag=True, help="Tiny sizes, to check that everything runs.")
@click.option(
    "--output", type=click.Path(path_type=Path), help="[default: results, or results/quick]"
)
@click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask scheduler.")
def main(names: tuple[str, ...], quick: bool, output: Path | None, scheduler: str | None) -> None:
    """Write a figure and a table for each experiment. A stopped run resumes where it was."""
    lab = Lab(output or Path("results/quick" if quick else "results"), quick, scheduler)
    for name in names or NAMES:
        click.echo(name, err=True)
        importlib.import_module(f"experiments.{name}").run(lab)


main()
