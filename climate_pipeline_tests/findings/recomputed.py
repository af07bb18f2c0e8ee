"""The numbers in each part of a report, and those that its tables give without its code."""

import html
import re
from importlib.resources import files

import pandas as pd

# Dates, citations, versions, names that hold a digit, and the report's fixed words.
_NO_RESULT = re.compile(
    r"<(blockquote|dl|ul)\b.*?</\1>|<[^>]*>|\d+ \w{3} \d{4}|\b(19|20)\d\d\b|\d+\.\d+\.\d[\w.+]*"
    r"|revision \w+|[^\W\d][\w-]*\d[\w.@/-]*|95%|most active 1%|1,000 words|fewer than 30"
    r"|at most 12|in 30 posts|100 commonest|at 5%|from 0 to 100",
    re.DOTALL,
)
_PARTS = re.compile(r"<(?:article|section) id=.*?<h[23]>(.*?)</h[23]>", re.DOTALL)


def numbers_by_part(page):
    _, *pieces = _PARTS.split(page)
    return dict(zip(pieces[::2], map(_numbers, pieces[1::2]), strict=True))


def _numbers(text):
    return set(re.findall(r"\d+(?:[,.]\d+)*%?", html.unescape(_NO_RESULT.sub(" ", text))))


def _as(form, *columns):
    return {form.format(value) for column in columns for value in pd.Series(column).dropna()}


def _counts(*columns):
    return _as("{:,.0f}", *columns)


def _shares(rows, *names):
    return _as("{:.1%}", *(rows[name] for name in names))


def _tested(tests, scale=100):
    """Only a clear difference may show its figures."""
    clear, families = tests[tests["is_clear"]], tests.groupby(["task", "by", "method", "label"])
    sizes = (scale * clear[name].abs() for name in ("difference", "low", "high"))
    rates = (scale * clear[name] for name in ("share", "against_share") if scale != 100)
    return (
        _as("{:.1f}", *sizes, *rates)
        | _shares(clear, "share", "against_share")
        | _counts(tests.groupby(["task", "by"])["group"].nunique())
        | _counts(clear["rows"], clear["against_rows"], families.size(), families["is_clear"].sum())
    )


def _intervals(tests):
    return _as("{:.1f}", *(100 * tests[name] for name in ("share", "share_low", "share_high")))


def _public_scores(task):
    found = set()
    for file in files("climate_pipeline").joinpath("shipped").glob("*/scores.csv"):
        rows = pd.read_csv(file).query(f"task == '{task}' and subset == 'all'")
        found |= _shares(rows.query("metric in ('precision', 'recall')"), "value")
        rows = rows.query("metric == 'f1'")
        found |= _as("{:.1f}", *(100 * rows[name] for name in ("value", "low", "high")))
        found |= _counts(rows["rows"]) | _numbers(" ".join(rows["provenance"].dropna()))
    return found


def _question(bench, task):
    def rows(name):
        return bench.table(f"findings/{name}").query("task == @task", local_dict={"task": task})

    counted, whole = rows("observations").query("counted"), rows("trends").query("period == 'all'")
    overall, audit = whole.query("by == 'all'"), rows("audit_summary")
    groups = counted["groups"].explode().map(lambda part: (part["by"], part["group"].lower()))
    sizes = pd.DataFrame(groups.tolist(), columns=["by", "group"]).value_counts()
    shown = whole.query("retweets == 'with'").drop_duplicates(["by", "group"])
    authors = counted.dropna(subset=["author", "label"]).groupby(["platform", "author"])["label"]
    by_author = authors.value_counts(normalize=True).groupby("label").sum() / authors.ngroups
    audited = rows("audited_rows").dropna()
    right = audited.query("label == predicted").groupby("label")["weight"].sum()
    scores = (right / audited.groupby(side)["weight"].sum() for side in ("label", "predicted"))
    tests = rows("comparisons")
    return (
        _public_scores(task)
        | _counts([len(counted), counted["is_retweet"].sum(), counted["time"].count()])
        | _counts([counted["time"].isna().sum()], overall["denominator"], overall["audit_labels"])
        | _counts(len(counted) - shown.groupby("by")["denominator"].sum())
        | _counts(sizes[sizes < 30].groupby("by").sum())
        | _shares(overall, "share", "low", "high")
        | _tested(tests[~tests["by"].isin(["entity", "theme"])])
        | _counts([authors.ngroups, -(-authors.ngroups // 100), authors.size().sum()])
        | _as("{:.1%}", by_author, [0], *scores)
        | _shares(rows("active_authors"), "top_of_rows", "top_of_label", "share")
        | _counts(audit["coders"], audit["double_coded"], audit["unsettled"])
        | _as("{:.2f}", audit["alpha"])
        | _counts([0, len(audited)], audited.groupby(["label", "predicted"]).size())
        | _counts(audited["label"].value_counts())
    )


def recomputed(bench):
    parts = {task.capitalize(): _question(bench, task) for task in bench.study.settings().asked}
    tests, read = bench.table("findings/comparisons"), bench.table("row_counts").iloc[:, 1:]
    posts, themes = bench.table("posts"), bench.table("findings/themes").query("period == 'all'")
    emotions = bench.table("findings/emotion_profiles").query(
        "period == 'all' and retweets == 'with' and stance == 'all'"
    )
    topics = bench.table("topic_predictions")["topic"].value_counts()
    entities = bench.table("findings/entity_profiles").query("retweets == 'with'")
    counted = bench.table("findings/observations").query("task == 'stance' and counted")
    undated = _counts([counted["time"].isna().sum()])
    questions = set().union(*parts.values())
    return parts | {
        "Findings": questions | _counts([len(posts)], topics, read.sum()) | _tested(tests),
        "What people talk about": _tested(tests.query("by == 'theme' or task == 'theme'"))
        | _counts(themes["posts"], [themes["posts"].sum()])
        | _intervals(tests.query("by == 'theme'"))
        | undated
        | _shares(themes, "share"),
        "How they feel about whom": _tested(tests.query("by == 'entity'"))
        | _intervals(tests.query("task == 'sentiment'"))
        | _counts([entities["entity"].nunique()], entities["posts"]),
        "Words of emotion": _tested(tests.query("task == 'emotion'"), 1000)
        | _counts(emotions["words"], emotions["denominator"])
        | undated
        | _as("{:.1f}", 1000 * emotions["emotion_words"] / emotions["words"]),
        "What was read": _counts(
            read.stack(), bench.table("file_readings").select_dtypes("number").stack()
        ),
        "Methods": questions | _counts([len(tests)]),
    }
