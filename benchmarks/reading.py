"""Reads and pairs a made-up Reddit dump through Dagster, beside a bare json.loads loop.

Usage: python benchmarks/reading.py [COMMENTS]
"""

import json
import random
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import orjson
import pandas as pd
from backports import zstd

from climate_pipeline.runtime.tables import row_count
from climate_pipeline.study import TEMPLATES, create_study

THREAD_SIZE = 50
# A real line is mostly fields that nobody reads.
OTHER_FIELDS = {
    f"unread_field_{number}": [None, False, 0, "", []][number % 5] for number in range(36)
}
MATERIALIZE = """
import sys, pathlib, dagster
from climate_pipeline.definitions import study_definitions
from climate_pipeline.study import Study
job = study_definitions(Study(pathlib.Path(sys.argv[1]))).resolve_job_def("everything")
assets = [dagster.AssetKey(name) for name in ("reddit_files", "posts", "replies")]
quiet = {"loggers": {"console": {"config": {"log_level": "ERROR"}}}}
job.execute_in_process(quiet, asset_selection=assets)
"""


def write_dump(path: Path, comments: int) -> None:
    bodies = list(pd.read_csv(TEMPLATES / "sample/reddit/sample_comments.csv")["body"])
    draw, ids = random.Random(0), []
    with zstd.open(path, "wb", level=1) as dump:
        for number in range(comments):
            if number % THREAD_SIZE == 0:
                ids = [f"t3_{np.base_repr(number, 36).lower()}"]
            comment = {
                "id": f"c{number:x}",
                "parent_id": draw.choice(ids),
                "link_id": ids[0],
                "body": f"{draw.choice(bodies)} {draw.choice(bodies)} ({number})",
                "author": f"user{draw.randrange(comments // 10)}",
                "subreddit": "climate",
                "created_utc": 1_600_000_000 + number,
            }
            ids.append(f"t1_{comment['id']}")
            dump.write(orjson.dumps(comment | OTHER_FIELDS, option=orjson.OPT_APPEND_NEWLINE))


def main(comments: int = 5_000_000) -> None:
    with tempfile.TemporaryDirectory() as folder:
        study = create_study(Path(folder))
        write_dump(dump := study.raw / "reddit/RC_made_up.zst", comments)

        started = time.perf_counter()
        subprocess.run([sys.executable, "-c", MATERIALIZE, folder], check=True)
        ours = comments / (time.perf_counter() - started)
        peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1e6

        started, sample = time.perf_counter(), min(comments, 500_000)
        with zstd.open(dump, "rt") as lines:
            for _ in range(sample):
                json.loads(next(lines))
        bare = sample / (time.perf_counter() - started)

        print(f"{comments:,} comments, {row_count(study.output / 'replies.parquet'):,} pairs")
        print(f"read, deduplicated and paired: {ours:,.0f} lines/s, peak memory {peak:.2f} GB")
        print(f"json.loads alone: {bare:,.0f} lines/s; ratio {ours / bare:.2f}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
