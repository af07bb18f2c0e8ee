"""The `climate-pipeline` command."""

import gc
import os
import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from climate_pipeline.commands.terminal import say
from climate_pipeline.errors import USER_ERRORS, PipelineError

app = typer.Typer(
    help="Study climate talk on Reddit and X.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)

Folder = Annotated[Path, Argument(metavar="DIR", help="The study's folder.")]


class Device(StrEnum):
    auto = "auto"
    cpu = "cpu"
    cuda = "cuda"
    mps = "mps"


@app.command()
def init(
    folder: Folder,
    template: Annotated[
        str | None,
        Option(help="sample (made-up posts), papers (public corpora) or shipped (our recipe)."),
    ] = None,
) -> None:
    """Create a study."""
    from climate_pipeline.study import create_study

    create_study(folder, template)
    first = "" if template else f"Put your files in {folder / 'raw'}, under reddit/ or tweets/. "
    say(f"Created a study in {folder}. {first}Next: climate-pipeline run {folder}")


@app.command()
def run(
    folder: Folder = Path(),
    job: Annotated[
        str,
        Option(help="everything, routine, reddit, tweets, encoders, score_only or experiments."),
    ] = "everything",
) -> None:
    """Build what is out of date, and show the headline figures."""
    from climate_pipeline.commands.run import run_study
    from climate_pipeline.study import Study

    run_study(Study(folder.resolve()), job)


@app.command()
def ui(
    folder: Folder = Path(),
    port: Annotated[int, Option(min=1, max=65535, help="On this machine only.")] = 3000,
    browser: Annotated[bool, Option(help="Open the page.")] = True,
) -> None:
    """Open the Dagster UI, which also runs the schedule and the sensor."""
    from climate_pipeline.commands.ui import serve
    from climate_pipeline.study import Study

    serve(Study(folder.resolve()), port, browser)


@app.command()
def score(
    file: Annotated[Path, Argument(exists=True, dir_okay=False, help="A table or a dump.")],
    task: Annotated[str, Option(help="topic, stance, claim, agreement or a question of --model.")],
    output: Annotated[Path, Option("--output", "-o", help="The CSV file to write.")],
    target: Annotated[
        str | None, Option(help="What stance is about, if not climate change.")
    ] = None,
    model: Annotated[Path | None, Option(help="A folder in a study's output/models/.")] = None,
    column: Annotated[
        list[str] | None, Option(metavar="FIELD=NAME", help="Name a column, as in text=Inhalt.")
    ] = None,
    all_languages: Annotated[
        bool, Option("--all-languages", help="Also label posts marked as not English.")
    ] = False,
    device: Annotated[Device, Option(help="Where the model runs.")] = Device.auto,
    ray_address: Annotated[
        str, Option(metavar="HOST:PORT", help="Label on this Ray cluster.", show_default=False)
    ] = "",
) -> None:
    """Label one file. No study is needed."""
    # Importing torch makes so many objects that collecting garbage among them takes a second.
    gc.set_threshold(100_000)
    from climate_pipeline.commands.score import Options, score_file
    from climate_pipeline.settings import Compute

    if not all("=" in pair for pair in column or ()):
        raise PipelineError("--column takes FIELD=NAME, as in --column text=Inhalt.")
    columns = dict(pair.split("=", 1) for pair in column or ())
    languages = [] if all_languages else ["en"]
    compute = Compute(device=device.value)
    options = Options(task, target, model, columns, languages, compute, ray_address)
    score_file(file, output, options)


def main() -> None:
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")
    if not sys.stderr.isatty():
        os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
    try:
        app()
    except USER_ERRORS as error:
        say(f"Error: {error}", "red")
        sys.exit(1)
    finally:
        # Python would spend half a second on freeing what the system frees anyway.
        gc.freeze()
