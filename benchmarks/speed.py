"""Times every stage and interface beside its baseline, on small and large real inputs."""

import importlib
from pathlib import Path
from typing import Annotated

import typer
from timing import HEADER, options

_PARTS = ["labelling", "features", "runs", "training"]


def main(
    parts: Annotated[
        list[str] | None, typer.Argument(help=f"Of {', '.join(_PARTS)} and release.")
    ] = None,
    rows: Annotated[int, typer.Option(help="Most rows of any input.")] = options.most_rows,
    cpu_time: Annotated[bool, typer.Option(help="Count CPU time, on a busy machine.")] = False,
    release: Annotated[Path | None, typer.Option(help="An earlier commit's checkout.")] = None,
) -> None:
    options.most_rows, options.counts_cpu_time, options.release = rows, cpu_time, release
    print(HEADER)
    for part in parts or _PARTS:
        importlib.import_module(part).main()


if __name__ == "__main__":
    typer.run(main)
