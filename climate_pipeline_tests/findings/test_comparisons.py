"""What is claimed about groups and trends, and what is not."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

from climate_pipeline.errors import PipelineError
from climate_pipeline.findings import comparisons
from climate_pipeline.findings.comparisons import gaps, trend_tests
from climate_pipeline.findings.counts import counted_shares, counted_slopes
from climate_pipeline.findings.schemas import BETWEEN_GROUPS
from climate_pipeline.findings.scope import Scope, topic_terms
from climate_pipeline.questions import STANCE, TOPIC
from climate_pipeline.report.question_section import mix_shifts
from climate_pipeline.report.results import Results
from climate_pipeline.report.wording import finding
from climate_pipeline.settings import Findings, Settings
from climate_pipeline_tests.findings.simulated import Simulation, made_up_posts, model_answers

BY_PARTY = Settings(findings={"columns": ["party"]})
SCOPE = Scope(BY_PARTY.asked, BY_PARTY.findings)


def denial(study, by):
    tests = study.build("trends", "comparisons").query("task == 'stance' and label == 'deny'")
    return tests[tests["by"] == by]


def test_the_clustered_variances_are_statsmodels(tmp_path):
    random = np.random.default_rng(0)
    threads = np.repeat(np.arange(50), 20)
    hits = (random.random(1000) < random.beta(2, 4, 50)[threads]).astype(int)
    rows = pd.DataFrame({"thread_cluster": threads, "author_cluster": range(1000), "hit": hits})
    rows.assign(x=threads % 10 / 9, whole="all").to_parquet(table := tmp_path / "units.parquet")
    units = "WITH units AS (SELECT *, [hit] AS hits FROM read_parquet($table))"
    share = counted_shares(units, ["whole"], ["yes"], table=table).iloc[0]
    slope = counted_slopes(units, ["yes"], table=table).iloc[0]

    clustered = {"cov_type": "cluster", "cov_kwds": {"groups": threads}}
    mean = sm.OLS(hits, np.ones(1000)).fit(**clustered)
    line = sm.OLS(hits, sm.add_constant(threads % 10 / 9)).fit(**clustered)
    variance = hits.var() / share["effective_rows"]
    assert (variance, share["freedom"]) == pytest.approx((mean.bse[0] ** 2, 49), rel=0.01)
    assert slope["slope"] == pytest.approx(line.params[1])
    assert slope["variance"] == pytest.approx(line.bse[1] ** 2, rel=0.03)


def test_at_most_one_study_in_twenty_claims_anything_in_clustered_noise(tmp_path):
    """Each study is one label here, so that all take a single query."""
    random, studies = np.random.default_rng(1), [f"{number:03}" for number in range(200)]
    authors, threads = random.zipf(1.3, 1500) % 600, random.integers(100, size=1500)
    leanings = random.normal(size=(600, 200))[authors] + random.normal(size=(100, 200))[threads]
    hits = random.random(leanings.shape) < 1 / (1 + np.exp(np.linspace(0, 5, 200) - leanings))
    rows = pd.DataFrame({"author_cluster": authors, "thread_cluster": threads, "x": threads / 99})
    rows = rows.assign(hits=list(hits.astype(int)), group=(threads % 2).astype(str))
    rows.to_parquet(table := tmp_path / "units.parquet")
    units = "WITH units AS (FROM read_parquet($table))"
    shares = counted_shares(units, ["group"], studies, table=table)
    about = {"task": "stance", "corpus": "study", "kind": BETWEEN_GROUPS, "by": "community"}
    pairs = gaps(*(rows for _, rows in shares.groupby("group"))).assign(**about)
    trends = trend_tests(counted_slopes(units, studies, table=table), "stance", "study")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(comparisons, "ALPHA", comparisons.ALPHA * len(studies))
        tests = comparisons.compare([pairs, trends])
    assert set(tests["alpha"].round(6)) == {0.025}
    assert tests.groupby("label")["is_clear"].any().mean() <= 0.05


def test_a_gap_of_ten_points_and_a_trend_are_found_but_nothing_else(tmp_path):
    is_red, lateness = np.arange(2000) % 2, np.arange(2000) / 2000
    posts = made_up_posts(
        0,
        2000,
        0.05 + 0.1 * is_red + 0.15 * lateness,
        topic="on_topic",
        party=np.where(is_red, "red", "blue"),
        community=[f"r{number}" for number in np.arange(2000) // 2 % 15],
    )
    study = Simulation(tmp_path, posts, BY_PARTY)
    (gap,) = denial(study, "party").itertuples()
    assert gap.is_clear and (gap.group, gap.against) == ("red", "blue") and gap.low < 0.1 < gap.high
    tests = pd.read_parquet(study.path("comparisons"))
    assert tests["alpha"].sum() == pytest.approx(0.05)
    assert finding(tests.query("task == 'stance' and by == 'time'"), SCOPE, "deny").startswith(
        "Denial rose"
    )
    noise = tests.query("by == 'community' or task != 'stance'")
    assert len(noise) > 300 and not noise["is_clear"].any()
    assert finding(noise.query("task == 'stance'"), SCOPE).startswith(
        "No clear difference in stance"
    )


@pytest.mark.parametrize("column", ["author", "thread", "text"])
def test_one_account_thread_or_retweeted_text_makes_no_difference_clear(tmp_path, column):
    is_red, is_flood = np.arange(2000) < 1000, np.arange(2000) < 400
    posts = made_up_posts(
        1, 2000, np.where(is_flood, 1, 0.1), party=np.where(is_red, "red", "blue")
    )
    posts[column] = np.where(is_flood, "the same", posts["uid"])
    posts["is_retweet"] = is_flood & (column == "text")
    gap = denial(Simulation(tmp_path, posts, BY_PARTY), "party").iloc[0]
    assert gap["difference"] > 0.25 and not gap["is_clear"]


def test_the_audit_removes_a_gap_and_a_trend_that_are_the_models_error(tmp_path):
    is_late = np.arange(3000) >= 1500
    posts = made_up_posts(2, 3000, party=np.where(is_late, "red", "blue"), community=is_late)
    stances = model_answers(STANCE, posts["stance"], bias=3.5 * is_late)
    study = Simulation(tmp_path, posts.astype({"community": str}), BY_PARTY, {"stance": stances})
    counted = denial(study, "party"), denial(study, "time")
    assert all(test["is_clear"].item() for test in counted)
    results = Results("study", SCOPE, {"trends": study.path("trends")}, tmp_path)
    assert "the mix by community shifts" in next(mix_shifts("stance", results))

    study.hand_in(done=study.filled_in("stance"))
    tests = study.build("trends", "comparisons").query("task == 'stance' and label == 'deny'")
    assert set(tests["method"]) == {"corrected"} and not tests["is_clear"].any()


def test_blanks_are_no_group_and_amounts_are_binned(tmp_path):
    party = ["Red", "red ", "Red", "N/A", "", "Blue"] * 100
    posts = made_up_posts(3, 600, party=party, upvotes=np.arange(600) % 100, wave=[1, 2] * 300)
    settings = Settings(findings={"columns": ["party", "upvotes", "wave"], "topic_terms": []})
    trends = Simulation(tmp_path, posts, settings).build("trends")
    shares = trends.query("task == 'stance' and period == 'all'")
    sizes = shares.groupby(["by", "group"])["denominator"].first()
    assert sizes["party"].to_dict() == {"Red": 300, "Blue": 100} and len(sizes["wave"]) == 2
    assert sizes["upvotes"].to_dict() == dict.fromkeys(
        ["up to 24", "over 24, up to 49", "over 49, up to 74", "over 74"], 150
    )


def test_counts_as_platforms_write_them_are_numbers_and_user_names_are_refused(tmp_path):
    likes = [*map(str, range(60)), *(f"1.{n}K" for n in range(10)), *["2 M"] * 9, "hidden"]
    posts = made_up_posts(3, 80, likes=likes, about=["@ann", "@bob"] * 40)
    settings = Settings(findings={"columns": ["likes"], "topic_terms": []})
    shares = Simulation(tmp_path, posts, settings).build("trends").query("task == 'stance'")
    sizes = (
        shares.query("by == 'likes' and period == 'all'").groupby("group")["denominator"].first()
    )
    assert (sizes["over 59"], sizes["not a number"], sizes.sum()) == (19, 1, 80)
    with pytest.raises(PipelineError, match="the groups of 'about' are user names"):
        Simulation(tmp_path, posts, Settings(findings={"columns": ["about"]}))


def test_a_theme_is_tested_against_the_other_themes_and_not_against_posts_without_one(tmp_path):
    theme = np.array(["a", "b", None] * 1000)
    posts = made_up_posts(5, 3000, np.select([theme == "a", theme == "b"], [0.4, 0.3]))
    study = Simulation(tmp_path, posts, Settings(findings={"topic_terms": []}))
    posts[["uid"]].assign(theme=theme).dropna().to_parquet(study.path("post_themes"))
    tests = study.build("trends", "comparisons").query("by == 'theme'").set_index("group")
    denial = (study.answers["stance"]["stance"] == "deny").groupby(theme).mean()
    assert list(tests.loc[["a", "b"], "against_share"]) == pytest.approx(list(denial[["b", "a"]]))
    assert (
        tests["is_clear"].all() and tests["share"].between(tests.share_low, tests.share_high).all()
    )


def test_the_users_terms_decide_in_place_of_the_topic_question(tmp_path):
    posts = made_up_posts(4, 90, thread=[*"abc"] * 30, topic="off_topic")
    posts.loc[0, "thread_title"], posts.loc[1, "text"] = "Glaciers melt", "#SaveGlaciers"
    answers = {"topic": model_answers(TOPIC, posts["topic"], bias=99)}
    study = Simulation(tmp_path, posts, Settings(findings={"topic_terms": ["glacier"]}), answers)
    assert study.overall("stance", "deny")["denominator"] == len(study.sheets()["stance"]) == 31
    assert topic_terms(Findings(), "nuclear power") == ["nuclear power"]
