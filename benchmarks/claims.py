"""How often a report claims a difference in pure noise, and how often it finds a real one.

Each study has 2,000 made-up posts in 2 parties, 8 communities, 12 months, 12 themes and 30
entities. Its authors and threads lean their own ways, and its posts differ in length, but nothing
else bears on anything. Every second study has an audit of 300 posts.

Usage: python benchmarks/claims.py [STUDIES]
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from climate_pipeline.findings.intervals import difference_interval
from climate_pipeline.questions import SENTIMENT
from climate_pipeline.schemas import EMOTIONS
from climate_pipeline.settings import Settings
from climate_pipeline_tests.findings.simulated import DAY, Simulation, made_up_posts

POSTS, AUTHORS, THREADS = 2000, 800, 200
SETTINGS = Settings(findings={"columns": ["party"]})


def noise(seed: int, folder: Path) -> pd.DataFrame:
    random = np.random.default_rng([seed, 1])
    activity = random.lognormal(size=AUTHORS)
    author = random.choice(AUTHORS, POSTS, p=activity / activity.sum())
    thread = random.integers(THREADS, size=POSTS)
    leaning = random.normal(size=AUTHORS)[author] + random.normal(0, 0.7, THREADS)[thread]
    posts = made_up_posts(
        seed,
        POSTS,
        1 / (1 + np.exp(2 - leaning)),
        author=author.astype(str),
        thread=thread.astype(str),
        party=author % 2,
        community=(thread % 8).astype(str),
        time=pd.Timestamp("2020-01-01", tz="UTC") + (360 * thread // THREADS) * DAY,
    )
    study, uids = Simulation(folder, posts, SETTINGS), posts[["uid"]]
    words = random.lognormal(3, 1, POSTS).astype(int) + 1
    tables = {
        "post_themes": {"theme": random.integers(12, size=POSTS).astype(str)},
        "post_entities": {
            "entity": random.integers(30, size=POSTS).astype(str),
            "sentiment": random.choice(SENTIMENT.labels, POSTS, p=[0.1, 0.6, 0.3]),
        },
        "post_emotions": {f"{name}_words": random.binomial(words, 0.02) for name in EMOTIONS},
    }
    for name, columns in tables.items():
        uids.assign(words=words, **columns).to_parquet(study.path(name))
    if seed % 2:
        study.hand_in(done=study.filled_in("claim"))
    return study.build("trends", "comparisons")


def power(lower_share: float, alpha: float, repeats: int = 10_000) -> float:
    """For a gap of 10 points between two groups of 1,000 independent posts."""
    shares = np.random.default_rng(0).binomial(1000, [lower_share + 0.1, lower_share], (repeats, 2))
    sizes = {"effective_rows": 1000, "freedom": 999, "effective_labels": np.inf}
    groups = (pd.DataFrame({"lowest": one, "highest": one, **sizes}) for one in shares.T / 1000)
    return float(np.mean(difference_interval(*groups, alpha)[0] > 0))


def main(studies: str = "100") -> None:
    claims = 0
    for seed in range(int(studies)):
        with tempfile.TemporaryDirectory() as folder:
            tests = noise(seed, Path(folder))
        claims += tests["is_clear"].any()
        print(f"{claims} of {seed + 1} reports claim something; {len(tests)} tests", flush=True)
    alpha = tests.query("task == 'stance' and by == 'party'")["alpha"].min()
    for share in (0.05, 0.1, 0.2, 0.45):
        print(f"{share:.0%} against {share + 0.1:.0%}: found {power(share, alpha):.1%} of the time")


if __name__ == "__main__":
    main(*sys.argv[1:])
