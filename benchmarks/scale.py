"""Runs a whole unlabelled study, and prints its time by stage and its peak memory.

python benchmarks/scale.py POSTS             distinct posts, of which a twentieth are replies
python benchmarks/scale.py POSTS --replayed  the same, but the networks only pretend to read them
python benchmarks/scale.py POSTS --repeated  a Reddit dump whose comments differ only in a link,
                                             so that the neural models have next to nothing to do
"""

import multiprocessing
import os
import random
import subprocess
import tempfile
from collections.abc import Iterable
from compression import zstd
from itertools import count, islice
from pathlib import Path

import numpy as np
import orjson
import pandas as pd
import typer
from real_posts import distinct_pairs, distinct_tweets, varied
from timing import COMMAND, REPLAYING, command_seconds, seconds, stage_seconds, timed

from climate_pipeline.corpus.language import languages_of
from climate_pipeline.runtime.parquet import row_count
from climate_pipeline.study import Study, create_study

THREAD_SIZE = 50
# A real line is mostly fields that nobody reads.
OTHER_FIELDS = {
    f"unread_field_{number}": [None, False, 0, "", []][number % 5] for number in range(36)
}


def write_dump(path: Path, bodies: Iterable[str], authors: int) -> None:
    draw, ids = random.Random(0), []
    with zstd.open(path, "wb", level=1) as dump:
        for number, body in enumerate(bodies):
            if number % THREAD_SIZE == 0:
                ids = [f"t3_{np.base_repr(number, 36).lower()}"]
            comment = {
                "id": f"c{number:x}",
                "parent_id": draw.choice(ids),
                "link_id": ids[0],
                "body": body,
                "author": f"user{draw.randrange(authors)}",
                "subreddit": "climate",
                "created_utc": 1_600_000_000 + 10 * number,
            }
            ids.append(f"t1_{comment['id']}")
            dump.write(orjson.dumps(comment | OTHER_FIELDS, option=orjson.OPT_APPEND_NEWLINE))


def write_posts(study: Study, posts: int, repeated: bool) -> None:
    """Leaves 1% more posts beside raw/, for the third run."""
    comments, dump = distinct_pairs()["reply_text"], study.raw / "reddit/RC_made_up.zst"
    if repeated:
        on_topic = comments[comments.str.contains("climate")]
        draw, few = random.Random(0), [*comments[:20], *on_topic[:20]]
        bodies = (f"{draw.choice(few)} https://example.org/{number}" for number in count())
        write_dump(dump, islice(bodies, posts), posts // 10)
        return
    replies, more = posts // 20, posts // 100
    write_dump(dump, varied(comments, replies), replies // 10)
    tweets = pd.DataFrame({"text": varied(distinct_tweets()["text"], posts - replies + more)})
    tweets[more:].to_csv(study.raw / "tweets/first.csv", index=False)
    tweets[:more].to_csv(study.root / "more.csv", index=False)


def run(command: list, study: Study) -> float:
    """The run's peak memory in GB."""
    _, status, usage = os.wait4(subprocess.Popen([*command, "run", study.root]).pid, 0)
    if status:
        raise SystemExit("The run failed.")
    return usage.ru_maxrss * 1024 / 1e9


def _reading(file: Path) -> None:
    texts = pd.read_csv(file)["text"]
    taken = seconds(languages_of, texts, pd.Series(None, texts.index, dtype=str))
    print(f"language detection: {taken:.1f} s, inspect: {command_seconds('inspect', file):.1f} s")


def main(posts: int, repeated: bool = False, replayed: bool = False) -> None:
    command = REPLAYING if replayed else COMMAND
    with tempfile.TemporaryDirectory() as folder:
        study = create_study(Path(folder))
        # Apart, because a child's peak memory starts at that of its parent.
        with multiprocessing.Pool(1) as apart:
            apart.apply(write_posts, (study, posts, repeated))
        first, peak = timed(run, command, study)
        pairs = row_count(study.output / "replies.parquet")
        print(f"{posts:,} posts, {pairs:,} pairs: {first:.0f} s, peak memory {peak:.2f} GB")
        print(", ".join(f"{name} {taken} s" for name, taken in stage_seconds(study).items()))
        size = sum(file.stat().st_size for file in study.root.rglob("*") if file.is_file())
        print(f"the study's folder: {size / 1e9:.2f} GB")
        print(f"no change: {timed(run, command, study)[0]:.1f} s", flush=True)
        if not repeated:
            (study.root / "more.csv").rename(study.raw / "tweets/more.csv")
            print(f"1% more posts: {timed(run, command, study)[0]:.1f} s")
            _reading(study.raw / "tweets/first.csv")


if __name__ == "__main__":
    typer.run(main)
