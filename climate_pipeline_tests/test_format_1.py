"""What users stored with the first release still opens, and gives what it gave then."""

import json
import shutil
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq
import pytest

from climate_pipeline import score
from climate_pipeline.study import Study
from climate_pipeline_tests.studies import Workbench

STORED = Path(__file__).parent / "format_1"
EXPECTED = json.loads((STORED / "expected.json").read_text())


@pytest.fixture
def stored(tmp_path):
    root = shutil.copytree(STORED / "study", tmp_path / "study")
    for file in [root / "study.toml", *root.rglob("model.json")]:
        file.write_text(file.read_text().replace("{FOLDER}", STORED.as_posix()))
    return Workbench(Study(root))


@pytest.mark.parametrize("model", EXPECTED["probabilities"])
def test_a_stored_model_gives_the_same_probabilities(stored, model):
    is_stance = model in ("sims", "stance_encoder")
    rows, task = (EXPECTED["texts"], "stance") if is_stance else (EXPECTED["pairs"], "agreement")
    found = score(rows, task, model=stored.study.output / "models" / model).filter(regex="^p_")
    # bf16, where the machine has it, moves the second decimal.
    np.testing.assert_allclose(found, EXPECTED["probabilities"][model], atol=0.03)


def test_a_stored_study_keeps_its_pseudonyms_splits_columns_and_audit(stored):
    stored.run()
    posts, splits = stored.table("posts"), stored.table("splits")
    authors = dict(zip(posts["uid"], posts["author"].fillna(""), strict=True))
    assert authors.items() <= EXPECTED["authors"].items()
    assert len(authors) > 0.98 * len(EXPECTED["authors"])
    sides = {f"{row.task} {row.uid}": row.split for row in splits.itertuples()}
    assert sides.items() <= EXPECTED["splits"].items()
    for name, columns in EXPECTED["columns"].items():
        assert set(columns) <= set(pq.read_schema(stored.study.output / name).names), name
    entities = set(stored.table("climate_entities")["entity"])
    assert "heat pumps" in entities and "coal" not in entities
    trends = stored.table("findings/trends").query("task == 'stance' and by == 'all'")
    assert len(stored.table("audit_labels").query("task == 'stance'")) == EXPECTED["audit_labels"]
    assert "corrected" in set(trends["method"])
