"""The papers' figures, and a chart for each of their tables."""

from collections.abc import Iterator

import pandas as pd

from climate_pipeline.papers.comparison import WITHIN_NOISE, headline_rows
from climate_pipeline.questions import AGREEMENT, STANCE
from climate_pipeline.report import plots
from climate_pipeline.report.charts import Chart
from climate_pipeline.report.quality_charts import marked
from climate_pipeline.schemas import EMOTIONS

_FEWEST_PAIRS = 10


def comparison_charts(table: pd.DataFrame) -> Iterator[Chart]:
    scored = headline_rows(table).query("subset == 'all'").dropna(subset="value")
    for corpus, rows in scored.groupby("corpus"):
        rows = rows.set_index(rows["variant"].map(short_name))
        verdicts = rows["verdict"].dropna()
        sentence = (
            f"Paired differences within noise on {rows['rows'].iloc[0]:,.0f} test rows: "
            f"{(verdicts == WITHIN_NOISE).sum()} of {len(verdicts)}."
        )
        title = f"Test F1 on {corpus}, with 95% intervals{marked(rows)}"
        yield Chart("f1", sentence, plots.share_bars(rows["value"], title, rows), corpus)


def short_name(variant: str) -> str:
    """Without the publisher, or the folders, before a backbone's name."""
    return " ".join(word.rpartition("/")[2] for word in variant.split())


def leakage_charts(table: pd.DataFrame) -> Iterator[Chart]:
    for corpus, rows in table.set_index("split").groupby("corpus"):
        sentence = " ".join(
            f"{split.capitalize()}: {seen:.0%} of the test rows have their pair in training."
            for split, seen in rows["seen"].items()
        )
        title = f"A diagnostic, not a result: macro-F1 of one model under two splits of {corpus}"
        yield Chart("leakage", sentence, plots.share_bars(rows["value"], title, rows), corpus)


def attention_charts(table: pd.DataFrame) -> Iterator[Chart]:
    for corpus, rows in table.groupby("corpus"):
        low, high = rows["attention"].quantile([0.05, 0.95])
        sentence = (
            f"Nine in ten replies give their parent between {low:.2f} and {high:.2f} of their "
            "attention, and themselves the rest."
        )
        title = "Figure 2: held-out pairs by attention to the parent, over heads and layers"
        yield Chart("attention", sentence, plots.histogram(rows["attention"], title), corpus)


def entity_attention_charts(table: pd.DataFrame) -> Iterator[Chart]:
    for corpus, rows in table.groupby("corpus"):
        groups = {label: part["attention"] for label, part in rows.groupby("label")}
        means = ", ".join(f"{values.mean():.3f} for {label}" for label, values in groups.items())
        title = "Figure 5: attention for the entities most tied to each label"
        yield Chart("attention", f"Its mean is {means}.", plots.boxes(groups, title), corpus)


def entity_label_charts(table: pd.DataFrame) -> Iterator[Chart]:
    for corpus, rows in table.query("pairs >= @_FEWEST_PAIRS").groupby("corpus"):
        rows = rows.set_index(rows["entity"] + " (" + rows["pairs"].astype(str) + ")")
        top = rows.head(30)
        sides = top[["parent_sentiment", "reply_sentiment"]].set_axis(["parent", "reply"], axis=1)
        warmer = (sides["reply"] > sides["parent"]).sum()
        yield Chart(
            "sentiment",
            f"Replies are more positive than parents for {warmer} of {len(top)} entities.",
            plots.dots(sides, "Figure 3: mean sentiment by entity (pairs), from -1 to 1"),
            corpus,
        )
        yield Chart(
            "labels",
            f"Disagreement runs from {top['disagree'].min():.0%} to {top['disagree'].max():.0%}.",
            plots.stacked(top[list(AGREEMENT.labels)], "Appendix A: labels by entity (pairs)"),
            corpus,
        )
        ranked = rows.dropna(subset="parent_sentiment").sort_values("disagree")["parent_sentiment"]
        if third := len(ranked) // 3:
            least, most = ranked.iloc[:third], ranked.iloc[-third:]
            yield Chart(
                "sentiment and disagreement",
                f"The median is {most.median():.2f} for the third of the entities with most "
                f"disagreement, and {least.median():.2f} for the third with least.",
                plots.boxes(
                    {"least disagreement": least, "most disagreement": most},
                    "Figure 4: the entities' mean parent sentiment",
                ),
                corpus,
            )


def emotion_charts(table: pd.DataFrame) -> Iterator[Chart]:
    for corpus, rows in table.groupby("corpus"):
        shares = rows.pivot(index="emotion", columns="label", values="share")
        shares = shares.reindex(index=EMOTIONS, columns=STANCE.labels)
        yield Chart(
            "emotions",
            "As in the paper, the topic's own words count: 'change' carries fear.",
            plots.dots(shares, f"Posts in {corpus} with a word for each emotion", are_shares=True),
            corpus,
        )
