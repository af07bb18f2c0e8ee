"""What the page opens with: what was counted, and the main findings."""

from collections.abc import Iterator

import pandas as pd

from climate_pipeline.corpus.platforms import PLATFORMS
from climate_pipeline.findings.schemas import AGAINST_ALL, BETWEEN_GROUPS, CORRECTED, OVER_TIME
from climate_pipeline.questions import BUILT_IN, CLAIM, TOPIC, Question
from climate_pipeline.report.question_section import mix_shifts
from climate_pipeline.report.results import Results
from climate_pipeline.report.timeline import span
from climate_pipeline.report.wording import claim, listed, overall, strongest, subject
from climate_pipeline.runtime.parquet import query_frame
from climate_pipeline.schemas import OWN_CORPUS

MOST_HEADLINES = 5

_POSTS = """
SELECT file, count(*) AS posts FROM read_parquet($posts) WHERE corpus = $corpus GROUP BY file
"""
_NOT_READ = {
    "bot": "by bots or moderators",
    "deleted": "empty or deleted",
    "duplicate": "duplicate",
    "filtered": "filtered out",
    "rejected": "unreadable",
}


def in_reading_order(results: Results) -> list[Question]:
    """Stance and claims, then the study's own questions, and last the rest."""
    asked = [one for task, one in results.scope.questions.items() if task in results.bases.index]
    first = (results.scope.stance.name, CLAIM.name)
    return sorted(
        asked, key=lambda one: (one.name not in first, one.name in BUILT_IN, one == TOPIC)
    )


def headlines(results: Results) -> list[str]:
    stance, *others = in_reading_order(results)
    shares = [
        overall(rows, question, results.scope)
        for question in others
        if question != TOPIC and len(rows := results.overall(question.name))
    ]
    tests = results.rows("comparisons", task=stance.name, label=stance.headline)
    lead = (
        [overall(rows, stance, results.scope)] if len(rows := results.overall(stance.name)) else []
    )
    found = [*lead, *_differences(tests, results), *shares]
    if (test := strongest(tests[tests["kind"] == AGAINST_ALL])) is not None:
        found.append(claim(test, results.scope))
    return found[:MOST_HEADLINES]


def _differences(tests: pd.DataFrame, results: Results) -> Iterator[str]:
    groups, trends = (tests[tests["kind"] == kind] for kind in (BETWEEN_GROUPS, OVER_TIME))
    if (groups["method"] == CORRECTED).any():
        groups = groups[groups["method"] == CORRECTED]
    unclear = []
    for rows, sought in ((groups, "difference between groups"), (trends, "trend over time")):
        if (test := strongest(rows)) is None:
            unclear += [sought] * bool(len(rows))
        elif test["kind"] == OVER_TIME:
            yield " ".join([claim(test, results.scope), *mix_shifts(test["task"], results)])
        else:
            yield claim(test, results.scope)
    if unclear:
        corrected = " that the audit covers" * bool((groups["method"] == CORRECTED).any())
        sought = listed(unclear, "or").replace("groups", f"groups{corrected}")
        yield f"No clear {sought} was found in {subject(tests.iloc[0], results.scope)}."


def what_was_counted(results: Results) -> str:
    stance = results.bases.loc[results.scope.stance.name]
    files = query_frame(_POSTS, posts=results.tables["posts"], corpus=results.corpus)
    counts = pd.read_parquet(results.tables["row_counts"]).set_index("file")
    is_own = counts.index.str.startswith("raw/") & (results.corpus == OWN_CORPUS)
    fates = counts[is_own | counts.index.isin(files["file"])].sum()
    posts, foreign = files["posts"].sum(), fates["other_language"]
    dates = f", {span(stance['first'], stance['last'])} (UTC)" if pd.notna(stance["first"]) else ""
    platforms = listed(PLATFORMS[name].title for name in results.platforms)
    left_out = {
        "off topic": stance["rows"] - stance["counted"],
        "in another language": foreign,
        "without a text to label": max(0, posts - stance["rows"] - foreign),
    }
    sentences = [
        f"{posts:,} posts from {platforms}{dates}.",
        f"Figures about stance count the {stance['counted']:,} that are on topic"
        + _counted(", and leave out {}", left_out)
        + ".",
        f"Retweets count as posts in every figure, and {stance['retweets']:,} of those on topic "
        "are retweets." * bool(stance["retweets"]),
        _counted(
            "Rows of the files that never became posts: {}.",
            {reason: fates.get(fate, 0) for fate, reason in _NOT_READ.items()},
        ),
    ]
    return " ".join(filter(None, sentences))


def _counted(form: str, counts: dict[str, int]) -> str:
    parts = [f"{count:,} {reason}" for reason, count in counts.items() if count]
    return form.format(listed(parts)) if parts else ""
