"""The commands beside those of an earlier commit, which --release names, on the same posts."""

import os
import shutil
import subprocess
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

from real_posts import distinct_comments, distinct_tweets
from scale import write_posts
from timing import REPLAYING, command_seconds, options, show, sizes

from climate_pipeline.study import Study


def _within(checkout: Path, folder: Path) -> dict:
    return {"cwd": folder, "env": os.environ | {"PYTHONPATH": str(checkout.resolve())}}


def _score(checkout: Path, folder: Path) -> float:
    distinct_tweets()[["text"]][:10].to_csv(folder / "in.csv", index=False)
    arguments = "score", "in.csv", "--task", "stance", "-o", "out.csv"
    return command_seconds(*arguments, **_within(checkout, folder))


def _study(checkout: Path, folder: Path, posts: int) -> float:
    """A quarter of the posts are Reddit comments, and the rest tweets."""
    command_seconds("init", ".", **_within(checkout, folder))
    comments = distinct_comments()[: posts // 4]
    tweets = distinct_tweets()[["text"]][: posts - len(comments)]
    comments.to_csv(folder / "raw/reddit/comments.csv", index=False)
    tweets.to_csv(folder / "raw/tweets/tweets.csv", index=False)
    return command_seconds("run", **_within(checkout, folder))


def _update(checkout: Path, folder: Path, posts: int) -> float:
    """The first run is not timed, so its networks only pretend. The second runs the real ones."""
    command_seconds("init", ".", **_within(checkout, folder))
    write_posts(Study(folder), posts, repeated=False)
    subprocess.run(
        [*REPLAYING, "run"], check=True, capture_output=True, **_within(checkout, folder)
    )
    shutil.move(folder / "more.csv", folder / "raw/tweets")
    return command_seconds("run", **_within(checkout, folder))


def _compare(work: str, rows: int, seconds: Callable[[Path, Path], float]) -> None:
    taken = []
    for checkout in (options.release, Path(__file__).parents[1]):
        with tempfile.TemporaryDirectory() as folder:
            taken.append(seconds(checkout, Path(folder)))
    show(work, rows, *taken)


def main() -> None:
    if not options.release:
        raise SystemExit("Name the earlier commit's checkout with --release.")
    _compare("`score`, the command", 10, _score)
    for posts in sizes(500, 20_000):
        _compare("A study", posts, partial(_study, posts=posts))
    (posts,) = sizes(200_000)
    _compare("1% more posts", posts, partial(_update, posts=posts))
