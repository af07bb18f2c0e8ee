"""The audit's sheets, and what their labels do to the shares."""

from hashlib import md5

import krippendorff
import numpy as np
import pandas as pd
import pytest

from climate_pipeline.errors import PipelineError
from climate_pipeline.findings.sheets import write_sheets
from climate_pipeline.findings.validation import confusion
from climate_pipeline.questions import STANCE, TOPIC
from climate_pipeline.report.validity import public_scores
from climate_pipeline.settings import Settings
from climate_pipeline_tests.findings.simulated import (
    DAY,
    Simulation,
    made_up_posts,
    model_answers,
    no_answers,
)


def true_denial(posts):
    return (posts.query("topic == 'on_topic'")["stance"] == "deny").mean()


def holds(share, truth):
    return share["method"] == "corrected" and share["low"] < truth < share["high"]


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    """Its model calls most deniers off topic."""
    posts = made_up_posts(1, 4000, 0.25)
    topic = model_answers(TOPIC, posts["topic"], bias=4.0 * (posts["stance"] == "deny").to_numpy())
    return Simulation(tmp_path_factory.mktemp("audit"), posts, answers={"topic": topic})


@pytest.fixture(scope="module")
def sheet(study):
    study.hand_in()
    return study.filled_in("claim")


def test_one_reading_of_each_post_serves_topic_stance_and_claim(study, sheet):
    study.hand_in()
    sheets = study.sheets()
    assert list(sheets["stance"]) == ["audit_key", "text", "target", "codebook", "topic", "stance"]
    assert sheets["claim"][["topic", "stance", "claim"]].isna().all(axis=None)
    assert all(one["audit_key"].equals(sheet["audit_key"]) for one in sheets.values())
    assert len(sheet) == 300 and STANCE.meanings["deny"] in sheet["codebook"][0]


def test_deniers_lost_as_off_topic_do_not_bias_the_corrected_shares(study, sheet):
    study.hand_in(done=sheet)
    share, deniers = study.overall("stance", "deny"), study.posts.query("stance == 'deny'")
    assert holds(share, true_denial(study.posts)) and share["model_count"] < share["low"]
    assert holds(study.overall("claim", "not_trusted"), (deniers["claim"] == "not_trusted").mean())


def test_without_topic_labels_the_correction_says_what_it_leaves_out(study, sheet):
    study.hand_in(done=sheet.drop(columns=["topic", "claim"]))
    kept = study.posts[study.answers["topic"]["topic"] == "on_topic"]
    assert holds(study.overall("stance", "deny"), (kept["stance"] == "deny").mean())
    study.build("audit_summary")
    assert "does not cover topic" in study.step.notes[-1]


def test_the_shared_table_gives_back_the_shares_and_the_audit_the_models_recall(study, sheet):
    study.hand_in(done=sheet)
    share = study.overall("stance", "deny")
    _, scores = confusion(study.build("audited_rows").query("task == 'stance'"), STANCE.labels)
    said = study.answers["stance"]["stance"][study.posts["stance"] == "deny"]
    assert scores.loc["deny", "recall"] == pytest.approx((said == "deny").mean(), abs=0.12)

    shared = study.build("labelled_posts", "shareable_labels")
    assert len(shared) == 4000 and not {"text", "author", "uid", "time"} & set(shared)
    counted, audited = shared[shared["on_topic"]], shared.dropna(subset="stance_weight")
    assert (counted["stance"] == "deny").mean() == pytest.approx(share["model_count"])
    weighted = np.average(audited["stance_audit"] == "deny", weights=audited["stance_weight"])
    assert weighted == pytest.approx(share["share"], abs=0.03)


def test_a_rare_label_is_drawn_more_often_and_weighted_back(tmp_path):
    study = Simulation(tmp_path, made_up_posts(2, 10_000, 0.01))
    study.hand_in(done=(sheet := study.filled_in("stance")))
    assert (sheet["stance"] == "deny").sum() > 15
    share = study.overall("stance", "deny")
    assert holds(share, true_denial(study.posts)) and share["high"] < 0.04


def test_later_posts_get_their_chance_and_earlier_labels_stay(study, sheet, tmp_path):
    later = made_up_posts(3, 4000, 0.6).assign(time=lambda posts: posts["time"] + 400 * DAY)
    posts = pd.concat([study.posts, later], ignore_index=True)
    grown = Simulation(tmp_path, posts)
    grown.hand_in(done=sheet.assign(stance=sheet["stance"].where(sheet["topic"] == "on_topic")))
    assert grown.overall("stance", "deny")["method"] == "model count"
    fresh = grown.sheets()["stance"]
    assert set(fresh.dropna(subset="topic")["audit_key"]) == set(sheet["audit_key"])
    periods = set(grown.build("trends")["period"])

    grown.hand_in(done=grown.filled_in("stance"))
    assert holds(grown.overall("stance", "deny"), true_denial(posts))
    assert set(grown.build("trends")["period"]) == periods


def test_labels_follow_their_posts_when_every_uid_changes(study, sheet, tmp_path):
    study.hand_in(done=sheet)
    posts = study.posts.assign(uid=study.posts["uid"] + "new", text=study.posts["text"] + " ")
    saved_again = Simulation(tmp_path, posts, answers=study.answers)
    saved_again.hand_in(done=sheet)
    assert saved_again.overall("stance", "deny").equals(study.overall("stance", "deny"))


@pytest.mark.parametrize("new_uid", ["", "new"])
def test_a_sheet_of_format_1_keeps_correcting_the_posts_it_was_drawn_from(tmp_path, new_uid):
    posts = made_up_posts(4, 3000, np.tile([0.1, 0.5], 1500))
    posts["text"] += np.tile([" on climate", ""], 1500)
    keys = ["k" + md5(f"audit{uid}".encode()).hexdigest()[:16] for uid in posts["uid"]]
    matched = posts.assign(audit_key=keys, target="climate change")[::2]
    old = matched.sort_values("audit_key")[["audit_key", "text", "target", "stance"]][:200]
    study = Simulation(tmp_path, posts.assign(uid=posts["uid"] + new_uid))
    study.hand_in(old=old)
    share = study.overall("stance", "deny")
    assert holds(share, (matched["stance"] == "deny").mean())
    assert (share["denominator"], share["audit_labels"]) == (1500, 200)
    assert study.sheets()["stance"]["stance"].count() == 200

    study.hand_in(old=old, new=study.filled_in("stance"))
    assert holds(study.overall("stance", "deny"), true_denial(posts))


def test_labels_that_are_set_aside_correct_nothing_and_stay_on_the_sheet(study, sheet):
    stances = sheet.drop(columns=["topic", "claim"])
    gone = stances[:3].assign(audit_key=[f"k{n:016}" for n in range(3)], text=[*"abc"])
    study.hand_in(other=stances.assign(target="nuclear power"), gone=gone)
    assert study.overall("stance", "deny")["method"] == "model count"
    summary = study.build("audit_summary").iloc[0]
    assert (summary["other_target"], summary["unmatched"]) == (300, 3)
    assert study.sheets()["stance"]["stance"].count() == 303


@pytest.mark.parametrize("in_one_file", [True, False])
def test_two_coders_get_an_alpha_and_a_sheet_of_their_disagreements(study, sheet, in_one_file):
    first = sheet.drop(columns="claim")
    second = first["stance"].mask(first.index % 10 == 0, "ambiguous")
    files = {"ann": first, "copy": first[:50], "bob": first.assign(stance=second)}
    if in_one_file:
        files = {"both": first.assign(**{"Stance (Bob)": second, "stance notes": "Sarcasm?"})}
    study.hand_in(**files)
    summary = study.build("audit_summary").set_index("task").loc["stance"]
    codes = [labels.map(STANCE.labels.index) for labels in (first["stance"], second)]
    alpha = krippendorff.alpha(codes, level_of_measurement="nominal")
    assert (summary["coders"], summary["alpha"]) == (2, pytest.approx(alpha))
    open_rows = study.sheets()["stance-disagreements"]
    assert set(open_rows["text"]) == set(first.loc[first["stance"] != second, "text"])

    truth = open_rows["text"].map(first.set_index("text")["stance"])
    study.hand_in(**files, settled=open_rows.assign(stance_settled=truth))
    settled = study.overall("stance", "deny")
    assert "stance-disagreements" not in study.sheets()
    study.hand_in(ann=first)
    assert settled.equals(study.overall("stance", "deny"))


def test_a_new_sheet_with_the_agreed_labels_is_no_third_coder(study, sheet):
    truth = sheet.drop(columns="claim")
    files = {
        name: truth.assign(stance=truth["stance"].mask(truth.index % 10 == slip, "ambiguous"))
        for slip, name in enumerate(["ann", "bob"])
    }
    study.hand_in(**files)
    before = study.build("audit_summary").set_index("task").loc["stance", ["coders", "alpha"]]
    open_rows = study.sheets()["stance-disagreements"]
    open_rows["stance_settled"] = open_rows["text"].map(truth.set_index("text")["stance"])
    study.hand_in(**files, settled=open_rows)
    study.hand_in(**files, settled=open_rows, claims=study.filled_in("claim", "claim"))
    after = study.build("audit_summary").set_index("task").loc["stance", ["coders", "alpha"]]
    assert list(after) == list(before) and before["coders"] == 2


def test_without_an_audit_the_scores_on_the_studys_platform_stand_in(tmp_path):
    scores = pd.DataFrame({"corpus": ["waterloo", "reddit-threads"], "value": [0.7, 0.8]}).assign(
        task="stance", split="test", subset="all", metric="f1", label="macro", low=0.6, high=0.9
    )
    scores.assign(rows=1200, provenance="people").to_csv(file := tmp_path / "scores.csv")
    (shown,) = public_scores(STANCE, ["x"], [file])
    assert shown.cells.to_numpy().tolist() == [
        ["waterloo", "70.0 (60.0 to 90.0)", "1,200", "people"]
    ]
    assert not list(public_scores(TOPIC, ["x"], [file]))


def test_a_mistyped_label_is_named(study, sheet):
    with pytest.raises(PipelineError, match="raw/done.csv, row 3: 'denny' is no stance label"):
        study.hand_in(done=sheet[:2].assign(stance=["Denier", "denny"]))


def test_a_codebook_that_nobody_answers_gets_its_shares_from_the_audit_alone(tmp_path):
    meanings = {"costs": "Jobs or prices.", "ill health": "Illness.", "a": "A.", "b": "B."}
    settings = Settings(questions={"frame": {"asks": "Which frame?", "labels": meanings}})
    frames = np.random.default_rng(5).choice(list(meanings), 3000, p=[0.4, 0.3, 0.2, 0.1])
    posts = made_up_posts(5, 3000, frame=frames)
    answers = {"frame": no_answers(settings.asked["frame"], posts)}
    study = Simulation(tmp_path, posts, settings, answers)
    assert "frame" not in set(study.build("trends")["task"])
    sheet = study.filled_in("frame")
    assert "costs: Jobs or prices." in sheet["codebook"][0]

    study.hand_in(done=sheet)
    share = study.overall("frame", "costs")
    assert share["share"] == pytest.approx((sheet["frame"] == "costs").mean())
    assert holds(share, 0.4) and pd.isna(share["model_count"])
    assert set(study.build("comparisons").query("task == 'frame'")["method"]) == {"corrected"}


def test_posts_that_were_refused_an_answer_do_not_bias_the_corrected_share(tmp_path):
    meanings = {"calm": "It is calm.", "rude": "It is rude."}
    settings = Settings(questions={"tone": {"asks": "Which tone?", "labels": meanings}})
    posts = made_up_posts(6, 1000, tone=["calm", "calm", "rude", "rude"] * 250)
    answers = model_answers(settings.asked["tone"], posts["tone"])
    answers.loc[posts.index % 4 == 3] = None
    study = Simulation(tmp_path, posts, settings, {"tone": answers})
    study.hand_in(done=study.filled_in("tone"))
    share = study.overall("tone", "rude")
    assert holds(share, 0.5) and share["model_count"] < share["low"] and share["denominator"] == 750


@pytest.mark.parametrize("record", [None, "", '{"stance.c', "[1]"])
def test_a_sheet_filled_in_where_it_lies_is_kept_whatever_became_of_the_record(tmp_path, record):
    sheets = dict.fromkeys(["topic", "stance"], pd.DataFrame({"text": ["a"], "stance": [None]}))
    for name in ("first", "second"):
        (tmp_path / name).mkdir()
    write_sheets(sheets, tmp_path / "first", tmp_path / "none")
    (tmp_path / "first/stance.csv").write_text("mine")
    if record is not None:
        (tmp_path / "first/.written.json").write_text(record)
    assert write_sheets(sheets, tmp_path / "second", tmp_path / "first") == ["stance.csv"]
    assert (tmp_path / "second/stance.csv").read_text() == "mine"
    names = {file.name for file in tmp_path.glob("second/*.csv")}
    assert names == {"topic.csv", "stance.csv", "stance-2.csv"}
