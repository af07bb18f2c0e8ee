import json
import subprocess
import sys

import dagster as dg
import pandas as pd
import pytest

from climate_pipeline.assets import checks, examples
from climate_pipeline.definitions import study_graph
from climate_pipeline.questions import BUILT_IN
from climate_pipeline.runtime.files import file_digest
from climate_pipeline_tests.studies import COMMENTS, TWEETS, failures, metadata


def failed_checks(result):
    return {
        (check.asset_key.to_user_string(), check.check_name): check.metadata["problems"].value
        for check in result.get_asset_check_evaluations()
        if not check.passed
    }


def test_the_definitions_load_without_the_heavy_libraries(tmp_path):
    heavy = "{'torch', 'spacy', 'transformers', 'sklearn', 'matplotlib', 'statsmodels', 'ray'}"
    program = (
        "import sys, dagster; from climate_pipeline.definitions import definitions;"
        f"dagster.Definitions.validate_loadable(definitions()); print({heavy} & set(sys.modules))"
    )
    assert (
        subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path, text=True)
        == "set()\n"
    )
    assert (tmp_path / "data/raw" / TWEETS).exists()


def test_every_asset_is_described_and_every_training_is_pooled(trained_original):
    assets = {asset.key.to_user_string(): asset for asset in trained_original.definitions().assets}
    for asset in assets.values():
        (spec,) = asset.specs
        assert spec.description and spec.code_version and spec.group_name != "default"
    trainings = {
        name for name, asset in assets.items() if "training" in asset.required_resource_keys
    }
    asked = trained_original.study.settings().asked
    assert trainings == {"climatesent_gat", "sims", *(f"{name}_encoder" for name in asked)}
    assert {assets[name].op.pool for name in trainings} == {"gpu"}


def test_every_model_is_scored_and_every_post_labelled(trained_original):
    evaluation = trained_original.table("evaluation")
    scored = evaluation.groupby("task")["model"].agg(set)
    for task, papers in {"stance": "sims", "agreement": "climatesent_gat"}.items():
        assert scored[task] >= {"majority", "tfidf", "shipped", papers, f"{task}_encoder"}
    assert set(evaluation["provenance"]) == {"model-written and model-labelled"}
    posts = trained_original.table("posts").merge(
        trained_original.table("stance_predictions"), on="uid"
    )
    assert len(posts) == len(trained_original.table("posts"))
    assert (posts["stance"].isna() == posts["language"].isin(["de", "es", "fr"])).all()
    pairs = trained_original.table("agreement_predictions")
    assert list(pairs["uid"]) == list(trained_original.table("replies")["uid"])
    assert set(pairs["agreement"]) == set(BUILT_IN["agreement"].labels)
    # The shipped model's stand-in only guesses.
    assert set(pairs["model"]) == {"agreement_regression"}


def test_an_evaluation_traces_back_to_files_settings_and_revisions(trained, tiny):
    facts = metadata(trained.execute(assets=["evaluation"]))["evaluation"]
    trace = json.loads((trained.study.output / "provenance/evaluation.json").read_text())
    assert trace == facts["provenance"]
    assert trace["files"][f"raw/{TWEETS}"] == file_digest(trained.study.raw / TWEETS)
    assert trace["settings"]["sims"]["width"] == 8
    assert any(model.startswith(f"{tiny['nli']}@") for model in trace["models"])
    assert 0 < facts["stance F1, sims, study (model-written and model-labelled)"] < 1


def test_previews_show_no_user_names(trained):
    trained.write("tweets/a.csv", {"text": ["@alice and u/bob ![x](http://a.example/x.png)"]})
    (trained.study.raw / COMMENTS).unlink()
    posts = metadata(trained.execute(assets=["posts"]))["posts"]
    assert (
        posts["preview"].records[0].data["text"] == "@user and @user ![x](http://a.example/x.png)"
    )


def test_a_leak_fails_its_check_and_blocks_training(trained, monkeypatch):
    def by_row(rows, seed, languages):
        splits = assign_splits(rows, seed, languages)
        return splits.assign(split=[("train", "test")[n % 2] for n in range(len(splits))])

    assign_splits = examples.assign_splits
    monkeypatch.setattr(examples, "assign_splits", by_row)
    trained.set(seed=1)
    result = trained.execute()
    assert not result.success
    assert "on two sides" in failed_checks(result)["splits", "no_leakage"]
    assert not {"stance_encoder", "sims", "climatesent_gat"} & set(metadata(result))
    (failure,) = failures(trained.execute(assets=["stance_encoder"], exactly=True))
    assert "together with splits" in failure


@pytest.mark.parametrize(
    ("rate", "problem"), [(1e30, "not finite"), (1e-12, "predicts one class only")]
)
def test_an_unsound_model_fails_its_check_and_replaces_nothing(trained, rate, problem):
    weights = trained.study.output / "models/sims/study/model.safetensors"
    good = file_digest(weights)
    trained.set(sims={"learning_rate": rate, "width": 2, "epochs": 1})
    assert problem in failed_checks(trained.execute())["sims", "sound"]
    assert file_digest(weights) == good
    assert "sims" not in set(trained.table("evaluation")["model"])


@pytest.mark.parametrize(
    ("judge", "table", "spoil", "problem"),
    [
        (checks.schema, "posts", lambda rows: rows.assign(time="today"), "time is missing or not"),
        (checks.unique_ids, "posts", lambda rows: pd.concat([rows, rows[:2]]), "2 rows"),
        (checks.few_rejected, "row_counts", lambda rows: rows.assign(rejected=50), "was rejected"),
        (checks.class_balance, "labels", lambda rows: rows.query("label != 'deny'"), "'deny'"),
        (
            checks.above_baseline,
            "evaluation",
            lambda rows: rows.assign(value=(rows["model"] == "tfidf") * 1.0),
            "beats the baseline",
        ),
    ],
)
def test_checks_pass_on_good_tables_and_fail_on_bad(
    trained_original, tmp_path, judge, table, spoil, problem
):
    graph = study_graph(trained_original.study)
    stage = graph.stages[table]
    good = trained_original.table(table)
    if judge is checks.above_baseline:
        good["value"] = (~good["model"].isin(["majority", "tfidf"])).astype(float)
    good.to_parquet(tmp_path / "good", schema=stage.schema)
    assert judge(tmp_path / "good", stage, graph.settings) == []
    spoil(good).to_parquet(tmp_path / "bad")
    assert problem in "; ".join(judge(tmp_path / "bad", stage, graph.settings))


def test_a_study_without_labels_or_replies_gets_empty_typed_tables(trained):
    (trained.study.raw / COMMENTS).unlink()
    trained.write(TWEETS, trained.raw(TWEETS)[["text"]][:5])
    result, graph = trained.execute(), study_graph(trained.study)
    facts = metadata(result)
    assert result.success and facts["sims"]["notes"] == "Empty: there are no labels."
    assert "too few labels" in facts["stance_predictions"]["notes"]
    assert list(trained.table("stance_predictions")["model"]) == ["shipped"] * 5
    for name in ("evaluation", "agreement_predictions", "splits"):
        stage = graph.stages[name]
        assert trained.table(name).empty
        assert not checks.schema(stage.path(trained.study), stage, graph.settings)
    judged = {check.check_name for check in result.get_asset_check_evaluations()}
    assert judged == {"schema", "unique_ids", "few_rejected"}


def test_previews_show_each_question_and_folders_list_their_files(trained):
    facts = metadata(trained.execute())
    shown = {row.data["task"] for row in facts["trends"]["preview"].records}
    assert shown == set(trained.table("findings/trends")["task"]) >= {"stance", "agreement"}
    assert "trends.csv" in {row.data["file"] for row in facts["exports"]["files"].records}


@pytest.mark.parametrize(("task", "model"), [("stance", "sims"), ("agreement", "climatesent_gat")])
def test_a_papers_model_labels_the_study_when_it_is_chosen(trained, monkeypatch, task, model):
    monkeypatch.setattr(
        "climate_pipeline.assets.predictions.choose_model",
        lambda rows, question, seed: (model if question.name == task else "shipped", "forced"),
    )
    (trained.study.output / f"{task}_predictions.parquet").unlink()
    # Claims are asked only of the posts that deny.
    assert set(trained.run_models()) - {"claim_predictions"} == {f"{task}_predictions"}
    held_out = trained.table("held_out_predictions").query("model == @model")
    rows = held_out.merge(trained.table(f"{task}_predictions"), on=["uid", "model"])
    assert len(rows) == len(held_out) > 0
    assert list(rows[f"p_{BUILT_IN[task].labels[0]}"]) == pytest.approx(
        list(rows["probabilities"].str[0]), abs=0.03
    )


def test_query_hashtags_reach_no_model(trained):
    text = "Some thoughts on the weather"
    trained.write(
        "tweets/new.csv", {"id": ["plain", "tagged"], "text": [text, f"{text} #ClimateHoax"]}
    )
    trained.set(query_hashtags=["#climatehoax"])
    trained.run("score_only")
    found = trained.table("stance_predictions").set_index("id")["p_deny"]
    assert found["plain"] == found["tagged"]


def test_a_bad_file_names_itself_and_leaves_the_outputs(trained):
    before = trained.table("posts")
    (trained.study.raw / "tweets/cut.csv.gz").write_bytes(b"\x1f\x8b\x08")
    (failure,) = failures(trained.execute())
    assert "raw/tweets/cut.csv.gz is cut short" in failure
    pd.testing.assert_frame_equal(trained.table("posts"), before)


def test_jobs_take_in_one_platform_or_skip_training(trained):
    trained.write("tweets/new.csv", {"text": ["A new tweet"], "stance": ["deny"]})
    trained.write("reddit/new.csv", {"text": ["A new comment"]})
    trained.run("reddit")
    assert set(trained.table("posts")["text"]) & {"A new tweet", "A new comment"} == {
        "A new comment"
    }
    rebuilt = set(trained.run("score_only"))
    assert "stance_predictions" in rebuilt and not rebuilt & {
        "sims",
        "stance_encoder",
        "token_embeddings",
    }
    selected = trained.definitions().resolve_job_def("tweets").asset_layer.selected_asset_keys
    assert dg.AssetKey("tweet_files") in selected and dg.AssetKey("reddit_files") not in selected
