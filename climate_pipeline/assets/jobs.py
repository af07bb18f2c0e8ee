"""The jobs: which assets each builds, and which it takes as they are."""

from typing import Any

import dagster as dg

from climate_pipeline.assets.graph import Graph
from climate_pipeline.assets.stage import EXPERIMENTS

EVERYTHING, ROUTINE = "everything", "routine"

_DESCRIPTIONS = {
    EVERYTHING: "Brings every asset up to date.",
    ROUTINE: "Brings every asset up to date but the experiments.",
    EXPERIMENTS: "Runs the papers' experiments and what they need.",
    "reddit": "Takes in what changed in raw/reddit/, and leaves other platforms as last read.",
    "tweets": "Takes in what changed among the tweets, and leaves other platforms as last read.",
    "encoders": "Trains the encoders, and nothing that they do not need.",
    "score_only": "Labels all posts and replies with the models at hand, and trains nothing.",
}


def jobs(graph: Graph) -> list[Any]:
    return [
        dg.define_asset_job(name, sorted(assets), description=_DESCRIPTIONS[name])
        for name, assets in selections(graph).items()
        if assets
    ]


def selections(graph: Graph) -> dict[str, set[str]]:
    everything = set(graph.assets)
    routine = everything - graph.in_group(EXPERIMENTS)
    platforms = {name for name in graph.in_group("sources") if name.endswith("_files")}
    encoders = {name for name in graph.training if name.endswith("_encoder")}
    labelled = {"row_counts", *(f"{question}_predictions" for question in graph.settings.asked)}
    return {
        EVERYTHING: everything,
        ROUTINE: routine,
        EXPERIMENTS: graph.needed_for(graph.in_group(EXPERIMENTS), without=set()),
        "reddit": routine - (platforms - {"reddit_files"}),
        "tweets": routine - (platforms - {"tweet_files"}),
        "encoders": graph.needed_for(encoders, without=set()),
        "score_only": graph.needed_for(labelled, without=graph.training),
    }


def left_out(graph: Graph, job_name: str) -> set[str]:
    """What a job takes as it is, out of date or not. A selection in the UI leaves out nothing."""
    by_job = selections(graph)
    return by_job[EVERYTHING] - by_job.get(job_name, by_job[EVERYTHING])
