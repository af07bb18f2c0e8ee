import random
import re
import shutil

import numpy as np
import pandas as pd
import pytest

from climate_pipeline.definitions import study_stages
from climate_pipeline.settings import Settings
from climate_pipeline_tests.studies import COMMENTS, TWEETS, Workbench

TRAINED = {stage.name for stage in study_stages(Settings()) if stage.pool}
DECIMAL = re.compile(r"\d+\.\d*(?:e-\d+)?|\de-\d+")
SCORES = {"held_out_predictions", "evaluation", "confusion", "coverage"}


def test_a_copied_study_recomputes_nothing(trained):
    assert trained.run() == {}


def test_new_posts_retrain_nothing_and_only_new_texts_are_computed(trained):
    known = trained.raw(TWEETS)["text"][0]
    trained.write("tweets/new.csv", {"text": ["Something new about methane", known]})
    rebuilt = trained.run_models()
    assert not set(rebuilt) & (
        TRAINED | SCORES | {"token_embeddings", "reply_graph", "reddit_files"}
    )
    for name in ("named_entities", "snippet_sentiment", "sentence_embeddings"):
        assert rebuilt[name]["new texts"] == 1
    # One pass of the shipped model answers both of these, whichever comes first.
    shared = [f"{name}_predictions" for name in ("topic", "claim")]
    assert sum(rebuilt[name]["new texts"] for name in shared) == 1


def test_a_setting_rebuilds_exactly_what_depends_on_it(trained):
    trained.set(gat={"dropout": 0.1})
    assert set(trained.run_models()) == {"climatesent_gat", "agreement_predictions"} | SCORES


def test_curation_rebuilds_exactly_what_depends_on_it(trained):
    (trained.study.root / "entities.csv").write_text("entity,action\nemissions,drop\n")
    mentions = {"snippet_sentiment", "pair_sentiment", "post_entities"}
    entities = {"entity_curation", "climate_entities"} | mentions
    gat = {"pair_entities", "reply_graph", "climatesent_gat", "agreement_predictions"}
    assert set(trained.run_models()) == entities | gat | SCORES
    assert "emissions" not in set(trained.table("snippet_sentiment")["entity"])


def test_new_and_corrected_labels_retrain_and_keep_the_test_rows(trained):
    before = set(trained.table("stance_examples").query("split == 'test'")["uid"])
    tweets = trained.raw(TWEETS)
    tweets.loc[:9, "stance"] = "deny"
    trained.write(TWEETS, tweets)
    trained.write(
        "tweets/new.csv", {"text": [f"Hoax {'x' * n}" for n in range(20)], "stance": "deny"}
    )
    rebuilt = set(trained.run_models())
    assert {"sims", "stance_encoder"} <= rebuilt and not {
        "climatesent_gat",
        "agreement_encoder",
    } & rebuilt
    assert before < set(trained.table("stance_examples").query("split == 'test'")["uid"])


def test_a_removed_file_leaves_every_output(trained):
    posts = trained.table("posts")
    gone = set(posts.loc[posts["platform"] == "reddit", "uid"])
    (trained.study.raw / COMMENTS).unlink()
    trained.run()
    tables = [pd.read_parquet(file) for file in trained.study.output.rglob("*.parquet")]
    uids = {
        part
        for table in tables
        if "uid" in table
        for uid in table["uid"].dropna()
        for part in uid.split("-")
    }
    assert uids and not uids & gone
    assert not list((trained.study.output / "models/climatesent_gat").iterdir())


def test_a_damaged_output_is_rebuilt_and_the_users_files_change_nothing(trained):
    output = trained.study.output
    folders = [folder for folder in output.rglob("[!.]*") if folder.is_dir()]
    notes = [folder / "notes.xlsx" for folder in folders if ".ledger" not in folder.parts]
    for note in notes:
        note.write_text("mine")
    for name in ("emotion_labels", "posts", "findings/trends"):
        (output / f"{name}.parquet").write_text("damaged")
    (output / "export/trends.csv").unlink()
    assert set(trained.run()) == {"emotion_labels", "posts", "trends", "exports"}
    assert {note.read_text() for note in notes} == {"mine"}


def add_posts(bench, draw):
    texts = [f"{text} Really." for text in draw.sample(list(bench.raw(TWEETS)["text"]), 3)]
    bench.write(f"tweets/more{draw.randrange(2)}.csv", {"text": texts})


def remove_posts(bench, draw):
    name = draw.choice([TWEETS, COMMENTS])
    bench.write(name, bench.raw(name).sample(frac=0.9, random_state=draw.randrange(99)))


def remove_file(bench, draw):
    for file in sorted(bench.study.raw.glob("tweets/more*"))[:1]:
        file.unlink()


def correct_labels(bench, draw):
    rows = bench.raw(COMMENTS)
    rows.loc[draw.sample(range(len(rows)), 5), ["stance", "agreement"]] = ["deny", "agree"]
    bench.write(COMMENTS, rows)


def curate(bench, draw):
    entity = draw.choice(["warming", "science", "carbon"])
    (bench.study.root / "entities.csv").write_text(f"entity,action\n{entity},add\n")


def change_setting(bench, draw):
    bench.set(
        **draw.choice([{"seed": 7}, {"sentiment": {"window": 12}}, {"query_hashtags": ["COP28"]}])
    )


def assert_close(found, expected):
    assert len(found) == len(expected)
    for name in expected:
        if name in ("probabilities", "embedding") or expected[name].dtype == float:
            values = (np.hstack([0, *table[name]]).astype(float) for table in (found, expected))
            np.testing.assert_allclose(*values, atol=2e-3, err_msg=name)
        elif name == "conditions":
            # These hold probabilities too, inside lists.
            texts = [str(list(table[name])) for table in (found, expected)]
            assert DECIMAL.sub("", texts[0]) == DECIMAL.sub("", texts[1])
            np.testing.assert_allclose(
                *(np.array(DECIMAL.findall(t), float) for t in texts), atol=2e-3
            )
        else:
            assert list(found[name].map(str)) == list(expected[name].map(str)), name


@pytest.mark.slow
def test_any_changes_end_where_a_build_from_scratch_does(tiny, tmp_path):
    bench = Workbench.create(tmp_path / "incremental", tiny)
    bench.set(compute={"precision": "fp32"})
    bench.run_models()
    draw = random.Random(1)
    changes = draw.sample(
        [add_posts, add_posts, remove_posts, remove_file, correct_labels, curate, change_setting], 6
    )
    for start in range(0, len(changes), 2):
        for change in changes[start : start + 2]:
            change(bench, draw)
        bench.run_models()
    bench.run()
    scratch = bench.copy_to(tmp_path / "scratch")
    shutil.rmtree(scratch.study.output)
    shutil.rmtree(scratch.study.cache)
    stages = study_stages(scratch.study.settings())
    assert len(scratch.run()) == len(stages)
    for stage in stages:
        if stage.schema:
            assert_close(*(pd.read_parquet(stage.path(each.study)) for each in (bench, scratch)))
