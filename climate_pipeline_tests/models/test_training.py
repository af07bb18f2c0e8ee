import json

import numpy as np
import pandas as pd
import pytest
import torch

from climate_pipeline.errors import PipelineError
from climate_pipeline.models import loop
from climate_pipeline.models.calibration import calibrate, softmax
from climate_pipeline.models.distillation import TEACHER_LABELS
from climate_pipeline.models.encoder import Encoder
from climate_pipeline.models.job import Job
from climate_pipeline.models.model import load_model, shipped_model
from climate_pipeline.models.predictor import Predictor
from climate_pipeline.models.schemas import HELD_OUT_FILE
from climate_pipeline.questions import AGREEMENT, BUILT_IN, STANCE
from climate_pipeline.train import run_job

MODELS = {
    "climatesent_gat": ("gat", "agreement", "gat", "agreement_examples", "reply_graph"),
    "sims": ("sims", "stance", "sims", "affect_examples", "token_embeddings"),
    "stance_encoder": ("encoder", "stance", "stance_encoder", "stance_examples", None),
    "agreement_encoder": ("encoder", "agreement", "agreement_encoder", "agreement_examples", None),
}


def job_for(bench, name, folder, **changes):
    trainer, task, section, examples, features = MODELS[name]
    settings, output = bench.study.settings(), bench.study.output
    return Job(
        name=name,
        trainer=trainer,
        question=settings.asked[task],
        examples=output / f"{examples}.parquet",
        network_inputs=features and output / "model_inputs" / features,
        settings=getattr(settings, section).model_dump() | changes,
        seed=settings.seed,
        compute={"precision": "fp32"},
        output=folder / "model",
        previous=output / "models" / name,
        checkpoints=folder / "checkpoints",
    )


@pytest.mark.parametrize("name", MODELS)
def test_a_saved_model_repeats_its_predictions_in_any_batch(
    trained_original, runtime, tmp_path, name
):
    bench, job = trained_original, job_for(trained_original, name, tmp_path)
    run_job(job)
    predictor = Predictor(load_model(job.output), runtime)
    rows = pd.read_parquet(job.output / HELD_OUT_FILE).merge(
        bench.table(f"{job.question.name}_examples")
    )
    stored = np.stack(rows["probabilities"])
    assert stored.std(axis=0).max() > 0.005
    np.testing.assert_allclose(predictor.probabilities(rows, job.question), stored, atol=0.02)
    together = predictor.probabilities(rows, job.question)
    for group in list(rows.groupby("group").indices.values())[:5]:
        alone = predictor.probabilities(rows.iloc[group], job.question)
        np.testing.assert_allclose(alone, together[group], atol=1e-3)
    files = {path.suffix for path in job.output.rglob("*.*")}
    assert files == {".json", ".safetensors", ".md", ".csv", ".parquet"}


def test_the_gat_classifies_pairs_without_entities(trained_original, runtime):
    model = load_model(trained_original.study.output / "models/climatesent_gat")
    pair = pd.DataFrame(
        [{"parent_uid": 1, "reply_uid": 2, "parent_text": "hm", "reply_text": "no"}]
    )
    assert Predictor(model, runtime).probabilities(pair, AGREEMENT).sum() == pytest.approx(1)


@pytest.mark.parametrize("name", ["climatesent_gat", "sims", "stance_encoder"])
def test_resuming_equals_an_unbroken_run(trained_original, tmp_path, monkeypatch, name):
    whole, broken = (job_for(trained_original, name, tmp_path / run) for run in "ab")
    run_job(whole)
    train_epoch, epochs = loop._train_epoch, []

    def failing_once(weights, recipe, session, epoch):
        epochs.append(epoch)
        if epochs == [0, 1]:
            raise KeyboardInterrupt
        return train_epoch(weights, recipe, session, epoch)

    monkeypatch.setattr(loop, "_train_epoch", failing_once)
    with pytest.raises(KeyboardInterrupt):
        run_job(broken)
    run_job(broken)
    assert epochs[:3] == [0, 1, 1]
    expected, found = load_model(whole.output), load_model(broken.output)
    for key, weight in expected.weights.items():
        np.testing.assert_allclose(found.weights[key], weight, atol=1e-4)


def test_a_step_that_runs_out_of_memory_is_taken_in_parts(trained_original, tmp_path, monkeypatch):
    def weights(folder):
        run_job(job := job_for(trained_original, "agreement_encoder", folder, epochs=2))
        return load_model(job.output).weights

    def within_memory(encoder, inputs, *others):
        logits = forward(encoder, inputs)
        if logits.requires_grad and len(logits) > 5:
            # Midway through the backward pass, with the head's gradients already added.
            encoder.network.pooler.dense.bias.register_hook(run_out_once())
        return logits

    def run_out_once():
        errors = [torch.OutOfMemoryError()]

        def hook(gradient):
            if errors:
                failures.append(errors.pop())
                raise failures[-1]

        return hook

    expected, forward, failures = weights(tmp_path / "whole"), Encoder.forward, []
    monkeypatch.setattr(Encoder, "forward", within_memory)
    found = weights(tmp_path / "halved")
    assert failures
    for name in expected:
        np.testing.assert_allclose(found[name], expected[name], atol=2e-3)


def test_a_student_learns_from_its_teacher_and_from_no_held_out_text(trained_original, tmp_path):
    teacher, student, alone = (
        job_for(trained_original, "stance_encoder", tmp_path / n) for n in "abc"
    )
    pairs = trained_original.study.output / "agreement_examples.parquet"
    changes = {"trainer": "teacher", "borrowed_examples": [pairs], "new_texts": 300}
    run_job(teacher.model_copy(update=changes))
    run_job(student.model_copy(update={"teacher": teacher.output}))
    run_job(alone)
    assert pd.read_parquet(teacher.output / TEACHER_LABELS)["uid"].isna().any()
    model = load_model(student.output)
    assert model.version != load_model(alone.output).version
    examples = trained_original.table("stance_examples")
    assert list(model.has_seen(examples, STANCE)) == list(examples["split"] == "train")
    assert "model-labelled rows" in (student.output / "README.md").read_text()


def test_training_on_from_the_shipped_model_starts_at_its_weights(
    trained_original, real_shipped_models, tmp_path
):
    job = job_for(trained_original, "agreement_encoder", tmp_path, backbone="shipped", epochs=1)
    job.settings |= {"learning_rate": 1e-9, "rows_per_corpus": 8}
    job.compute = job.compute.model_copy(update={"precision": "auto"})
    run_job(job)
    start, model = shipped_model(AGREEMENT), load_model(job.output)
    for key, weight in start.weights.items():
        np.testing.assert_allclose(model.weights[key], weight, atol=1e-4)
    assert set(start.seen) < set(model.seen)


def test_a_backbone_without_a_head_gets_one_that_is_saved(
    trained_original, tiny, runtime, tmp_path
):
    job = job_for(trained_original, "stance_encoder", tmp_path, backbone=tiny["encoder"])
    run_job(job)
    rows = pd.read_parquet(job.output / HELD_OUT_FILE).merge(
        trained_original.table("stance_examples")
    )
    found = Predictor(load_model(job.output), runtime).probabilities(rows, STANCE)
    np.testing.assert_allclose(found, np.stack(rows["probabilities"]), atol=1e-4)


def test_no_model_is_judged_on_rows_that_its_start_saw(trained_original, tmp_path):
    start = trained_original.study.output / "models/stance_encoder"
    job = job_for(trained_original, "stance_encoder", tmp_path, backbone=str(start))
    rows = trained_original.table("stance_examples")
    moved = rows.query("split == 'train'").index[:20]
    rows.loc[moved, "split"] = "test"
    rows.to_parquet(tmp_path / "examples.parquet")
    run_job(job.model_copy(update={"examples": tmp_path / "examples.parquet"}))
    judged = set(pd.read_parquet(job.output / HELD_OUT_FILE)["uid"])
    assert judged == set(rows.drop(moved).query("split != 'train'")["uid"])


def test_the_shipped_model_is_not_judged_on_rows_that_it_saw(trained, monkeypatch):
    folder = trained.study.output / "models/stance_encoder"
    monkeypatch.setattr(
        "climate_pipeline.assets.yardsticks.shipped_model",
        lambda question: load_model(folder),
    )
    seen = set(trained.table("stance_examples").query("split == 'train'")["uid"])
    trained.set(seed=1, stance_encoder={"epochs": 0}, sims={"epochs": 0}, gat={"epochs": 0})
    trained.run(assets=["shipped_stance"])
    judged = set(trained.table("models/shipped_stance/held_out")["uid"])
    held_out = set(trained.table("stance_examples").query("split != 'train'")["uid"])
    assert held_out & seen and judged and not judged & seen


def test_a_damaged_checkpoint_starts_the_training_afresh(trained_original, tmp_path):
    job = job_for(trained_original, "stance_encoder", tmp_path)
    job.checkpoints.mkdir()
    (job.checkpoints / "stance_encoder.safetensors").write_bytes(b"cut short")
    assert run_job(job).trained


def test_sims_learns_each_target_apart(trained_original, tmp_path, monkeypatch):
    job = job_for(trained_original, "sims", tmp_path)
    rows = pd.read_parquet(job.examples)
    rows.loc[::2, "target"] = "Nuclear power?"
    rows.loc[rows["split"] == "test", "split"] = "validation"
    rows.to_parquet(tmp_path / "examples.parquet")
    learned = {}

    def note(session, folder):
        learned[folder.name] = session.job.question.target, set(session.examples["target"])
        return pd.DataFrame(), 0

    monkeypatch.setattr("climate_pipeline.train._train", note)
    run_job(job.model_copy(update={"examples": tmp_path / "examples.parquet"}))
    assert learned == {
        "study": ("climate change", {"climate change"}),
        "study-Nuclear-power-": ("Nuclear power?", {"Nuclear power?"}),
    }


def test_calibration_undoes_overconfidence():
    random = np.random.default_rng(0)
    logits = random.normal(size=(3000, 3))
    labels = [random.choice(STANCE.labels, p=row) for row in softmax(logits)]
    rows = pd.DataFrame({"label": labels, "target": "Climate change", "corpus": "study"})
    calibration = calibrate(STANCE, 3 * logits, rows, rows)
    found = calibration.probabilities(3 * logits, rows.assign(target="CLIMATE CHANGE"), STANCE)
    np.testing.assert_allclose(found, softmax(logits), atol=0.03)


def test_a_model_from_a_later_release_is_refused(trained):
    folder = trained.study.output / "models/stance_encoder"
    description = json.loads((folder / "model.json").read_text())
    (folder / "model.json").write_text(json.dumps(description | {"format": 3}))
    with pytest.raises(PipelineError, match="needs a newer"):
        load_model(folder)


@pytest.mark.parametrize(
    ("name", "section", "later_settings"),
    [
        ("climatesent_gat", "gat", ["without"]),
        (
            "sims",
            "sims",
            ["side_tasks", "inducer", "task_attention", "sharing", "emotion_features"],
        ),
    ],
)
def test_a_model_stored_without_the_variant_settings_is_the_whole_model(
    trained, runtime, name, section, later_settings
):
    folder = trained.study.output / "models" / name / "study"
    rows = trained.table(f"{MODELS[name][1]}_examples")[:8]
    expected = Predictor(load_model(folder), runtime).logits(rows, BUILT_IN[MODELS[name][1]])
    stored = json.loads((folder / "model.json").read_text())
    for key in later_settings:
        del stored["settings"][section][key]
    (folder / "model.json").write_text(json.dumps(stored))
    np.testing.assert_array_equal(
        Predictor(load_model(folder), runtime).logits(rows, BUILT_IN[MODELS[name][1]]), expected
    )
