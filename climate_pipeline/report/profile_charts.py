"""Charts of entities and emotions. They leave retweets out, or one viral post would decide them."""

from collections.abc import Iterator

import pandas as pd

from climate_pipeline.findings.entities import FEWEST_ROWS
from climate_pipeline.report import plots
from climate_pipeline.report.charts import Chart
from climate_pipeline.report.timeline import timeline
from climate_pipeline.schemas import EMOTIONS, LABELS

_MOST_ENTITIES = 10
_STANCES = list(LABELS["stance"])


def entity_charts(profiles: pd.DataFrame) -> Iterator[Chart]:
    for corpus, rows in profiles.query("retweets == 'without'").groupby("corpus"):
        if len(top := _first(rows, "contested_rank", "pairs")):
            first = top.iloc[0]
            yield Chart(
                "contested",
                f"The most contested entity is {first['entity']}: the model counts "
                f"{first['disagreement']:.0%} disagreement in its {first['pairs']:,} pairs.",
                plots.share_bars(
                    top["disagreement"],
                    "Replies that disagree, by entity (pairs)\n"
                    "Model counts, ranked with an allowance for few pairs",
                ),
                corpus,
            )
        if len(top := _first(rows, "denial_rank", "on_topic_posts")):
            first = top.iloc[0]
            yield Chart(
                "denial",
                f"Denial gathers around {first['entity']}: the model counts it in "
                f"{first['deny']:.0%} of its {first['on_topic_posts']:,} on-topic posts.",
                plots.stacked(
                    top[_STANCES],
                    "Stance by entity (on-topic posts, no retweets)\n"
                    "Model counts, ranked with an allowance for few posts",
                ),
                corpus,
            )
        rows = rows.assign(rank=rows["posts"].rank(method="first", ascending=False))
        if len(top := _first(rows[rows["posts"] >= FEWEST_ROWS], "rank", "posts")):
            yield _most_mentioned(top, corpus)


def _first(rows: pd.DataFrame, rank: str, size: str) -> pd.DataFrame:
    top = rows.dropna(subset=rank).sort_values(rank).head(_MOST_ENTITIES)
    return top.set_axis([f"{row['entity']} ({row[size]:,})" for _, row in top.iterrows()])


def _most_mentioned(top: pd.DataFrame, corpus: str) -> Chart:
    first = top.iloc[0]
    sentence = f"The most mentioned entity is {first['entity']}, in {first['posts']:,} posts."
    title = (
        "Share of mentions that lean positive, by entity (posts)\n"
        "A model's count of directions, not of strengths"
    )
    sides = (top[["parent_sentiment", "reply_sentiment"]] + 1) / 2
    if top["pairs"].min() < FEWEST_ROWS:
        figure = plots.share_bars((top["sentiment"] + 1) / 2, title)
    else:
        figure = plots.dots(sides.set_axis(["parents", "replies"], axis=1), title, are_shares=True)
    return Chart("sentiment", sentence, figure, corpus)


def emotion_charts(profiles: pd.DataFrame) -> Iterator[Chart]:
    for corpus, rows in profiles.query("retweets == 'without'").groupby("corpus"):
        whole = rows.query("period == 'all' and stance != 'all' and denominator >= @FEWEST_ROWS")
        if {"believe", "deny"} <= set(whole["stance"]):
            yield from _by_stance(whole, corpus)
        if len(dated := rows.query("period != 'all' and stance == 'all'")):
            commonest = dated.groupby("emotion")["share"].mean().nlargest(3).index
            series = {emotion: dated[dated["emotion"] == emotion] for emotion in commonest}
            shares = series[commonest[0]]["share"]
            yield Chart(
                "over time",
                f"Words of {commonest[0]} are the commonest, in {shares.min():.0%} to "
                f"{shares.max():.0%} of a period's posts.",
                timeline(series, "On-topic posts with a word for each top emotion"),
                corpus,
            )


def _by_stance(rows: pd.DataFrame, corpus: str) -> Iterator[Chart]:
    sizes = rows.groupby("stance")["denominator"].first()
    shares, intensities = (
        rows.pivot(index="emotion", columns="stance", values=name).reindex(EMOTIONS)
        for name in ("share", "intensity")
    )
    names = {stance: f"{stance} ({sizes[stance]:,})" for stance in _STANCES if stance in sizes}
    widest = (shares["deny"] - shares["believe"]).abs().idxmax()
    yield Chart(
        "by stance",
        f"The camps differ most in {widest}: {shares.loc[widest, 'deny']:.0%} of denying posts "
        f"have a word for it, and {shares.loc[widest, 'believe']:.0%} of believing ones.",
        plots.dots(
            shares[list(names)].rename(columns=names),
            "Posts with a word for each emotion, by the model's stance label (no retweets)",
            are_shares=True,
        ),
        corpus,
    )
    if len(gaps := (intensities["deny"] - intensities["believe"]).abs().dropna()):
        widest = intensities.loc[gaps.idxmax()]
        yield Chart(
            "intensity",
            f"Intensity differs most in {widest.name}: {widest['deny']:.2f} in denying posts, "
            f"{widest['believe']:.2f} in believing ones.",
            plots.dots(
                intensities[list(names)].rename(columns=names),
                "Mean intensity in the posts that have the emotion (the sum over their words)",
            ),
            corpus,
        )
