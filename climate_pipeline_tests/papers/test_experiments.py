"""The experiments on the sample, as a user's own labelled data, with tiny backbones."""

import shutil
from types import SimpleNamespace

import dagster as dg
import pandas as pd
import pytest

from climate_pipeline.errors import PipelineError
from climate_pipeline.features import emotions
from climate_pipeline.papers import runner
from climate_pipeline.papers.comparison import headline_rows


@pytest.fixture(scope="module", autouse=True)
def without_wordnet():
    # WordNet is a download of its own.
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("nltk.WordNetLemmatizer", lambda: SimpleNamespace(lemmatize=str))
        yield
    emotions.word_splitter.cache_clear()


@pytest.fixture(scope="module")
def original(trained_original, tiny, tmp_path_factory):
    bench = trained_original.copy_to(tmp_path_factory.mktemp("experiments") / "study")
    no_weights = str(tmp_path_factory.mktemp("absent"))
    bench.set(
        experiments={
            "enabled": True,
            "folds": 2,
            "sims_epochs": 2,
            "rows_per_run": 240,
            "community": "",
            "agreement_baselines": [tiny["encoder"], no_weights],
            "stance_baselines": [tiny["encoder"]],
            "token_models": [tiny["sentiment"]],
            "agreement_backbone": tiny["nli"],
            "stance_backbone": tiny["nli"],
            "search_trials": 3,
            "loss_weights": [0.1],
        },
        energy={"watts": 360, "carbon_intensity": 0.5},
    )
    bench.run()
    return bench


@pytest.fixture
def bench(original, tmp_path):
    return original.copy_to(tmp_path / "copy")


def table(bench, name):
    return bench.table(f"experiments/{name}")


def scores(bench, name):
    return headline_rows(table(bench, name)).query("subset == 'all'").set_index("variant")


@pytest.mark.parametrize(
    ("name", "count"),
    [
        ("gat_comparison", 4),
        ("gat_ablations", 6),
        ("gat_over_encoder", 5),
        ("sims_cross_validation", 3),
        ("sims_single_task", 6),
        ("sims_multi_task", 8),
        ("sims_preprocessing", 2),
        ("sims_baselines", 5),
    ],
)
def test_variants_are_scored_on_the_same_rows_and_paired(original, name, count):
    rows = scores(original, name).dropna(subset="value")
    assert len(rows) == count and rows["rows"].nunique() == 1
    paired = rows.dropna(subset="against")
    assert len(paired) == count - 1
    expected = paired["value"].to_numpy() - rows.loc[paired["against"], "value"].to_numpy()
    assert list(paired["difference"]) == pytest.approx(list(expected))
    holds_zero = (paired["difference_low"] <= 0) & (paired["difference_high"] >= 0)
    assert ((paired["verdict"] == "within noise") == holds_zero).all()
    assert list((original.study.output / "charts" / name).glob("*.svg"))


def test_the_papers_figures_stand_beside_ours(original):
    assert list(scores(original, "gat_ablations")["paper"].dropna()) == [
        0.78,
        0.59,
        0.54,
        0.67,
        0.69,
    ]
    entities = table(original, "gat_entities").set_index("entity")
    assert entities["paper_agree"].notna().any() and entities["paper_agree"].isna().any()
    assert list(entities[["agree", "neutral", "disagree"]].sum(axis=1)) == pytest.approx(
        [1] * len(entities)
    )


def test_what_was_cut_or_not_run_says_so(original):
    (missing,) = scores(original, "gat_comparison").query("verdict == 'not run'")["note"]
    assert "no safetensors" in missing
    baselines = scores(original, "sims_baselines")
    assert (baselines["verdict"] == "not reproduced").sum() == 7
    assert "1 of 3 epochs" in baselines.loc["our encoder", "note"]


def test_cross_validation_tests_every_row_once(original):
    rows = scores(original, "sims_cross_validation")
    assert set(rows["rows"]) == {len(original.table("stance_examples"))}
    assert set(rows["note"]) == {"2 folds"} and rows["spread"].notna().all()


def test_only_the_leakage_audit_tests_rows_that_it_trained_on(original):
    audit = table(original, "leakage_audit").set_index("split")["seen"]
    assert audit["by thread"] == 0 and audit["rows at random"] > 0.2
    for paper in ("gat", "sims"):
        runs, predictions = (table(original, f"{paper}_runs/{n}") for n in ("runs", "predictions"))
        assert set(predictions.merge(runs).query("seen")["experiment"]) <= {"leakage"}


def test_the_search_sees_no_test_row(original):
    runs, predictions = (table(original, f"sims_runs/{name}") for name in ("runs", "predictions"))
    assert set(runs.query("experiment == 'search'").merge(predictions)["split"]) == {"validation"}
    tried = table(original, "sims_search")
    assert len(tried) == 4 and tried["validation"].is_monotonic_decreasing


def test_attention_emotions_and_costs_add_up(original):
    attention = table(original, "gat_attention")
    assert len(attention) == (original.table("agreement_examples")["split"] != "train").sum()
    assert attention["attention"].between(0, 1, inclusive="neither").all()
    shares = table(original, "sims_emotions")
    assert list(shares["low"] + shares["moderate"] + shares["high"]) == pytest.approx(
        list(shares["share"])
    )
    heads = table(original, "sims_side_tasks").groupby("variant")["head"].agg(list)
    assert (heads["SD+ER"], heads["SD+EI"]) == (["emotion"], ["intensity"]) and "SD" not in heads
    costs = table(original, "training_costs")
    assert list(costs["co2_kg"]) == pytest.approx(list(costs["seconds"] / 20_000))
    assert (costs["variant"] == "ClimateSent-GAT").sum() == 1


def test_a_stopped_job_resumes_with_the_run_that_it_was_in(bench, monkeypatch):
    def train(session, *arguments):
        started.append(session.name)
        if len(started) == 2:
            raise KeyError("stopped")
        return real(session, *arguments)

    started, real, before = [], runner._train, scores(bench, "gat_ablations")
    monkeypatch.setattr(runner, "_train", train)
    for key in table(bench, "gat_runs/runs").query("variant.str.startswith('without')")["key"]:
        shutil.rmtree(bench.study.cache / "experiments" / key)
    shutil.rmtree(bench.study.output / "experiments/gat_runs")
    assert not bench.execute(assets=["gat_runs"]).success
    assert bench.execute(assets=["gat_runs", "gat_ablations"]).success
    assert len(started) == 5 and started[1] == started[2]
    pd.testing.assert_frame_equal(scores(bench, "gat_ablations"), before)


@pytest.mark.parametrize("asked", [False, True])
def test_a_schedule_runs_them_only_when_asked(bench, asked):
    bench.set(automation={"experiments": asked})
    definitions = bench.definitions()
    job = definitions.resolve_job_def(definitions.resolve_schedule_def("rebuild").job_name)
    assert (dg.AssetKey("sims_runs") in job.asset_layer.selected_asset_keys) == asked


def test_an_unknown_corpus_to_ablate_is_refused(trained):
    trained.set(experiments={"ablated_corpora": ["waterlo"]})
    with pytest.raises(PipelineError, match="waterlo"):
        trained.definitions()
