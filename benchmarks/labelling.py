"""Times labelling beside RoBERTa-base in a transformers pipeline, on distinct real texts.

Usage: python benchmarks/labelling.py [ROWS]
"""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import pandas as pd
from real_posts import distinct_pairs, distinct_tweets
from transformers import pipeline

from climate_pipeline import score

BASELINE_ROWS = 96
BATCH_SIZES = (1, 8, 32)


def seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def command_seconds(rows: pd.DataFrame, task: str) -> float:
    with tempfile.TemporaryDirectory() as folder:
        rows.to_csv(file := Path(folder, "in.csv"), index=False)
        command = [sys.executable, "-m", "climate_pipeline", "score", file, "--task", task]
        run = partial(subprocess.run, check=True, capture_output=True)
        return seconds(lambda: run([*command, "-o", file.with_stem("out")]))


def main(count: int = 4000) -> None:
    # Its head is untrained, which does not change its speed.
    baseline = pipeline("text-classification", "FacebookAI/roberta-base", truncation=True)
    tables = {"stance": distinct_tweets(), "agreement": distinct_pairs()}
    for (task, table), size in zip(tables.items(), (count, count // 4), strict=True):
        rows = table.sample(size, random_state=0)
        inputs = [
            dict(zip(("text", "text_pair"), row, strict=False))
            for row in rows[:BASELINE_ROWS].itertuples(index=False)
        ]
        fastest = min(seconds(partial(baseline, inputs, batch_size=size)) for size in BATCH_SIZES)
        theirs = len(inputs) / fastest
        score(rows[:10], task)
        print(f"{task}: RoBERTa-base pipeline {theirs:.1f}/s")
        for name, taken in {
            "Python, model loaded": seconds(partial(score, rows, task)),
            "score command, start-up included": command_seconds(rows, task),
        }.items():
            print(f"  {name}, {size:,} rows: {size / taken:.0f}/s, {size / taken / theirs:.1f}x")
        print(f"  score command, 10 rows: {command_seconds(rows[:10], task):.1f} s")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
