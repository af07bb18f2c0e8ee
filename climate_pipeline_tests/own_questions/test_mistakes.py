"""Each mistake in a question is one message that names the question and the cause."""

import pytest
import tomlkit

from climate_pipeline.definitions import study_stages
from climate_pipeline.errors import PipelineError
from climate_pipeline.settings.study_file import read_settings

CODEBOOK = {"labels": {"costs": "Money.", "health": "Illness."}}
LLM = {"address": "http://127.0.0.1:1/v1", "model": "any"}


@pytest.fixture
def load(tmp_path):
    def load(**values):
        (tmp_path / "study.toml").write_text(tomlkit.dumps(values), "utf-8")
        settings = read_settings(tmp_path / "study.toml")
        study_stages(settings)
        return settings

    return load


@pytest.mark.parametrize(
    ("question", "told"),
    [
        ({}, "needs a 'target', or at least two 'labels'"),
        ({"labels": {"costs": ""}}, "at least two 'labels'; it has 1"),
        ({"labels": {"costs": "", "Costs": ""}}, "'costs' and 'Costs' would be read as the same"),
        ({"labels": {"a b": "", "a_b": ""}}, "would be read as the same"),
        ({"labels": {"costs": "", "NA": ""}}, "'NA' would be read as an empty cell"),
        *(
            ({"labels": {"a": "", bad: ""}}, "at most 40")
            for bad in ("", 'a"b', "../a", "=a", "a\n")
        ),
        (CODEBOOK | {"target": "coal"}, "Remove either 'target'"),
        ({"target": " "}, "must name something"),
        ({"target": "coal", "about": "replies"}, "Remove 'about'"),
        (CODEBOOK | {"only": {"stanse": "deny"}}, "no question here. Did you mean 'stance'"),
        (CODEBOOK | {"only": {"stance": "denies"}}, "no label of stance. Did you mean 'deny'"),
        (CODEBOOK | {"only": {"agreement": "agree"}}, "is about replies"),
        (CODEBOOK | {"only": {"frame": "costs"}}, "circle: frame needs frame"),
    ],
)
def test_a_faulty_question(load, question, told):
    with pytest.raises(PipelineError, match=f"study.toml: questions.frame: .*{told}"):
        load(questions={"frame": question})


@pytest.mark.parametrize(
    ("names", "told"),
    [
        (["stance", "topic", "sentiment"], "is a built-in question"),
        (["Frame", "my frame", "../up", "a.b", 'a"b', "1st", "x" * 41], "starts with a letter"),
        (["con"], "on Windows"),
        (["posts", "trends", "frame_predictions"], "one of the study's tables"),
        (["text", "body", "uid", "target", "created_at", "model", "theme"], "another meaning"),
        (["affect", "held_out", "frame_audit", "p_deny", "on_topic"], "another table or column"),
        (["fr_ame"], "could not be told from"),
    ],
)
def test_a_name_that_is_unsafe_or_taken(load, names, told):
    for name in names:
        with pytest.raises(PipelineError, match=told) as mistake:
            load(questions={name: CODEBOOK, "frame": CODEBOOK})
        assert f"questions.{name}: " in str(mistake.value)


def test_questions_follow_their_conditions_unless_those_go_in_a_circle(load):
    questions = {
        "first": CODEBOOK | {"only": {"last": "costs"}},
        "order": {"labels": {"Santé publique": "", "2": ""}},
        "last": CODEBOOK | {"only": {"claim": "not_us"}},
    }
    assert list(load(questions=questions).asked)[-3:] == ["last", "first", "order"]
    with pytest.raises(PipelineError, match="'claim', which is no question here"):
        load(questions=questions, target="vaccines")
    questions["last"]["only"] = {"first": "costs"}
    with pytest.raises(PipelineError, match="circle: first needs last needs first"):
        load(questions=questions)


@pytest.mark.parametrize(
    ("llm", "told"),
    [
        (LLM, "no question to answer"),
        (LLM | {"questions": ["stanse"]}, "Did you mean 'stance'"),
        (LLM | {"address": "127.0.0.1:1"}, "must look like"),
        (LLM | {"address": "http://me:hush@127.0.0.1:1/v1"}, "may hold no key"),
        (LLM | {"options": {"stream": True}}, "cannot set 'stream'"),
    ],
)
def test_a_faulty_llm(load, llm, told):
    with pytest.raises(PipelineError, match=told) as mistake:
        load(llm=llm)
    assert "hush" not in str(mistake.value)


@pytest.mark.parametrize("half", LLM)
def test_the_llm_is_off_without_both_an_address_and_a_model(load, half):
    stages = study_stages(load(questions={"frame": CODEBOOK}, llm={half: LLM[half]}))
    assert not any(stage.resources or "llm" in stage.name for stage in stages)
