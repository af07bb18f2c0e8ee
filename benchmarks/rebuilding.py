"""Times a first run on unlabelled real posts, a run without change, and one with 1% more posts.

Usage: python benchmarks/rebuilding.py [POSTS]
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pandas as pd
from real_posts import distinct_pairs, distinct_tweets

from climate_pipeline.study import create_study


def run_seconds(folder: str) -> float:
    started = time.perf_counter()
    subprocess.run([sys.executable, "-m", "climate_pipeline", "run", folder], check=True)
    return time.perf_counter() - started


def main(count: int = 50_000) -> None:
    comments = distinct_pairs().melt(value_name="text")[["text"]]
    posts = pd.concat([distinct_tweets(), comments]).drop_duplicates()
    posts = posts[: count + count // 100].sample(frac=1, random_state=0)
    with tempfile.TemporaryDirectory() as folder:
        raw = create_study(Path(folder)).raw / "tweets"
        posts[:count].to_csv(raw / "first.csv", index=False)
        first, unchanged = run_seconds(folder), run_seconds(folder)
        posts[count:].to_csv(raw / "more.csv", index=False)
        more = run_seconds(folder)
    print(f"first run, {count:,} posts: {first:.0f} s")
    print(f"no change: {unchanged:.1f} s, {unchanged / first:.1%} of the first run")
    print(f"{len(posts) - count:,} more posts: {more:.1f} s, {more / first:.1%} of the first run")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
