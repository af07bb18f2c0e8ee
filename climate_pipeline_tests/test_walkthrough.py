"""Does what docs/walkthrough.md tells a reader to do, with the shipped models."""

import re
import shlex
import shutil
import tomllib
from pathlib import Path

import pandas as pd
import pytest
from typer.testing import CliRunner

from climate_pipeline.cli import app
from climate_pipeline.study import Study
from climate_pipeline_tests.studies import COMMENTS, SAMPLE, Workbench

PAGE = (Path(__file__).parents[1] / "docs/walkthrough.md").read_text("utf-8")


def fill_in_the_audit(comments):
    sheet = pd.read_csv("mystudy/output/audit/stance.csv", dtype=str)
    stances = comments.drop_duplicates("body").set_index("body")["stance"]
    sheet["stance"] = sheet["text"].map(stances).fillna("ambiguous")
    sheet.assign(topic="on_topic").to_csv("my_audit.csv", index=False)


@pytest.mark.slow
def test_the_walkthrough_ends_in_corrected_shares(real_shipped_models, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    comments = pd.read_csv(SAMPLE / COMMENTS, dtype=str)
    unlabelled = comments.drop(columns=["stance", "agreement"])
    unlabelled.assign(score=comments.index % 2).to_csv("comments.csv", index=False)
    for language, block in re.findall(r"```(sh|toml)\n(.*?)```", PAGE, re.DOTALL):
        if language == "toml":
            Workbench(Study(tmp_path / "mystudy")).set(**tomllib.loads(block))
            continue
        if "my_audit.csv" in block:
            fill_in_the_audit(comments)
        for program, *arguments in map(shlex.split, block.splitlines()):
            if program == "cp":
                shutil.copy(*arguments)
            else:
                assert CliRunner().invoke(app, arguments, catch_exceptions=False).exit_code == 0
    exports = tmp_path / "mystudy/output/export"
    tables = {name: pd.read_csv(exports / name) for name in re.findall(r"\| `(\w+\.csv)` \|", PAGE)}
    whole = tables["trends.csv"].query("by == 'all' and period == 'all'").groupby("task")["method"]
    assert whole.first()[["stance", "nuclear"]].tolist() == ["corrected", "model count"]
    assert "score" in set(tables["trends.csv"]["by"]) and len(tables["comparisons.csv"])
    assert {"score", "nuclear", "stance_audit"} <= set(tables["labelled_posts.csv"])
    assert "text" not in tables["shareable_labels.csv"]
