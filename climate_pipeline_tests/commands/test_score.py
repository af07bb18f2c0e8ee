import signal
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

from climate_pipeline import score
from climate_pipeline.cli import app
from climate_pipeline.errors import PipelineError
from climate_pipeline.models.model import shipped_folder
from climate_pipeline.runtime.parquet import SHARD_ROWS
from climate_pipeline_tests.corpus.reading import lines

pytestmark = pytest.mark.usefixtures("real_shipped_models")

SHIPPED = shipped_folder()
BELIEF = "Climate change is real, we are causing it, and we must cut emissions now."
DENIAL = "Global warming is a hoax and a scam invented to raise our taxes."
STANCE_COLUMNS = ["stance", "p_believe", "p_ambiguous", "p_deny"]


def score_file(folder, content, *options, task="stance", name="in.csv"):
    (folder / name).write_text(content, "utf-8")
    arguments = ["score", folder / name, "--task", task, "-o", folder / "out.csv", *options]
    CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    return pd.read_csv(folder / "out.csv", dtype=str, keep_default_na=False)


def test_the_shipped_models_tell_plain_cases_apart():
    quoting = f"> {DENIAL}\n\n{BELIEF}"
    posts = score([BELIEF, DENIAL, "My cat likes sardines.", quoting, "", "[deleted]", None])
    assert list(posts["stance"].fillna("")) == [
        "believe",
        "deny",
        "ambiguous",
        "believe",
        "",
        "",
        "",
    ]
    np.testing.assert_allclose(posts[STANCE_COLUMNS[1:]][:4].sum(axis=1), 1, atol=1e-5)
    replies = ["Exactly, I completely agree with you.", "No, you are wrong. That is nonsense."]
    pairs = score([(BELIEF, reply) for reply in replies], task="agreement")
    assert list(pairs["agreement"]) == ["agree", "disagree"]


def test_a_mere_quotation_and_a_bot_get_no_label():
    posts = pd.DataFrame(
        {"text": [f"> {BELIEF}", BELIEF, BELIEF], "author": ["al", "AutoModerator", None]}
    )
    assert list(score(posts)["stance"].isna()) == [True, True, False]


def test_topic_needs_no_keyword_and_is_not_fooled_by_one():
    posts = ["The ice caps are melting faster every year.", "My cat likes sardines."]
    posts.append("The political climate in my office is toxic since the new boss came.")
    found = score(posts, "topic")
    assert list(found) == ["text", "topic", "p_on_topic", "p_off_topic"]
    assert list(found["topic"]) == ["on_topic", "off_topic", "off_topic"]


def test_every_post_has_claim_probabilities_but_only_denial_has_a_claim():
    cycles = "The climate has always changed. It is the sun and natural cycles, not us."
    found = score([DENIAL, cycles, BELIEF], "claim")
    assert list(found["claim"].fillna("")) == ["not_trusted", "not_us", ""]
    np.testing.assert_allclose(found.filter(like="p_").sum(axis=1), 1, atol=1e-5)
    with pytest.raises(PipelineError, match="A target is for a question of stance"):
        score([DENIAL], "claim", target="coal")


def test_the_target_can_be_any_statement():
    text = ["Hillary Clinton will be a wonderful president and I am proud to vote for her."]
    assert score(text)["stance"][0] == "ambiguous"
    assert score(text, target="Hillary Clinton")["stance"][0] == "believe"


@pytest.mark.parametrize("task", ["stance", "agreement"])
def test_shipped_models_are_small_and_have_cards(task):
    assert sum(file.stat().st_size for file in (SHIPPED / task).iterdir()) <= 6_000_000
    assert "Corpus | Source | Terms |" in (SHIPPED / task / "README.md").read_text("utf-8")


def test_a_dataframe_keeps_its_index_and_columns():
    table = pd.DataFrame(
        {"Tweet": [DENIAL, BELIEF], "stance": [1, 2], "lang": ["en", "de"]}, index=[7, 7]
    )
    found = score(table)
    assert list(found) == ["Tweet", "stance_input", "lang", *STANCE_COLUMNS]
    assert list(found.index) == [7, 7] and list(found["stance"].fillna("")) == ["deny", ""]
    assert list(table) == ["Tweet", "stance", "lang"]
    assert list(score([])) == ["text", *STANCE_COLUMNS]


def test_a_file_keeps_its_rows_order_and_columns(tmp_path):
    content = (
        f"Title\nid;Text;label;date;n\n007;{DENIAL};9;01/02/20;-1.5\n"
        f'2;;x;;\n3;=1+1;;;\n007;"{BELIEF}";;;\n'
    )
    found = score_file(tmp_path, content)
    assert list(found) == ["id", "Text", "label", "date", "n", *STANCE_COLUMNS]
    assert found.iloc[0, :6].tolist() == ["007", DENIAL, "9", "01/02/20", "-1.5", "deny"]
    assert list(found["Text"][1:]) == ["", "'=1+1", BELIEF]
    assert (found["stance"][1], found["p_deny"][1], found["stance"][3]) == ("", "", "believe")


def test_a_dumps_replies_find_their_parents(tmp_path):
    dump = lines(
        {"id": "b", "parent_id": "t1_a", "link_id": "t3_s", "body": "No, you are wrong."},
        {"id": "a", "parent_id": "t3_s", "link_id": "t3_s", "body": DENIAL},
    )
    found = score_file(tmp_path, dump + "broken\n", task="agreement", name="in.jsonl")
    assert found[["id", "parent_text", "agreement"]].to_numpy().tolist() == [
        ["b", DENIAL, "disagree"],
        ["a", "", ""],
    ]


def test_parents_are_found_across_shards_but_not_by_a_shared_id(tmp_path):
    filler = [(f"n{number}", "", "Hm.") for number in range(SHARD_ROWS)]
    rows = [("1", "last", "No, you are wrong."), ("2", "twice", "No."), *filler]
    rows += [("twice", "", BELIEF), ("twice", "", DENIAL), ("last", "", DENIAL)]
    table = pd.DataFrame(rows, columns=["id", "parent_id", "text"])
    found = score_file(tmp_path, table.to_csv(index=False), task="agreement")
    assert found[list(table)].equals(table)
    assert list(found["agreement"]) == ["disagree"] + [""] * (len(table) - 1)
    assert {file.name for file in tmp_path.iterdir()} == {"in.csv", "out.csv"}


def test_bots_get_no_label_and_retweets_their_whole_text(tmp_path):
    retweeted = [{"type": "retweeted", "id": "2"}]
    dump = lines(
        {"id": "1", "text": "RT @a: Global…", "referenced_tweets": retweeted},
        {"users": [], "tweets": [{"id": "2", "text": DENIAL}]},
        {"id": "3", "text": "Hot today. *I am a bot*"},
    )
    found = score_file(tmp_path, dump, name="in.jsonl")
    assert found[["text", "stance"]].to_numpy().tolist() == [
        [DENIAL, "deny"],
        ["Hot today. *I am a bot*", ""],
    ]


def test_a_terminated_command_leaves_no_copy_of_the_posts(tmp_path, monkeypatch, request):
    # In a background shell, an earlier Dagster run leaves this process ignoring SIGTERM.
    before = signal.signal(signal.SIGTERM, signal.SIG_DFL)
    request.addfinalizer(lambda: signal.signal(signal.SIGTERM, before))
    ended = subprocess.Popen([sys.executable, "-S", "-c", ""])
    ended.wait()
    (tmp_path / f".out.csv.{ended.pid}.rows.draft").mkdir()

    def terminate(*arguments):
        assert list(tmp_path.glob(".*/*.parquet"))
        assert callable(signal.getsignal(signal.SIGTERM))
        signal.raise_signal(signal.SIGTERM)

    monkeypatch.setattr("climate_pipeline.commands.score._labelled", terminate)
    with pytest.raises(FileNotFoundError, match="out.csv"):
        score_file(tmp_path, "text\nHello\n")
    assert [file.name for file in tmp_path.iterdir()] == ["in.csv"]


def test_a_cluster_without_the_extra_names_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "ray", None)
    monkeypatch.delitem(sys.modules, "climate_pipeline.runtime.cluster", raising=False)
    monkeypatch.delattr(sys.modules["climate_pipeline.runtime"], "cluster", raising=False)
    with pytest.raises(PipelineError, match=r"\[ray\]"):
        score([BELIEF], ray_address="auto")


@pytest.mark.parametrize(
    ("task", "model"),
    [("stance", "sims"), ("stance", "stance_encoder"), ("agreement", "climatesent_gat")],
)
def test_a_studys_model_scores_files_and_tables_alike(trained_original, tmp_path, task, model):
    folder = trained_original.study.output / "models" / model
    table = pd.DataFrame({"parent_text": [BELIEF, DENIAL], "Inhalt": [DENIAL, "no"]})
    options = ["--model", folder, "--column", "text=Inhalt"]
    from_file = score_file(tmp_path, table.to_csv(index=False), *options, task=task)
    from_table = score(table, task, model=folder, columns={"text": "Inhalt"})
    assert list(from_file[task]) == list(from_table[task]) and from_table[task].notna().all()
    np.testing.assert_allclose(from_file.iloc[:, -3:].astype(float), from_table.iloc[:, -3:])


@pytest.mark.parametrize(
    ("options", "task", "message"),
    [
        ([], "agreement", "holds no pairs"),
        (["--column", "text=txet"], "stance", "Did you mean 'text'"),
        (["--model", SHIPPED / "agreement"], "stance", "labels agreement, not stance"),
        (["--model", SHIPPED], "stance", "Choose one of"),
    ],
)
def test_a_refusal_keeps_the_earlier_output(tmp_path, options, task, message):
    (tmp_path / "out.csv").write_text("earlier")
    with pytest.raises(PipelineError, match=message):
        score_file(tmp_path, "text\nHello\n", *options, task=task)
    assert (tmp_path / "out.csv").read_text() == "earlier"


def test_the_input_is_never_overwritten(tmp_path):
    with pytest.raises(PipelineError, match="overwrite the input"):
        score_file(tmp_path, "text\nHello\n", name="out.csv")
