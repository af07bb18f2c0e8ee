"""One study of made-up posts, in which a word decides each label, from its raw file to its report.

It has two targets, one codebook answered in each of the four ways, and a question of five labels.
"""

import html
import json
import shutil

import numpy as np
import pandas as pd
import pytest

from climate_pipeline import score
from climate_pipeline.errors import PipelineError
from climate_pipeline.questions import STANCE
from climate_pipeline.study import create_study
from climate_pipeline_tests.chat_server import chat_server
from climate_pipeline_tests.studies import COMMENTS, SAMPLE, TWEETS, Workbench, failures

FRAMES = {"tax": "costs", "heat": "health", "ice": "nature", "people": "other"}
SUBJECTS = ["coal", "sun", "wind", "solar", "ocean"]
FILLER = ["the", "is", "and", "we", "it", "that", "of", "to", "a", "in"]
CODEBOOK = {"asks": "Which frame?", "labels": dict.fromkeys(FRAMES.values(), "<b>As named.")}
QUESTIONS = {
    "coal": {"target": "coal power", "mentions": ["coal"]},
    "wind": {"target": "wind power", "mentions": ["wind"]},
    "unanswered": CODEBOOK,
    "elsewhere": CODEBOOK | {"answers": "GPT frame"},
    "trained": CODEBOOK,
    "prompted": CODEBOOK,
    "subject": {"labels": dict.fromkeys(SUBJECTS, "")},
}
CODEBOOKS = ["unanswered", "elsewhere", "trained", "prompted"]
POSTS, SENT = 600, 150


def frame_of(text):
    return next(frame for word, frame in FRAMES.items() if word in text.split())


def as_llm(message):
    text = json.loads(message)["post"]
    return "Hard to say." if text.endswith(" we") else frame_of(text).title() + "."


def made_up_posts():
    """Costs are the frame of 70% of the posts in the north, and of 10% in the south."""
    random, rows = np.random.default_rng(0), []
    for number in range(POSTS):
        region = ("north", "south")[number % 2]
        shares = [0.7, 0.1, 0.1, 0.1] if region == "north" else [0.1, 0.3, 0.3, 0.3]
        word, subject = random.choice(list(FRAMES), p=shares), random.choice(SUBJECTS)
        filler = " ".join(random.choice(FILLER, 7))
        rows.append({
            "id": f"t{number}",
            "text": f"{subject} {word} {word} {word} @ann{number} {filler}",
            "lang": "en",
            "region": region,
            "subject": subject,
            # These answers never name health, so counting them would be far off.
            "GPT frame": "?" if number < 3 else FRAMES[word].replace("health", "4").upper(),
        })  # fmt: skip
    return pd.DataFrame(rows)


@pytest.fixture(scope="module")
def server():
    with chat_server(as_llm) as server:
        yield server


@pytest.fixture(scope="module")
def bench(tiny, server, tmp_path_factory):
    """Run once, then audited by the rule that made the posts, and run again."""
    bench, posts = Workbench(create_study(tmp_path_factory.mktemp("own"))), made_up_posts()
    bench.write(TWEETS, posts)
    bench.write("tweets/codes.csv", posts[["id"]].assign(trained=posts["text"].map(frame_of))[:150])
    bench.set(
        questions=QUESTIONS,
        files={TWEETS: {"labels": {"4": "other"}}},
        llm={"address": server.address, "model": "mock", "questions": ["prompted"]}
        | {"max_posts": SENT},
        sentences={"model": tiny["encoder"]},
        encoder={"backbone": tiny["nli"], "epochs": 10, "learning_rate": 0.01},
        themes={"count": 0},
        findings={"columns": ["region"]},
        audit={"posts": 200},
    )
    bench.built = bench.run(assets=["audit_sample"])
    for name in ("coal", "wind", *CODEBOOKS):
        sheet = pd.read_csv(bench.study.output / f"audit/{name}.csv")
        frames = sheet["text"].map(frame_of)
        stances = frames.map({"costs": "against"}).fillna("favor")
        bench.write(
            f"tweets/{name}.csv", sheet.assign(**{name: frames if name in CODEBOOKS else stances})
        )
    bench.run()
    return bench


@pytest.fixture
def copy(bench, tmp_path):
    return bench.copy_to(tmp_path / "copy")


def predictions(bench, name):
    return bench.table(f"{name}_predictions").merge(bench.table("posts")[["uid", "text"]])


def report(bench):
    return html.unescape((bench.study.output / "report.html").read_text("utf-8"))


@pytest.mark.parametrize("name", ["coal", "wind", *CODEBOOKS])
def test_each_way_of_answering_ends_in_corrected_shares_and_comparisons(bench, name):
    texts = made_up_posts()["text"]
    frames = texts[texts.str.contains("" if name in CODEBOOKS else name)].map(frame_of)
    true = frames if name in CODEBOOKS else frames.map({"costs": "against"}).fillna("favor")
    whole = "task == @name and by == 'all' and period == 'all' and retweets == 'with'"
    shares = bench.table("findings/trends").query(whole).set_index("label")
    assert set(shares["method"]) == {"corrected"}
    for label, share in true.value_counts(normalize=True).items():
        assert shares.loc[label, "share"] == pytest.approx(share, abs=0.08)
    clear = bench.table("findings/comparisons").query("task == @name and is_clear")
    assert set(clear["by"]) == {"region"} and {"costs", "against"} & set(clear["label"])
    assert bench.study.settings().asked[name].asks in report(bench)


def test_a_target_is_answered_by_the_shipped_model_where_it_is_mentioned(bench):
    rows = predictions(bench, "coal")
    assert (rows["model"] == "shipped").equals(rows["text"].str.contains("coal"))


def test_no_guess_is_made_for_a_codebook_that_nobody_answers(bench):
    assert predictions(bench, "unanswered").filter(regex="^(p_|model|unans)").isna().all(axis=None)
    assert "costs: <b>As named." in (bench.study.output / "audit/unanswered.csv").read_text("utf-8")


def test_a_column_is_read_with_its_codes_and_what_is_no_label_is_counted(bench):
    rows = predictions(bench, "elsewhere").dropna(subset="elsewhere")
    assert list(rows["elsewhere"]) == list(rows["text"].map(frame_of).replace("health", "other"))
    assert len(rows) == POSTS - 3 and set(rows["model"]) == {"answers"}
    assert "3 more are no label, such as '?'" in bench.built["elsewhere_answers"]["notes"]


def test_answers_in_a_second_copy_of_the_posts_count_and_are_scored(copy):
    posts = made_up_posts()
    copy.write(TWEETS, posts.drop(columns="GPT frame"))
    copy.set(files={"tweets/with_answers.csv": {"labels": {"4": "other"}}})
    copy.write("tweets/with_answers.csv", posts.drop(columns="subject"))
    copy.write(
        "tweets/coded.csv", posts[["id"]].assign(elsewhere=posts["text"].map(frame_of))[:200]
    )
    copy.run(assets=["evaluation"])
    assert predictions(copy, "elsewhere")["elsewhere"].count() == POSTS - 3
    scored = copy.table("held_out_predictions").query("task == 'elsewhere' and model == 'answers'")
    said = np.take(list(CODEBOOK["labels"]), np.stack(scored["probabilities"]).argmax(axis=1))
    assert list(said) == list(scored["label"].replace("health", "other")) and len(said) > 30


def test_answers_under_the_name_of_another_question_train_nothing(copy):
    copy.set(questions={"coal": QUESTIONS["coal"] | {"answers": "Stance"}})
    copy.write(TWEETS, made_up_posts().assign(stance="against"))
    copy.run(assets=["labels", "coal_predictions"])
    assert "stance" not in set(copy.table("labels")["task"])
    assert set(copy.table("coal_predictions")["coal"].dropna()) == {"against"}


def test_a_quoted_mention_is_neither_asked_about_nor_missing_an_answer(copy):
    copy.write("tweets/more.csv", {"text": ["> coal is bad\n\nthe sun is a heat"], "lang": "en"})
    copy.run(assets=["observations"])
    observed = copy.table("findings/observations").query("task == 'coal'")
    assert len(observed) == made_up_posts()["text"].str.contains("coal").sum()


def test_a_few_labels_train_the_regression_and_nothing_slower(bench):
    rows = predictions(bench, "trained")
    assert set(rows["model"]) == {"trained_regression"}
    assert (rows["trained"] == rows["text"].map(frame_of)).mean() > 0.7
    assert "cross-validation rows" in bench.built["trained_predictions"]["notes"]
    assert "cannot change the choice" in bench.built["trained_regression"]["notes"]
    assert bench.built["trained_encoder"]["notes"].startswith("Empty")
    assert "trained_regression" in set(bench.table("evaluation")["model"])


def test_a_fine_tuned_encoder_wins_and_five_labels_reach_the_report(bench):
    rows = predictions(bench, "subject")
    assert set(rows["model"]) == {"subject_encoder"}
    assert (rows["subject"] == rows["text"].str.split().str[0]).mean() > 0.6
    assert set(bench.table("findings/trends").query("task == 'subject'")["label"]) == set(SUBJECTS)
    assert all(label in report(bench) for label in SUBJECTS)


def test_the_llm_labels_a_sample_and_its_student_the_rest(bench, server):
    sent = [request["messages"][1]["content"] for request in server.requests[:SENT]]
    (summary,) = bench.table("llm_summary").itertuples()
    assert set(sent) == set(bench.table("prompted_llm_sample")["message"]) and "ann" not in str(
        sent
    )
    assert f"{SENT} posts (about " in bench.built["prompted_llm_sample"]["notes"]
    assert summary.no_label == [*map(as_llm, sent)].count("Hard to say.") > 0
    rows = predictions(bench, "prompted")
    by_llm = rows[rows["model"] == "llm"]
    assert len(by_llm) == SENT - summary.no_label
    assert list(by_llm["prompted"]) == list(by_llm["text"].map(frame_of))
    assert set(rows["model"]) == {"llm", "prompted_student_regression"}
    assert summary.test_rows > 10 and summary.low < summary.agreement > 0.6
    assert summary.statement in report(bench) and summary.prompt in report(bench)
    flat = pd.read_csv(bench.study.output / "export/shareable_labels.csv")
    assert (flat["prompted_model"] == "llm").sum() == len(by_llm)
    assert "prompted" not in {*bench.table("labels")["task"], *bench.table("evaluation")["task"]}


def test_a_study_under_the_cap_is_labelled_by_the_llm_and_nothing_is_paid_twice(copy, server):
    copy.write(TWEETS, made_up_posts().drop(columns="subject")[:200])
    copy.set(llm={"max_posts": 200})
    shutil.rmtree(copy.study.cache)
    earlier, count = set(copy.table("prompted_llm")["key"]), len(server.requests)
    copy.run(assets=["prompted_predictions"])
    new = set(copy.table("prompted_llm")["key"]) - earlier
    assert len(server.requests) - count == len(new) < 200
    rows = predictions(copy, "prompted")
    assert rows["prompted"].isna().equals(rows["text"].str.endswith(" we"))
    assert set(rows["model"].dropna()) == {"llm"}
    assert (
        score(["tax tax tax"], "prompted", model=copy.study.root, languages=[])
        .notna()
        .all(axis=None)
    )


def test_an_encoder_learns_from_the_llm_once_there_are_answers_enough(copy, server, monkeypatch):
    monkeypatch.setattr(server, "reply", lambda message: json.loads(message)["post"].split()[0])
    copy.write(TWEETS, made_up_posts().drop(columns="subject"))
    copy.set(llm={"questions": ["subject"], "max_posts": 500})
    copy.run(assets=["subject_predictions", "llm_summary"])
    rows = predictions(copy, "subject").query("model != 'llm'")
    assert list(rows["model"]) == ["subject_student_encoder"] * (POSTS - 500)
    assert (rows["subject"] == rows["text"].str.split().str[0]).mean() > 0.6
    card = (copy.study.output / "models/subject_student_encoder/README.md").read_text("utf-8")
    assert "model-labelled by mock" in card and copy.table("llm_summary")["agreement"][0] > 0.6


def test_the_llm_answers_a_built_in_question_and_its_student_beats_the_shipped_model(
    copy, server, monkeypatch
):
    def stance_of(text):
        return "deny" if frame_of(text) == "costs" else "believe"

    monkeypatch.setattr(server, "reply", lambda message: stance_of(json.loads(message)["post"]))
    copy.set(llm={"questions": ["stance"], "max_posts": 300}, stance_encoder={"epochs": 0})
    count = len(server.requests)
    copy.run()
    assert STANCE.meanings["deny"] in server.requests[count]["messages"][0]["content"]
    rows = predictions(copy, "stance")
    assert set(rows["model"]) == {"llm", "stance_student_regression"}
    is_right = (rows["stance"] == rows["text"].map(stance_of)).groupby(rows["model"]).mean()
    assert is_right["llm"] == 1 and is_right.min() > 0.8
    shares = copy.table("findings/trends").query("task == 'stance'")
    assert set(shares["method"]) == {"model count"}
    assert copy.table("llm_summary")["statement"][0] in report(copy)


def test_an_llm_that_never_gives_a_label_is_stopped_early(copy, server, monkeypatch):
    monkeypatch.setattr(server, "reply", lambda message: "<think>Well")
    copy.set(llm={"model": "thinker"})
    count = len(server.requests)
    (failure,) = failures(copy.execute(assets=["prompted_llm"]))
    assert "None of the first 30 answers" in failure and len(server.requests) == count + 30


def test_the_next_sheet_has_the_least_sure_posts_and_trains_when_it_comes_back(copy):
    sheet = pd.read_csv(copy.study.output / "to_label/trained-after-150-labels.csv")
    rows = predictions(copy, "trained")
    audited = pd.read_csv(copy.study.output / "audit/trained.csv")["text"]
    is_free = ~rows["text"].isin([*audited, *made_up_posts()["text"][:150]])
    top = np.sort(rows.filter(regex="^p_"), axis=1)
    margins = pd.Series(top[:, -1] - top[:, -2], rows["text"])[is_free.to_numpy()]
    assert set(sheet["passage"]) == set(margins.nsmallest(100).index)
    copy.write("tweets/round.csv", sheet.assign(trained=sheet["passage"].map(frame_of)[:40]))
    copy.run(assets=["labels"])
    assert (copy.table("labels")["task"] == "trained").sum() == 190
    assert len(copy.table("posts")) == POSTS


def test_adding_a_question_recomputes_nothing_of_the_others(copy):
    copy.set(questions={"solar": {"target": "solar power", "only": {"subject": "solar"}}})
    copy.set(questions={"added": CODEBOOK})
    codes = made_up_posts()[-100:]
    copy.write("tweets/added.csv", codes[["id"]].assign(added=codes["text"].map(frame_of)))
    asked = copy.study.settings().asked
    built = copy.run(assets=[f"{name}_predictions" for name in asked])
    others = set(asked) - {"solar", "added"}
    # Examples and answers are cut from the files' records again, and come out the same.
    assert {"solar_predictions", "added_regression"} <= set(built)
    assert not [
        n for n in built if others & set(n.split("_")) and not n.endswith(("_examples", "_answers"))
    ]
    scored = score(
        ["solar tax is the", "coal tax is the"], "solar", model=copy.study.root, languages=[]
    )
    assert list(scored["solar"].notna()) == [True, False]


@pytest.mark.parametrize("name", ["coal", "trained", "prompted", "subject"])
def test_score_answers_as_the_study_did(bench, name):
    rows = predictions(bench, name).query("model != 'llm'")[:40]
    posts = rows[["text"]].assign(lang="en", target="something else")
    scored = score(posts, name, model=bench.study.root)
    columns = list(rows.filter(regex="^p_"))
    np.testing.assert_allclose(scored[columns], rows[columns], atol=0.02)
    assert scored[name].notna().any()


def test_score_takes_a_regressions_folder_and_says_when_there_is_no_model(bench):
    folder = bench.study.output / "models/trained_regression"
    assert {file.suffix for file in folder.iterdir()} == {
        ".json",
        ".safetensors",
        ".md",
        ".csv",
        ".parquet",
    }
    assert (
        score(["coal tax tax tax"], "trained", model=folder, languages=[])["trained"][0] == "costs"
    )
    for name, told in {
        "unanswered": "no model",
        "elsewhere": "the column",
        "cole": "'coal'",
    }.items():
        with pytest.raises(PipelineError, match=told):
            score(["coal"], name, model=bench.study.root)


def test_a_model_of_an_earlier_codebook_labels_nothing(copy):
    copy.set(questions={"trained": {"labels": CODEBOOK["labels"] | {"justice": ""}}})
    with pytest.raises(PipelineError, match="has changed since its model was trained"):
        score(["coal"], "trained", model=copy.study.root)
    copy.run("score_only", ["trained_predictions"])
    assert copy.table("trained_predictions")["trained"].isna().all()


def test_a_question_about_replies_is_answered_in_each_way(tiny, tmp_path):
    bench, comments = Workbench(create_study(tmp_path)), pd.read_csv(SAMPLE / COMMENTS)
    tones = comments["body"].str.contains("the ").map({True: "calm", False: "heated"})
    comments = comments.drop(columns=["stance", "agreement"]).assign(guess=tones, learned=tones)
    bench.write(COMMENTS, comments)
    codebook = {"about": "replies", "labels": {"calm": "", "heated": ""}}
    questions = {
        "guessed": codebook | {"answers": "guess"},
        "learned": codebook,
        "prompted": codebook | {"only": {"guessed": "heated"}},
    }
    with chat_server(
        lambda message: "heated" * ("the " not in json.loads(message)["reply"])
    ) as llm:
        bench.set(
            questions=questions,
            llm={"address": llm.address, "model": "mock", "questions": ["prompted"]},
            sentences={"model": tiny["encoder"]},
        )
        bench.run(assets=[f"{name}_predictions" for name in questions])
    guessed, learned, prompted = (bench.table(f"{name}_predictions") for name in questions)
    assert list(guessed["guessed"]) == list(guessed["id"].map(tones.set_axis(comments["id"])))
    assert set(learned["model"]) == {"learned_regression"}
    assert prompted["prompted"].notna().equals(guessed["guessed"] == "heated")
    assert len(llm.requests) == prompted["prompted"].count() > 10
    pairs = bench.table("replies")[["parent_text", "reply_text"]]
    scored = score(pairs, "learned", model=tmp_path, languages=[])
    np.testing.assert_allclose(scored["p_calm"], learned["p_calm"], atol=0.02)
