"""`score`, from Python and as a command, beside RoBERTa-base in a transformers pipeline."""

import tempfile
from pathlib import Path

import baselines
import pandas as pd
from real_posts import distinct_pairs, distinct_tweets, tweets_as_collected
from timing import command_seconds, fp32, seconds, show, timed

from climate_pipeline import score
from climate_pipeline.corpus.repair import repair
from climate_pipeline.models.model import shipped_model
from climate_pipeline.models.predictor import Predictor
from climate_pipeline.questions import CLIMATE_CHANGE

SMALL = 100


def _command(rows: pd.DataFrame, task: str) -> float:
    with tempfile.TemporaryDirectory() as folder:
        rows.to_csv(file := Path(folder, "in.csv"), index=False)
        return command_seconds("score", file, "--task", task, "-o", file.with_stem("out"))


def _task(task: str, name: str, rows: pd.DataFrame) -> float:
    """Gives the seconds per distinct row."""
    each, start = baselines.labelling(task), baselines.labelling_start()
    score(rows[-10:], task)
    for count in (SMALL, len(rows)):
        taken, labels = timed(score, rows[:count], task)
        show(f"{name}, Python", count, each * count, taken, f"{count / taken:.0f} a second")
    for count in (10, len(rows)):
        show(f"{name}, command", count, start + each * count, _command(rows[:count], task))
    plain, some = Predictor(shipped_model(task), fp32()), labels[: len(rows) // 2].dropna()
    as_score_reads = some[list(rows)].map(repair).assign(target=CLIMATE_CHANGE)
    plain.label(as_score_reads[:10])
    slower, exact = timed(plain.label, as_score_reads)
    same = f"bf16 gives {(exact[task] == some[task]).mean():.2%} of these labels"
    show(f"{name}, fp32", len(some), each * len(some), slower, same)
    return taken / len(rows)


def main() -> None:
    show("`--help`", 0, None, command_seconds("--help"))
    tweets = distinct_tweets()[["text"]][:5000]
    each = _task("stance", "Tweets", tweets)
    theirs = baselines.labelling("stance", links=False) * len(tweets)
    show("Tweets, Python", len(tweets), theirs, each * len(tweets), "no links for the baseline")
    collected = tweets_as_collected()[["text"]][:5000]
    taken, note = seconds(score, collected), "against as many distinct tweets"
    show("Tweets with duplicates", len(collected), each * len(collected), taken, note)
    pairs = distinct_pairs()[["parent_text", "reply_text"]][:2000]
    _task("agreement", "Pairs", pairs)
