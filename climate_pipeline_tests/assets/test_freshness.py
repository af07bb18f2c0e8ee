"""What the UI shows as out of date, and what a run refuses to build on."""

import shutil

import pytest

from climate_pipeline.assets.notice import NOTICE
from climate_pipeline.definitions import definitions, study_graph, take_snapshot
from climate_pipeline.errors import PipelineError
from climate_pipeline.study import STUDY_VARIABLE, create_study
from climate_pipeline_tests.studies import Workbench, failures


def versions(bench):
    return take_snapshot(bench.study).versions


def changed_since(before, bench):
    return {name for name, version in versions(bench).items() if version != before[name]}


def and_below(bench, name):
    graph = study_graph(bench.study)
    return {asset for asset in graph.assets if name in graph.needed_for({asset}, without=set())}


def add_a_post(bench):
    bench.write("tweets/new.csv", {"text": ["Tuvalu is sinking"]})


def add_an_entity(bench):
    (bench.study.root / "entities.csv").write_text("entity,action\nTuvalu,add\n")


@pytest.mark.parametrize(
    ("change", "first"),
    [
        (add_a_post, "tweet_files"),
        (add_an_entity, "climate_entities"),
        (lambda bench: bench.set(gat={"dropout": 0.1}), "climatesent_gat"),
        (lambda bench: (bench.study.output / "report.html").unlink(), "report"),
        (lambda bench: (bench.study.output / "confusion.parquet").write_text("?"), "evaluation"),
    ],
)
def test_all_below_a_change_is_out_of_date_at_once(trained, change, first):
    before = versions(trained)
    change(trained)
    assert changed_since(before, trained) == and_below(trained, first) >= {"report"}


def test_deleting_all_outputs_shows(trained):
    before = versions(trained)
    shutil.rmtree(trained.study.output)
    assert changed_since(before, trained) == set(before)


def test_a_model_in_a_folder_is_known_by_its_content(trained, tiny, tmp_path):
    model = shutil.copytree(tiny["encoder"], tmp_path / "model")
    trained.set(sentences={"model": str(model)})
    trained.run(assets=["sentence_embeddings"])
    before = versions(trained)
    shutil.copy(f"{tiny['sentiment']}/model.safetensors", model)
    assert "sentence_embeddings" in changed_since(before, trained)


def test_a_selection_that_skips_a_stale_input_stops_and_names_it(trained):
    add_a_post(trained)
    assert trained.execute(assets=["tweet_files"], exactly=True).success
    (failure,) = failures(trained.execute(assets=["climate_entities"], exactly=True))
    assert "together with posts, named_entities" in failure
    needed = ["posts", "named_entities", "climate_entities"]
    assert trained.execute(assets=needed, exactly=True).success


def test_what_a_job_leaves_out_keeps_all_below_it_out_of_date(trained):
    add_a_post(trained)
    recorded = versions(trained)
    trained.run("reddit")
    assert changed_since(recorded, trained) == and_below(trained, "tweet_files") - {"tweet_files"}


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda bench: bench.set(entities={"min_mentoins": 2}), "min_mentoins"),
        (lambda bench: bench.set(automation={"cron": "nightly"}), "nightly"),
        (lambda bench: bench.set(automation={"timezone": "Mars/Olympus"}), "Mars/Olympus"),
        (lambda bench: (bench.study.raw / "a.csv").symlink_to("gone"), "raw/a.csv is a link"),
    ],
)
def test_a_mistake_leaves_the_graph_standing_and_stops_runs(tmp_path, monkeypatch, spoil, message):
    bench = Workbench(create_study(tmp_path))
    bench.set(themes={"count": 0})
    bench.write("tweets/a.csv", {"text": ["A post"]})
    before = {spec.key for spec in bench.definitions().resolve_all_asset_specs()}
    spoil(bench)
    with pytest.raises(PipelineError, match=message):
        bench.definitions()
    monkeypatch.setenv(STUDY_VARIABLE, str(tmp_path))
    standing = definitions()
    specs = {spec.key.to_user_string(): spec for spec in standing.resolve_all_asset_specs()}
    assert {spec.key for name, spec in specs.items() if NOTICE not in name} == before
    assert message in specs[NOTICE].description.replace("\\", "")
    assert not standing.resolve_job_def("routine").execute_in_process(raise_on_error=False).success
    assert not bench.study.output.exists()


def test_an_empty_raw_folder_says_so(tmp_path):
    specs = Workbench(create_study(tmp_path)).definitions().resolve_all_asset_specs()
    assert any(spec.group_name.startswith("1_raw_is_empty") for spec in specs)
