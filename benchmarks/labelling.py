"""Labelling, from Python and as a command, beside RoBERTa-base."""

import tempfile
from pathlib import Path

import baselines
import pandas as pd
from features import entities_in
from real_posts import distinct_comments, distinct_pairs, distinct_tweets, tweets_as_collected
from timing import command_seconds, fp32, seconds, show, sizes, timed

from climate_pipeline import score
from climate_pipeline.corpus.repair import repair
from climate_pipeline.models.entity_sentiment import MentionLabeller
from climate_pipeline.models.labelling import ModelLabeller, label_rows
from climate_pipeline.questions import CLAIM, CLIMATE_CHANGE, STANCE, TOPIC
from climate_pipeline.runtime.context import Runtime
from climate_pipeline.scoring import labeller_for
from climate_pipeline.settings import Sentiment

# Rows that load a model before the clock starts. No timed input holds them.
_WARM_UP = slice(-4, None)


def _as_read(rows: pd.DataFrame) -> pd.DataFrame:
    return rows.map(repair).assign(target=CLIMATE_CHANGE, is_asked=True)


def _one_question(name: str, kind: str, task: str, rows: pd.DataFrame, counts: list[int]) -> float:
    """Gives the seconds per row."""
    each = baselines.labelling(kind)
    score(rows[_WARM_UP], task)
    for count in counts:
        taken, labels = timed(score, rows[:count], task)
        show(f"{name}, {task}", count, each * count, taken, f"{count / taken:.0f} a second")
    exact = labeller_for(task, None, fp32())
    label_rows(_as_read(rows[_WARM_UP]), exact.question, exact)
    slower, found = timed(label_rows, _as_read(rows[:count]), exact.question, exact)
    same = (found[task] == labels[task])[labels[task].notna()].mean()
    note = f"{same:.1%} of labels as in {Runtime().hardware.precision}"
    show(f"{name}, {task}, fp32", count, each * count, slower, note)
    return taken / count


def _all_questions(rows: pd.DataFrame, count: int) -> float:
    """Topic, stance, claim and entity sentiment, which share the cache as in a study."""
    aliases = entities_in(list(rows["text"][:count]))
    with tempfile.TemporaryDirectory() as folder:
        entities = MentionLabeller(aliases, Sentiment().window, Runtime(cache_folder=Path(folder)))

        def answer(posts: pd.DataFrame) -> None:
            posts = _as_read(posts)
            for question in (TOPIC, STANCE, CLAIM):
                label_rows(posts, question, ModelLabeller(entities.predictor, question))
            entities.mentions(posts.index, posts["text"])

        answer(rows[_WARM_UP])
        return seconds(answer, rows[:count])


def _posts(kind: str, rows: pd.DataFrame) -> float:
    """Gives the seconds per post for stance."""
    name, counts = kind.capitalize(), sizes(100, 5000)
    each, count = _one_question(name, kind, "stance", rows, counts), counts[-1]
    theirs = baselines.int8_labelling(kind) * count
    show(f"{name}, stance", count, theirs, each * count, "against int8 on ONNX Runtime")
    # The four pipelines would differ in their weights alone, so one is timed.
    theirs = 4 * baselines.labelling(kind) * count
    show(f"{name}, four questions", count, theirs, _all_questions(rows, count), "four pipelines")
    return each


def _command(rows: pd.DataFrame) -> None:
    with tempfile.TemporaryDirectory() as folder:
        rows.to_csv(file := Path(folder, "in.csv"), index=False)
        taken = command_seconds("score", file, "--task", "stance", "-o", file.with_stem("out"))
    theirs = baselines.labelling_start() + baselines.labelling("tweets") * len(rows)
    show("Tweets, the `score` command", len(rows), theirs, taken, "both with their start-up")


def main() -> None:
    show("`--help`", 0, None, command_seconds("--help"))
    # Before our models run, since they make the process keep its freed memory.
    for kind in ("tweets", "comments", "pairs"):
        baselines.labelling(kind)
    tweets = distinct_tweets()[["text"]]
    each = _posts("tweets", tweets)
    _posts("comments", distinct_comments())
    pairs = distinct_pairs()[["parent_text", "reply_text"]]
    _one_question("Pairs", "pairs", "agreement", pairs, sizes(100, 2000))
    for count in sizes(10, 5000):
        _command(tweets[:count])
    collected = tweets_as_collected()[["text"]][:count]
    note = "against as many distinct tweets"
    show("Tweets with duplicates", count, each * count, seconds(score, collected), note)
