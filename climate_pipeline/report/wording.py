"""The report's sentences about shares and differences.

A difference is claimed only from a row of `comparisons` that `is_clear`.
"""

from collections.abc import Iterable

import pandas as pd

from climate_pipeline.corpus.platforms import PLATFORMS
from climate_pipeline.findings.schemas import (
    AGAINST_ALL,
    CORRECTED,
    EMOTION,
    ENTITY,
    OVER_TIME,
    THEME,
)
from climate_pipeline.findings.scope import Scope
from climate_pipeline.questions import AGREEMENT, SENTIMENT, STANCE, TOPIC, Question

_CLIMATE_NOUNS = {(STANCE.name, "believe"): "belief", (STANCE.name, "deny"): "denial"}
_NOUNS = {
    (AGREEMENT.name, "agree"): "agreement",
    (AGREEMENT.name, "disagree"): "disagreement",
    (TOPIC.name, "on_topic"): "the share on topic",
}
_MOST_LABELS = 3
_PLURALS = {
    "platform": "platforms",
    "community": "communities",
    ENTITY: "entities",
    THEME: "themes",
}


def listed(items: Iterable[str], last: str = "and") -> str:
    *others, final = items
    return f"{', '.join(others)} {last} {final}" if others else final


def sentence(text: str) -> str:
    return f"{text[0].upper()}{text[1:]}."


def units(question: Question, scope: Scope) -> str:
    """What the question's shares are shares of."""
    is_filtered = scope.follows_stance(question) and bool(scope.terms)
    text = f"on-topic {question.table}" if is_filtered else question.table
    if question.mentions:
        text += f" that mention {listed(question.mentions, 'or')}"
    labels = [
        f"‘{label}’"
        for task, label in scope.conditions(question).items()
        if not (is_filtered and task == TOPIC.name)
    ]
    return f"{text} labelled {listed(labels)}" if labels else text


def group_name(by: str, group: str) -> str:
    if by == "platform" and group in PLATFORMS:
        return PLATFORMS[group].title
    return group


def basis(method: str) -> str:
    return "after correction by the audit" if method == CORRECTED else "by the model's count"


def stated(share: pd.Series) -> str:
    return f"{share['share']:.1%} ({share['low']:.1%} to {share['high']:.1%})"


def overall(shares: pd.DataFrame, question: Question, scope: Scope) -> str:
    """`shares` has the question's rows of `trends` for all groups and periods together."""
    first = shares.iloc[0]
    if question.headline:
        shares = shares[shares["label"].isin([question.labels[0], question.headline])]
    else:
        shares = shares.nlargest(_MOST_LABELS, "share")
    top = shares["label"].iloc[0]
    meaning = "" if question.headline else f" ‘{top}’ means: {question.meanings[top]}"
    parts = (f"{stated(share)} are ‘{share['label']}’" for _, share in shares.iterrows())
    return (
        f"{question.name.capitalize()}: of {first['denominator']:,} {units(question, scope)}, "
        f"{listed(parts)}, {basis(first['method'])}.{meaning}"
    )


def strongest(tests: pd.DataFrame, headline: str = "") -> pd.Series | None:
    """The clear difference whose interval lies farthest from 0, for the headline if it has one."""
    clear = tests[tests["is_clear"]]
    if (clear["label"] == headline).any():
        clear = clear[clear["label"] == headline]
    distances = pd.concat([clear["low"], -clear["high"]], axis=1).max(axis=1)
    return clear.loc[distances.idxmax()] if len(clear) else None


def finding(tests: pd.DataFrame, scope: Scope, headline: str = "") -> str:
    """What one family of tests shows, such as stance by community."""
    if tests.empty:
        return "There are too few rows to test a difference."
    if (test := strongest(tests, headline)) is None:
        return sentence(
            f"no clear {_sought(tests, scope)} was found, {basis(tests['method'].iloc[0])}"
        )
    alike = tests[tests["label"] == test["label"]]
    others = f" Clear differences: {alike['is_clear'].sum():,} of {len(alike):,} tested."
    is_beside_headline = headline and test["label"] != headline
    none = f" For ‘{headline}’, nothing clear was found." if is_beside_headline else ""
    return claim(test, scope) + others * (len(alike) > 1) + none


def claim(test: pd.Series, scope: Scope) -> str:
    """One clear difference, with its size."""
    is_up = test["difference"] > 0
    scale, unit = (1000, "per 1,000 words") if test["task"] == EMOTION else (100, "points")
    size = scale * abs(test["difference"])
    low, high = sorted(scale * abs(test[end]) for end in ("low", "high"))
    amount = f"{size:.1f} {unit} ({low:.1f} to {high:.1f})"
    if test["kind"] == OVER_TIME:
        change = f"{'rose' if is_up else 'fell'} by {amount} over all periods"
        return sentence(f"{subject(test, scope)} {change}, {basis(test['method'])}")
    shares = [
        f"{1000 * share:.1f} in {rows:,.0f} posts"
        if test["task"] == EMOTION
        else f"{share:.1%} of {rows:,.0f}"
        for share, rows in (test[["share", "rows"]], test[["against_share", "against_rows"]])
    ]
    here, there = _places(test)
    return sentence(
        f"{subject(test, scope)} is {'higher' if is_up else 'lower'} {here} ({shares[0]}) "
        f"than {there} ({shares[1]}): a gap of {amount}, {basis(test['method'])}"
    )


def subject(test: pd.Series, scope: Scope) -> str:
    task, label = test["task"], test["label"]
    # To be against another target than the climate is no denial.
    nouns = _NOUNS | _CLIMATE_NOUNS if TOPIC.name in scope.questions else _NOUNS
    return {
        EMOTION: f"the rate of words of {label}",
        THEME: f"the share of the theme ‘{label}’",
        SENTIMENT.name: f"the share of {label} mentions",
    }.get(task, nouns.get((task, label), f"the share of ‘{label}’"))


def _places(test: pd.Series) -> tuple[str, str]:
    by, group, against = test["by"], test["group"], test["against"]
    if test["task"] == SENTIMENT.name:
        return f"for {group}", "for other entities"
    if test["task"] == EMOTION:
        return f"in ‘{group}’ posts", f"in ‘{against}’ posts"
    if test["kind"] == AGAINST_ALL:
        if by == ENTITY:
            return f"where {group} is named", "elsewhere"
        return f"in the theme ‘{group}’", "in the others"
    place = {"platform": "on {}", "community": "in the community ‘{}’"}.get(
        by, "where {1} is ‘{0}’"
    )
    return place.format(group_name(by, group), by), place.format(group_name(by, against), by)


def _sought(tests: pd.DataFrame, scope: Scope) -> str:
    test = tests.iloc[0]
    if test["kind"] == OVER_TIME:
        return "trend over time"
    if test["task"] == EMOTION:
        return f"difference between ‘{test['group']}’ and ‘{test['against']}’ posts"
    what = subject(test, scope) if tests["label"].nunique() == 1 else test["task"]
    groups = _PLURALS.get(test["by"], f"the groups of {test['by']}")
    if test["kind"] == AGAINST_ALL:
        groups = f"any of the {groups} that were tested ({tests['group'].nunique():,}) and the rest"
    return f"difference in {what} between {groups}"
