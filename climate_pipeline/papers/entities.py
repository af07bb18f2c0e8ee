"""What the ClimateSent-GAT paper reports of its corpus and of the entities in it."""

from collections.abc import Sequence

import pandas as pd

from climate_pipeline.features.graph import GraphSettings
from climate_pipeline.features.sentiment import SnippetScorer
from climate_pipeline.models.inputs import text_pairs
from climate_pipeline.papers.published import printed
from climate_pipeline.questions import AGREEMENT
from climate_pipeline.runtime.context import Runtime

_SHARES = list(AGREEMENT.labels)
_SIDES = ["parent_sentiment", "reply_sentiment"]
_FEWEST_PAIRS, _ENTITIES_PER_LABEL = 10, 10
_PRINTED_CORPUS = {"pairs": 5773, "agree": 0.32, "neutral": 0.28, "disagree": 0.40}


def in_community(pairs: pd.DataFrame, community: str) -> pd.DataFrame:
    """A corpus's pairs in that subreddit, or all of them if it has none there."""
    inside = pairs["community"].fillna("").str.casefold() == community.casefold()
    return pairs[inside] if community and inside.any() else pairs


def mention_rows(
    pairs: pd.DataFrame, recipe: GraphSettings, hashtags: Sequence[str], runtime: Runtime
) -> pd.DataFrame:
    """One row per pair and entity. A side that does not mention it has no sentiment."""
    scorer = SnippetScorer(recipe.aliases, recipe.sentiment, runtime)
    sides = zip(*text_pairs(pairs, AGREEMENT, hashtags), strict=True)
    means = [
        scorer.mentions(pairs["uid"], texts).groupby(["uid", "entity"])["sentiment"].mean()
        for texts in sides
    ]
    return pd.concat(means, axis=1, keys=_SIDES).sort_index().reset_index()


def corpus_statistics(pairs: pd.DataFrame, community: str) -> pd.DataFrame:
    """Table 1, for each corpus as a whole and for each of its subreddits."""
    rows = pd.concat([pairs.assign(community="all"), pairs.dropna(subset="community")])
    table = _shares(rows, ["corpus", "community"])
    is_the_papers = table["community"].str.casefold() == community.casefold()
    for name, value in _PRINTED_CORPUS.items():
        table.loc[is_the_papers, f"paper_{name}"] = value
    return table.sort_values(["corpus", "pairs"], ascending=[True, False], kind="stable")


def entity_labels(pairs: pd.DataFrame, mentions: pd.DataFrame, community: str) -> pd.DataFrame:
    """Appendices A and B, from which Figures 3 and 4 are drawn."""
    chosen = pd.concat(in_community(part, community) for _, part in pairs.groupby("corpus"))
    rows, keys = chosen.merge(mentions, on="uid"), ["corpus", "entity"]
    sentiment = rows.groupby(keys).agg(
        parents=("parent_sentiment", "count"),
        replies=("reply_sentiment", "count"),
        **{side: (side, "mean") for side in _SIDES},
    )
    table = _shares(rows, keys).join(sentiment, on=keys)
    paper = printed("entities")
    paper = paper.set_index(paper.pop("entity").str.casefold()).add_prefix("paper_")
    table = table.assign(name=table["entity"].str.casefold()).join(paper, on="name")
    return table.sort_values(["corpus", "pairs", "entity"], ascending=[True, False, True])


def entity_attention(attention: pd.DataFrame, mentions: pd.DataFrame) -> pd.DataFrame:
    """Figure 5: for each label, the entities with the largest share of it, and their attention."""
    rows, keys = attention.merge(mentions, on="uid"), ["corpus", "entity"]
    table = _shares(rows, keys).join(rows.groupby(keys)["attention"].mean(), on=keys)
    shares = table[table["pairs"] >= _FEWEST_PAIRS].melt(
        [*keys, "pairs", "attention"], _SHARES, "label", "share"
    )
    ranked = shares.sort_values(["corpus", "label", "share"], ascending=[True, True, False])
    return ranked.groupby(["corpus", "label"]).head(_ENTITIES_PER_LABEL)


def _shares(rows: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    groups = rows.assign(**{label: rows["label"] == label for label in _SHARES}).groupby(keys)
    return groups[_SHARES].mean().assign(pairs=groups.size()).reset_index()
