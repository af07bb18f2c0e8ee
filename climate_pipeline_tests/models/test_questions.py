"""Encoders that learn toy questions, in which one word decides the label."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from climate_pipeline.models.augmentation import new_rows, new_texts
from climate_pipeline.models.distillation import TEACHER_CORPUS, TEACHER_LABELS
from climate_pipeline.models.inputs import passages
from climate_pipeline.models.job import Job, Session
from climate_pipeline.models.model import load_model
from climate_pipeline.models.passes import Pass, draw_epochs
from climate_pipeline.models.predictor import Predictor
from climate_pipeline.questions import SENTIMENT, TOPIC, Question
from climate_pipeline.settings import Encoder
from climate_pipeline.train import run_job

WORDS = ["coal", "ice", "tax", "sun", "heat"]
FILLER = ["the", "is", "and", "we", "it", "that", "of", "to"]
SUBJECT = Question("subject", "What is it about?", dict.fromkeys(WORDS, ""))
ATTITUDES = {"good": "positive", "people": "neutral", "bad": "negative"}


def examples(rows):
    table = pd.DataFrame(rows, columns=["text", "target", "label"])
    return table.assign(
        uid=table.index.astype(str),
        group=table.index.astype(str),
        split=np.resize(["train"] * 4 + ["validation", "test"], len(table)),
        corpus="study",
        community=None,
        votes=1.0,
        provenance=None,
    )


@pytest.fixture(scope="module")
def learned(tiny, tmp_path_factory):
    folder, random = tmp_path_factory.mktemp("toy"), np.random.default_rng(0)
    drawn = [
        (random.choice(WORDS), random.choice(list(ATTITUDES)), " ".join(random.choice(FILLER, 4)))
        for _ in range(600)
    ]
    rows = [(f"{word} {filler} {name}", word, name) for word, name, filler in drawn]
    tables = {
        "subject": examples([(text, "", word) for text, word, _ in rows]),
        "topic": examples([(text, "", TOPIC.labels[word < "j"]) for text, word, _ in rows]),
        "sentiment": examples([(text, name, ATTITUDES[name]) for text, _, name in rows]),
    }
    for name, table in tables.items():
        table.to_parquet(folder / f"{name}.parquet")
    job = Job(
        name="subject_encoder",
        trainer="encoder",
        question=SUBJECT,
        examples=folder / "subject.parquet",
        side_examples=[(side, folder / f"{side.name}.parquet") for side in (TOPIC, SENTIMENT)],
        settings=Encoder(backbone=tiny["nli"], epochs=8, learning_rate=0.01).model_dump(),
        seed=0,
        compute={"precision": "fp32"},
        output=folder / "model",
        previous=folder / "none",
        checkpoints=folder / "checkpoints",
    )
    run_job(job)
    return job, tables


def places(folder):
    return {"output": folder / "model", "checkpoints": folder / "checkpoints"}


def accuracies(job):
    scores = pd.read_csv(job.output / "scores.csv")
    return scores.query("split == 'test' and metric == 'accuracy'").set_index("task")["value"]


def test_one_adapter_learns_three_questions_far_beyond_the_majority_class(learned):
    accuracy = accuracies(learned[0])
    assert set(accuracy.index) == {"subject", "topic", "sentiment"} and accuracy.min() > 0.9


def test_a_student_learns_every_question_from_its_teacher_alone(learned, tmp_path):
    job, tables = learned
    teacher = job.model_copy(update=places(tmp_path / "a") | {"trainer": "teacher", "new_texts": 0})
    run_job(teacher)
    # As rows without a uid, and with no label of the student's own to help.
    taught = pd.read_parquet(teacher.output / TEACHER_LABELS)
    taught.assign(uid=None, corpus=TEACHER_CORPUS).to_parquet(teacher.output / TEACHER_LABELS)
    for name, table in tables.items():
        is_train = table["split"] == "train"
        table.assign(text=table["text"].mask(is_train, "the")).to_parquet(tmp_path / name)
    changes = {"examples": tmp_path / "subject", "teacher": teacher.output}
    changes["side_examples"] = [(side, tmp_path / side.name) for side in (TOPIC, SENTIMENT)]
    student = job.model_copy(update=places(tmp_path / "b") | changes)
    run_job(student)
    assert accuracies(student).min() > 0.9


def test_new_rows_are_pieces_of_training_texts_and_never_held_out(learned):
    texts = [
        "Gore flies a lot again. The sea is rising fast. No.",
        *["x"] * 3,
        "the SEA is rising fast!",
    ]
    table = examples([(text, "Gore", "negative") for text in texts])
    job = learned[0].model_copy(update={"question": SENTIMENT, "new_texts": 99})
    pieces = new_texts(Session(job, "", table, None, None))
    sentences = ["Gore flies a lot again.", "The sea is rising fast.", "No."]
    twos = [" ".join(sentences[:2]), " ".join(sentences[1:])]
    assert set(pieces) == {texts[0], sentences[0], *twos}
    assert set(new_rows(SENTIMENT, table[:4], pieces)["text"]) == {sentences[0], twos[0]}


def test_all_questions_about_a_post_take_one_pass(learned, runtime, tmp_path):
    job, tables = learned
    runtime.cache_folder = tmp_path
    for question in (SUBJECT, TOPIC, SENTIMENT):
        Predictor(load_model(job.output), runtime).probabilities(tables[question.name], question)
    assert runtime.store.count() == tables["subject"]["text"].nunique()


def test_a_mention_is_read_however_late_it_comes(learned, runtime):
    texts = [f"{' '.join(FILLER * 200)} {name}" for name in ATTITUDES]
    rows = pd.DataFrame({"text": texts, "target": list(ATTITUDES)})
    found = Predictor(load_model(learned[0].output), runtime).probabilities(rows, SENTIMENT)
    assert list(np.take(SENTIMENT.labels, found.argmax(axis=1))) == list(ATTITUDES.values())


def test_training_on_keeps_the_head_of_the_same_question(learned, runtime, tmp_path):
    job, tables = learned
    settings = job.settings | {"backbone": str(job.output), "epochs": 1, "learning_rate": 1e-9}
    changes = {"question": TOPIC, "examples": job.side_examples[0][1], "side_examples": []}
    changes |= places(tmp_path)
    run_job(job.model_copy(update=changes | {"settings": settings | {"rank": 20}}))
    before, after = (
        Predictor(load_model(folder), runtime).logits(tables["topic"], TOPIC)
        for folder in (job.output, tmp_path / "model")
    )
    np.testing.assert_allclose(after, before, atol=0.02)


@given(st.integers(0, 3000))
def test_a_passage_holds_its_mention_near_its_start(words):
    rows = pd.DataFrame({"text": ["> Gore\n" + "Gores " * words + "Gore!"], "target": "Gore"})
    ((text, _),), ((start, end),) = passages(rows, SENTIMENT)
    assert text[start:] == "Gore!" and end - start == 4 and start < 900


def test_epochs_take_new_rows_first_and_as_many_as_the_settings_say():
    passes = [
        Pass(("", ""), corpus, community, np.array([number], "<u8"))
        for number, (corpus, community) in enumerate([("big", None)] * 10 + [("big", "rare")] * 2)
    ]
    settings = Encoder(epochs=2, rows_per_corpus=3, rows_of={"big/rare": 4})
    first, second = draw_epochs(passes, settings, np.arange(4, dtype="<u8"), 0)
    assert sorted([*first, *second]) == [*range(4, 10), *[10] * 4, *[11] * 4]
