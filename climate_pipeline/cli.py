"""The `climate-pipeline` command."""

import atexit
import os
import signal
import sys
from contextlib import suppress
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from climate_pipeline.commands.terminal import say
from climate_pipeline.errors import USER_ERRORS, PipelineError, is_full_disk, plain_message
from climate_pipeline.runtime.memory import collect_garbage_rarely

app = typer.Typer(
    help="Study climate talk on Reddit, X, Bluesky and YouTube.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)

Folder = Annotated[Path, Argument(metavar="DIR", help="The study's folder.")]
File = Annotated[Path, Argument(exists=True, dir_okay=False, help="A table or a dump.")]
Columns = Annotated[
    list[str] | None, Option(metavar="FIELD=NAME", help="Name a column, as in text=Inhalt.")
]
# The status with which Typer ends a command after Ctrl-C.
_INTERRUPTED = 130
_STOPPED = "Stopped before the end."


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
    first = "" if template else f"Put your files in {folder / 'raw'}, in their platform's folder. "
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
    file: File,
    task: Annotated[str, Option(help="topic, stance, claim, agreement or a question of --model.")],
    output: Annotated[Path, Option("--output", "-o", help="The CSV file to write.")],
    target: Annotated[
        str | None, Option(help="What stance is about, if not climate change.")
    ] = None,
    model: Annotated[
        Path | None, Option(help="A study's folder, or a model's folder in its output/models/.")
    ] = None,
    column: Columns = None,
    all_languages: Annotated[
        bool, Option("--all-languages", help="Also label posts that are not in English.")
    ] = False,
    device: Annotated[Device, Option(help="Where the model runs.")] = Device.auto,
    ray_address: Annotated[
        str, Option(metavar="HOST:PORT", help="Label on this Ray cluster.", show_default=False)
    ] = "",
) -> None:
    """Label one file. No study is needed."""
    from climate_pipeline.commands.score import Options, score_file
    from climate_pipeline.settings import Compute

    _clean_up_when_terminated()
    columns = _named_columns(column)
    languages = [] if all_languages else ["en"]
    compute = Compute(device=device.value)
    options = Options(task, target, model, columns, languages, compute, ray_address)
    score_file(file, output, options)


@app.command()
def inspect(file: File, column: Columns = None) -> None:
    """Show how a file would be read. No study or model is needed."""
    from climate_pipeline.commands.inspect import inspect_file

    _clean_up_when_terminated()
    inspect_file(file, _named_columns(column))


def _named_columns(pairs: list[str] | None) -> dict[str, str]:
    if not all("=" in pair for pair in pairs or ()):
        raise PipelineError("--column takes FIELD=NAME, as in --column text=Inhalt.")
    return dict(pair.split("=", 1) for pair in pairs or ())


def _clean_up_when_terminated() -> None:
    """By default these signals end Python at once, which would leave copies of posts behind."""
    for number in signal.Signals:
        # nohup has a command ignore SIGHUP, and that must stay so.
        if number.name in ("SIGTERM", "SIGHUP") and signal.getsignal(number) == signal.SIG_DFL:
            signal.signal(number, signal.default_int_handler)


def main() -> None:
    status = 1
    # Registered first, so that it comes after the libraries' own cleaning up.
    atexit.register(lambda: _leave(status))
    status = run_command()


def _leave(status: int) -> None:
    """Python would spend up to two seconds on freeing what the system frees anyway."""
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError, ValueError):
            stream.flush()
    os._exit(status)


def run_command() -> int:
    """Gives the exit status."""
    collect_garbage_rarely()
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")
    if not sys.stderr.isatty():
        os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
    try:
        app()
    except SystemExit as end:
        if end.code == _INTERRUPTED:
            say(_STOPPED)
        return int(end.code or 0)
    except Exception as error:
        # DuckDB wraps Ctrl-C in an error of its own.
        if isinstance(error.__cause__, KeyboardInterrupt):
            say(_STOPPED)
            return _INTERRUPTED
        if not (isinstance(error, USER_ERRORS) or is_full_disk(error)):
            raise
        say(f"Error: {plain_message(error)}", "red")
        return 1
    return 0
