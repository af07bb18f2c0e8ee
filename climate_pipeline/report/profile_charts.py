"""Charts of themes, entities and emotions. What differs clearly is for `comparisons` to say."""

from collections.abc import Iterator

import pandas as pd

from climate_pipeline.findings.periods import FEWEST_ROWS
from climate_pipeline.questions import SENTIMENT, STANCE
from climate_pipeline.report import plots
from climate_pipeline.report.charts import Chart
from climate_pipeline.report.timeline import timeline
from climate_pipeline.schemas import EMOTIONS

MOST_ENTITIES = 12
_MOST_LINES = 4


def theme_charts(themes: pd.DataFrame) -> Iterator[Chart]:
    for corpus, rows in themes.groupby("corpus"):
        whole = rows[rows["period"] == "all"].sort_values("posts", ascending=False)
        for name, column, size, what in (
            ("denial", STANCE.headline, "posts", "On-topic posts that deny"),
            ("contested", "disagreement", "pairs", "Replies that disagree"),
        ):
            if len(shown := _named(whole[whole[size] >= FEWEST_ROWS], "theme", size)):
                title = f"{what}, by theme ({size})\nModel counts"
                figure = plots.share_bars(shown[column].sort_values(ascending=False), title)
                yield Chart(name, f"{what}, by theme.", figure, corpus)
        if len(dated := rows[rows["period"] != "all"]):
            series = {name: dated[dated["theme"] == name] for name in whole["theme"][:_MOST_LINES]}
            what = "The largest themes' shares of the on-topic posts"
            yield Chart("over time", f"{what}.", timeline(series, what), corpus)


def entity_charts(profiles: pd.DataFrame) -> Iterator[Chart]:
    for corpus, rows in profiles.query("retweets == 'with'").groupby("corpus"):
        rows = rows.assign(size_rank=rows["posts"].rank(method="first", ascending=False))
        if len(top := _first(rows, "size_rank", "posts")):
            what = "The author's attitude, by entity"
            title = f"{what} (on-topic posts)\nModel counts, for the entities in most posts"
            yield Chart(
                "sentiment", f"{what}.", plots.stacked(top[[*SENTIMENT.labels]], title), corpus
            )
        if len(top := _first(rows, "denial_rank", "posts")):
            what = "Stance, by entity"
            title = f"{what} (on-topic posts)\nModel counts, ranked with an allowance for few posts"
            yield Chart("denial", f"{what}.", plots.stacked(top[[*STANCE.labels]], title), corpus)
        if len(top := _first(rows, "contested_rank", "pairs")):
            what = "Replies that disagree, by entity"
            title = f"{what} (pairs)\nModel counts, ranked with an allowance for few pairs"
            yield Chart(
                "contested", f"{what}.", plots.share_bars(top["disagreement"], title), corpus
            )


def emotion_charts(profiles: pd.DataFrame) -> Iterator[Chart]:
    for corpus, rows in profiles.query("retweets == 'with'").groupby("corpus"):
        camps = rows.query("period == 'all' and stance != 'all' and denominator >= @FEWEST_ROWS")
        if camps["stance"].nunique() > 1:
            sizes = camps.groupby("stance")["denominator"].first()
            names = {
                label: f"{label} ({sizes[label]:,})" for label in STANCE.labels if label in sizes
            }
            rates = 1000 * camps.pivot(index="emotion", columns="stance", values="rate")
            rates = rates.reindex(EMOTIONS)[list(names)].rename(columns=names)
            what = "Words of each emotion per 1,000 words, by the model's stance label"
            yield Chart("by stance", f"{what}.", plots.dots(rates, f"{what} (posts)"), corpus)
        if len(dated := rows.query("period != 'all' and stance == 'all'")):
            commonest = dated.groupby("emotion")["rate"].mean().nlargest(_MOST_LINES).index
            dated = dated.assign(share=dated["rate"])
            series = {emotion: dated[dated["emotion"] == emotion] for emotion in commonest}
            what = "The commonest emotions' shares of the words in on-topic posts"
            yield Chart("over time", f"{what}.", timeline(series, what), corpus)


def _first(rows: pd.DataFrame, rank: str, size: str) -> pd.DataFrame:
    ranked = rows[rows[size] >= FEWEST_ROWS].dropna(subset=rank).sort_values(rank)
    return _named(ranked.head(MOST_ENTITIES), "entity", size)


def _named(rows: pd.DataFrame, name: str, size: str) -> pd.DataFrame:
    return rows.set_axis([f"{row[name]} ({row[size]:,})" for _, row in rows.iterrows()])
