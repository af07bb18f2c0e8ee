"""The report's section on one question: its shares, what differs, and how far to trust them."""

from collections.abc import Iterator

import pandas as pd

from climate_pipeline.findings.periods import FEWEST_ROWS
from climate_pipeline.findings.schemas import BETWEEN_GROUPS, CORRECTED, OVER_TIME
from climate_pipeline.findings.scope import MOST_GROUPS, OTHERS
from climate_pipeline.questions import Question
from climate_pipeline.report import validity
from climate_pipeline.report.audit_wording import audit_problems
from climate_pipeline.report.layout import Figure, Section
from climate_pipeline.report.results import Results
from climate_pipeline.report.trend_charts import AUDITED, shown_groups
from climate_pipeline.report.wording import finding, group_name, listed, stated, units

# The share of rows that would have to change their group, for both halves to have the same mix.
_LARGE_SHIFT = 0.1
_LITTLE_FREEDOM = 4


def question_section(question: Question, results: Results) -> Section:
    task, counted = question.name, units(question, results.scope)
    shares, audit = results.overall(task), results.rows("audit_summary", task=task)
    figures = [*_over_time(question, results), *_by_group(question, results)]
    section = Section(
        task.capitalize(),
        f"{question.asks} The base is {results.bases.loc[task, 'counted']:,} {counted}.",
        shares.assign(meaning=shares["label"].map(question.meanings)).to_dict("records"),
        warnings=[problem for _, row in audit.iterrows() for problem in audit_problems(row)],
        figures=[figure for figure in figures if figure.charts],
    )
    if shares.empty and results.bases.loc[task, "counted"]:
        section.warnings.append(
            "Nobody answers this question yet, so it has no shares. Fill in "
            f"output/audit/{task}.csv and put it into raw/."
        )
    if unanswered := results.bases.loc[task, "unanswered"]:
        section.warnings.append(
            f"Another {unanswered:,} {question.table} have no answer. Model counts leave them out. "
            "The audit is drawn from them too, so corrected shares include them."
        )
    if (shares["freedom"] < _LITTLE_FREEDOM).any():
        section.warnings.append(
            f"The intervals are wide because most of these {question.table} come from a few "
            "accounts or threads."
        )
    if len(shares):
        section.notes += [*_without_retweets(task, results), *_authors(question, results)]
        section.notes += validity.notes(question, results)
        section.tables += validity.tables(question, results)
    section.notes += [f"{one.finding} {one.note}" for one in figures if not one.charts]
    return section


def mix_shifts(task: str, results: Results) -> Iterator[str]:
    """A trend may only reflect which communities were collected when."""
    dated = results.rows("trends", task=task, retweets="with").query("period != 'all'")
    dated = dated.drop_duplicates(["by", "group", "period"])
    starts = dated["start"].drop_duplicates().sort_values()
    for by in ("platform", "community"):
        rows = dated[dated["by"] == by]
        is_late = rows["start"].isin(starts[len(starts) // 2 :])
        sizes = rows.groupby(["group", is_late])["denominator"].sum().unstack(fill_value=0)
        if sizes.shape[1] < 2:
            continue
        mix = sizes / sizes.sum()
        if (changes := (mix[True] - mix[False]).abs()).sum() / 2 >= _LARGE_SHIFT:
            group = changes.idxmax()
            yield (
                f"Take care: the mix by {by} shifts. {group_name(by, group)} has "
                f"{mix.loc[group, False]:.1%} of the rows in the earlier half of the periods, and "
                f"{mix.loc[group, True]:.1%} in the later half."
            )


def undated(task: str, results: Results) -> str:
    count = results.bases.loc[task, "undated"]
    return f" Left out: {count:,} without a date." if count else ""


def _over_time(question: Question, results: Results) -> Iterator[Figure]:
    task = question.name
    if len(tests := results.rows("comparisons", task=task, kind=OVER_TIME)):
        note = f"The test fits one straight line to {tests['rows'].iloc[0]:,} dated rows."
        note += undated(task, results)
        yield Figure(
            " ".join(
                [finding(tests, results.scope, question.headline), *mix_shifts(task, results)]
            ),
            results.charts("trends", f"{task} over time", f"{task} over time{AUDITED}"),
            note,
        )


def _by_group(question: Question, results: Results) -> Iterator[Figure]:
    task = question.name
    shares = results.rows("trends", task=task, retweets="with", period="all")
    for by, groups in shares[shares["by"] != "all"].groupby("by"):
        tests = results.rows("comparisons", task=task, kind=BETWEEN_GROUPS, by=by)
        if tests.empty and (
            groups["group"].nunique() == 1 and by not in results.scope.settings.columns
        ):
            continue
        findings = [
            finding(part, results.scope, question.headline) for _, part in tests.groupby("method")
        ]
        yield Figure(
            " ".join(findings) or f"Too few {question.table} to compare by {by}.",
            results.charts("trends", f"{task} by {by}", f"{task} by {by}{AUDITED}"),
            _left_out(groups.drop_duplicates("group"), results.bases.loc[task])
            + " Each share's interval is in export/trends.csv." * (not question.headline),
        )


def _left_out(groups: pd.DataFrame, base: pd.Series) -> str:
    shown = shown_groups(groups)["denominator"].sum()
    others = groups.loc[groups["group"] == OTHERS, "denominator"].sum()
    # Without a model, a group has a share only if it has enough audit labels.
    absent = "with a blank value" + ", or too few audit labels" * (len(base["models"]) == 0)
    counts = {
        f"in groups of fewer than {FEWEST_ROWS}": groups["denominator"].sum() - shown - others,
        f"beyond the {MOST_GROUPS} largest groups": others,
        absent: base["counted"] - groups["denominator"].sum(),
    }
    parts = [f"{count:,} {reason}" for reason, count in counts.items() if count]
    return f"Left out: {listed(parts)}." if parts else ""


def _without_retweets(task: str, results: Results) -> Iterator[str]:
    alone = results.overall(task, "without")
    if results.bases.loc[task, "retweets"] and len(alone):
        first = alone.iloc[0]
        parts = (f"{stated(share)} ‘{share['label']}’" for _, share in alone.iterrows())
        kind = "corrected shares" if first["method"] == CORRECTED else "model counts"
        yield (
            f"Without the {results.bases.loc[task, 'retweets']:,} retweets, the {kind} for "
            f"{first['denominator']:,} rows are {listed(parts)}."
        )


def _authors(question: Question, results: Results) -> Iterator[str]:
    rows = results.rows("active_authors", task=question.name).set_index("label")
    if rows.empty:
        return
    first, lead = rows.iloc[0], question.headline
    top = "1%" if first["authors"] >= 100 else "account"
    text = (
        f"Is it a few accounts? The most active {top} ({first['top_authors']:,} of "
        f"{first['authors']:,}) wrote {first['top_of_rows']:.1%} of the {first['rows']:,} "
        f"{question.table} whose author is known"
    )
    if lead in rows.index:
        text += f", and {rows.loc[lead, 'top_of_label']:.1%} of those that are ‘{lead}’"
    shares = rows[["share", "share_by_author"]].reindex(question.labels, fill_value=0)
    parts = (
        f"{row.share_by_author:.1%} ‘{row.Index}’ ({row.share:.1%})" for row in shares.itertuples()
    )
    yield (
        f"{text}. With one vote per account (in brackets, one per row), the model counts "
        f"{listed(parts)}."
    )
