"""Writes settings.md and tables.md from the descriptions in the code: `make docs`."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import Path
from typing import Any, get_args

import pyarrow as pa
import tomlkit
from pydantic.fields import FieldInfo

from climate_pipeline.assets.stage import Stage
from climate_pipeline.definitions import study_stages
from climate_pipeline.settings import Settings
from climate_pipeline.settings.section import Section
from climate_pipeline.study import Study

_GENERATED = "<!-- Written by `make docs`. Change the descriptions in the code, not this page. -->"
_SETTINGS = """# Settings

These are all the settings of [`study.toml`](study.md#settings). A new study's file holds only the
usual ones. To change another, add it under its heading:

```toml
[gat]
epochs = 100
```
"""
_TABLES = """# Tables

These are all the outputs of a study, with paths inside its `output/` folder. A study builds only
those that its settings switch on. Join tables on `uid`; `id` is the id from your file. A question
of your own gets the same tables as `stance`, under its own name.
"""
_KINDS = {
    "text": pa.types.is_string,
    "whole number": pa.types.is_integer,
    "number": pa.types.is_floating,
    "true or false": pa.types.is_boolean,
    "time": pa.types.is_temporal,
    "list": pa.types.is_nested,
}


def pages() -> dict[Path, str]:
    # With public corpora and the experiments, a study has every table.
    everything = {"corpora": ["debagreement", "waterloo"], "experiments": {"enabled": True}}
    parts = {
        "settings.md": [_SETTINGS, *_settings()],
        "tables.md": [_TABLES, *_outputs(study_stages(Settings.model_validate(everything)))],
    }
    return {Path(__file__).with_name(name): "\n".join([_GENERATED, *parts[name]]) for name in parts}


def _settings() -> Iterator[str]:
    own: dict[str, FieldInfo] = {}
    headings: dict[type[Section], list[str]] = {}
    introductions = {}
    for name, field in Settings.model_fields.items():
        if isinstance(field.default, Section):
            headings.setdefault(type(field.default), []).append(f"`[{name}]`")
        elif isinstance(field.default, dict):
            _, section = get_args(field.annotation)
            headings[section] = [f"`[{name}.NAME]`"]
            examples = (f"```toml\n{example}\n```" for example in field.examples or ())
            introductions[section] = "\n\n".join([str(field.description), *examples])
        else:
            own[name] = field
    yield "## At the top of the file\n"
    yield _settings_table(own)
    for section, names in headings.items():
        yield f"## {', '.join(names)}\n\n{introductions.get(section, section.__doc__)}\n"
        yield _settings_table(section.model_fields)


def _settings_table(fields: dict[str, FieldInfo]) -> str:
    rows = ((f"`{name}`", _as_toml(f.default), f.description or "") for name, f in fields.items())
    return _table(("Setting", "Default", "Meaning"), rows)


def _as_toml(value: Any) -> str:
    if value is None:
        return "none"
    return "`{}`" if value == {} else f"`{tomlkit.item(value).as_string()}`"


def _outputs(stages: list[Stage]) -> Iterator[str]:
    study = Study(Path())

    def place(stage: Stage) -> str:
        return f"`{stage.path(study).relative_to(study.output).as_posix()}`"

    tables = sorted((stage for stage in stages if stage.schema), key=_reading_order)
    for group, members in groupby(tables, key=lambda stage: stage.group):
        yield f"## {group.replace('_', ' ').capitalize()}\n"
        for stage in members:
            yield f"### {place(stage)}\n\n{stage.description}\n"
            yield _table(("Column", "Type", "Meaning"), map(_column, stage.schema))
    others = ((place(stage), stage.description) for stage in stages if not stage.schema)
    yield "## Other files and folders\n"
    yield _table(("Path", "Holds"), sorted(others))


def _reading_order(stage: Stage) -> tuple[int, str, str]:
    first = ["corpus", "results", "findings", "features", stage.group]
    return first.index(stage.group), stage.group, stage.name


def _column(field: pa.Field) -> tuple[str, str, str]:
    kind = next((name for name, fits in _KINDS.items() if fits(field.type)), str(field.type))
    return f"`{field.name}`", kind, field.metadata[b"description"].decode()


def _table(header: tuple[str, ...], rows: Iterable[tuple[str, ...]]) -> str:
    def line(cells: Iterable[str]) -> str:
        escaped = (" ".join(cell.split()).replace("|", "\\|") for cell in cells)
        return f"| {' | '.join(escaped)} |\n"

    return line(header) + "|---" * len(header) + "|\n" + "".join(map(line, rows))


if __name__ == "__main__":
    for page, text in pages().items():
        page.write_text(text, "utf-8")
