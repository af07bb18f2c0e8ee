"""The commands beside those of an earlier commit, which --release names, on the same posts."""

import os
import tempfile
from pathlib import Path

from real_posts import distinct_comments, distinct_tweets
from timing import command_seconds, options, show, sizes


def _command(checkout: Path, folder: str, *arguments: str) -> float:
    environment = os.environ | {"PYTHONPATH": str(checkout.resolve())}
    return command_seconds(*arguments, cwd=folder, env=environment)


def _score_seconds(checkout: Path) -> float:
    with tempfile.TemporaryDirectory() as folder:
        distinct_tweets()[["text"]][:10].to_csv(Path(folder, "in.csv"), index=False)
        return _command(checkout, folder, "score", "in.csv", "--task", "stance", "-o", "out.csv")


def _study_seconds(checkout: Path, posts: int) -> float:
    """A quarter of the posts are Reddit comments, and the rest tweets."""
    with tempfile.TemporaryDirectory() as folder:
        _command(checkout, folder, "init", ".")
        comments = distinct_comments()[: posts // 4]
        tweets = distinct_tweets()[["text"]][: posts - len(comments)]
        comments.to_csv(Path(folder, "raw/reddit/comments.csv"), index=False)
        tweets.to_csv(Path(folder, "raw/tweets/tweets.csv"), index=False)
        return _command(checkout, folder, "run")


def main() -> None:
    if not options.release:
        raise SystemExit("Name the earlier commit's checkout with --release.")
    checkouts = options.release, Path(__file__).parents[1]
    show("`score`, the command", 10, *map(_score_seconds, checkouts))
    for posts in sizes(500, 20_000):
        show("A study", posts, *(_study_seconds(checkout, posts) for checkout in checkouts))
