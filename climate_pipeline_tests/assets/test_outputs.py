"""A run removes only files that it wrote."""

import os
import shutil
from itertools import count
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from climate_pipeline.assets.building import Builder
from climate_pipeline.assets.ledger import Ledger
from climate_pipeline.assets.stage import Step, stage
from climate_pipeline.errors import PipelineError
from climate_pipeline.settings import Settings
from climate_pipeline.study import Study


def build(study, texts, meanwhile=lambda step: None, **options):
    """Builds a stage that writes these texts to output/export/, each under its name."""

    @stage("findings", version=repr(texts), place="export", **options)
    def exports(step: Step) -> None:
        meanwhile(step)
        for name, text in texts.items():
            save(step.output / name, text)

    return Builder(Ledger(study, [exports]), Settings(), print, {}).bring_up_to_date(exports)


def save(file, text):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text)


def contents(folder):
    files = (file for file in folder.rglob("*") if file.is_file())
    return {file.relative_to(folder).as_posix(): file.read_text() for file in files}


def forget_the_lists_of_files(study):
    """Earlier releases kept none."""
    shutil.rmtree(study.output / ".ledger/written")


names = st.sampled_from(["a.csv", "b.parquet", "deep/c.svg", ".hidden"])
actions = st.one_of(st.dictionaries(names, st.sampled_from(["1", "2"])), names, st.none())


@given(st.lists(actions, max_size=6))
def test_no_sequence_of_builds_loses_what_the_user_saved(tmp_path_factory, actions):
    study, saved, serial = Study(tmp_path_factory.mktemp("study")), set(), count()
    export = study.output / "export"
    build(study, {"a.csv": "0"})
    for action in actions:
        if isinstance(action, str):
            saved.discard(contents(export).get(action))
            save(export / action, text := f"the user's {next(serial)}")
            saved.add(text)
        elif action is None:
            shutil.rmtree(study.output / ".ledger/written", ignore_errors=True)
        else:
            build(study, action)
            shown = {name: text for name, text in action.items() if name != ".hidden"}
            assert shown.items() <= contents(export).items()
        assert saved <= set(contents(study.output).values())


@pytest.mark.parametrize("is_from_an_earlier_release", [False, True])
def test_added_files_stay_in_place_and_our_old_ones_go(tmp_path, is_from_an_earlier_release):
    study = Study(tmp_path)
    export = study.output / "export"
    build(study, {"a.csv": "1", "old/b.csv": "1"})
    added = {"notes.xlsx": "mine", "from/2020.parquet": "mine too"}
    for (name, text), time in zip(added.items(), [2**31, 0], strict=True):
        save(export / name, text)
        os.utime(export / name, (time, time))
    if is_from_an_earlier_release:
        forget_the_lists_of_files(study)
    assert not build(study, {"a.csv": "1", "old/b.csv": "1"})["recomputed"]
    assert "kept" not in build(study, {"a.csv": "2"})
    assert contents(export) == added | {"a.csv": "2"} and not (export / "old").exists()


def test_an_edited_file_is_set_aside_and_named(tmp_path):
    study = Study(tmp_path)
    for text, place in {"first": "a.csv", "second": "a-2.csv"}.items():
        build(study, {"a.csv": "1"})
        save(study.output / "export/a.csv", text)
        assert build(study, {"a.csv": "1"})["kept"] == f"output/kept/export/{place}"
    assert contents(study.output / "kept/export") == {"a.csv": "first", "a-2.csv": "second"}


def test_a_sheet_that_a_stage_carries_over_stays_the_users(tmp_path):
    study = Study(tmp_path)
    build(study, {"sheet.csv": "blank"})
    save(study.output / "export/sheet.csv", "filled in")
    assert "kept" not in build(study, {"sheet.csv": "filled in"})
    build(study, {})
    assert contents(study.output / "kept") == {"export/sheet.csv": "filled in"}


def test_a_file_that_changes_while_it_is_read_leaves_no_trace(tmp_path):
    study, raw = Study(tmp_path), tmp_path / "raw/posts.csv"
    save(raw, "as it was")

    def files(study, settings) -> list[Path]:
        return [raw]

    with pytest.raises(PipelineError, match="raw/posts.csv changed while"):
        build(study, {"a.csv": "1"}, lambda step: save(raw, "edited"), files=files)
    assert not (study.output / "export").exists()
