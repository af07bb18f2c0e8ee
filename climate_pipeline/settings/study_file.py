"""Reads study.toml in either of its formats, and writes a new one."""

import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import tomlkit
from pydantic import ValidationError

from climate_pipeline.errors import PipelineError
from climate_pipeline.settings import Settings
from climate_pipeline.settings.section import Section

_FORMAT = 2
_FORMAT_1_DEFAULTS = Path(__file__).with_name("format_1.toml")
_HEADING = f"""\
# A setting that is not in this file has its default. docs/settings.md lists them all.
format = {_FORMAT}
"""
# What a researcher decides. The rest is left out, so that a better default reaches the study.
_WRITTEN = (
    "target", "languages", "query_hashtags", "corpora", "questions", "files",
    "filters.subreddits", "filters.keywords", "filters.since", "filters.until",
    "findings.columns", "audit.posts", "audit.pairs", "report.example_posts",
)  # fmt: skip


def read_settings(path: Path) -> Settings:
    try:
        values = tomllib.loads(path.read_text("utf-8-sig"))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise PipelineError(f"{path} is not valid TOML: {error}") from error
    version = values.pop("format", _FORMAT)
    if version not in (1, _FORMAT):
        raise PipelineError(
            f"{path} has the format {version!r}: it needs a newer climate-pipeline."
        )
    if version == 1:
        # Format 1 spelled out every default. Only what differs from those was the user's choice.
        values = _differences(values, tomllib.loads(_FORMAT_1_DEFAULTS.read_text("utf-8")))
    try:
        return Settings.model_validate(values)
    except ValidationError as error:
        problem = error.errors()[0]
        place = ".".join(str(key) for key in problem["loc"] if isinstance(key, str))
        message = problem["msg"].removeprefix("Value error, ")
        given = "" if problem["type"] == "value_error" else f", not {problem['input']!r}"
        raise PipelineError(f"{path}: {place and f'{place}: '}{message}{given}") from error


def new_study_file(settings: Settings) -> str:
    """The settings that researchers change, and any that were set, each with its description."""
    return _HEADING + "".join(_lines(settings, ""))


def _differences(values: dict[str, Any], defaults: dict[str, Any]) -> dict[str, Any]:
    changed = {}
    for key, value in values.items():
        default = defaults.get(key)
        if isinstance(value, dict) and isinstance(default, dict):
            if inside := _differences(value, default):
                changed[key] = inside
        elif value != default:
            changed[key] = value
    return changed


def _lines(section: Section, prefix: str) -> Iterator[str]:
    values = section.model_dump(exclude_unset=True)
    # TOML wants a table's own values before the tables inside it.
    tables = []
    for name, field in type(section).model_fields.items():
        value, place = getattr(section, name), prefix + name
        if isinstance(value, Section):
            if inside := "".join(_lines(value, f"{place}.")):
                tables.append(f"\n# {value.__doc__}\n[{place}]\n{inside}")
        elif name in values or place in _WRITTEN:
            example = field.examples[0] if field.examples else ""
            if isinstance(value, dict):
                text = _as_table(place, values[name]) if name in values else _commented(example)
                tables.append(f"\n# {field.description}\n{text}")
            else:
                unset = _commented(f"{name} = {example}")
                text = unset if value is None else tomlkit.dumps({name: value})
                yield f"\n# {field.description}\n{text}"
    yield from tables


def _as_table(place: str, values: dict[str, Any]) -> str:
    for key in reversed(place.split(".")):
        values = {key: values}
    return tomlkit.dumps(values)


def _commented(text: str) -> str:
    return "".join(f"# {line}\n" for line in text.splitlines())
