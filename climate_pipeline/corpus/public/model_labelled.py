"""Corpora of public posts with labels that a large language model gave them.

`model_labels/` holds ids and labels alone. The texts are fetched from where they were published.
"""

import csv
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from climate_pipeline.corpus.public import layouts
from climate_pipeline.corpus.public.files import PublicFile, files_of
from climate_pipeline.corpus.readers.post import Post
from climate_pipeline.questions import SENTIMENT, STANCE
from climate_pipeline.runtime.files import file_digest

LABELS_FOLDER = Path(__file__).parent / "model_labels"
TEXTS = {
    "reddit_threads/": layouts.reddit_threads,
    "youtube/": layouts.youtube,
    "reddit_titles/": layouts.reddit_titles,
    "climatereddit/Pseudo": layouts.climatereddit,
    "reddit_other/": layouts.reddit_other,
    "debagreement/dev": layouts.debagreement_comments,
    "debagreement/test": layouts.debagreement_comments,
    "waterloo/": layouts.waterloo_tweets,
}


@dataclass(frozen=True)
class ModelLabels:
    name: str
    sources: tuple[str, ...]
    """Keys of TEXTS."""
    keeps_threads: bool = True

    @property
    def files(self) -> tuple[PublicFile, ...]:
        return tuple(file for source in self.sources for file in files_of(source))

    @property
    def version(self) -> str:
        return file_digest(LABELS_FOLDER / f"{self.name}.csv")

    def posts(self, file: PublicFile) -> Iterator[Post]:
        read = next(read for source, read in TEXTS.items() if file.name.startswith(source))
        for post in read(file.fetch()):
            if rows := self._by_id.get(post.id):
                labels = [label for row in rows for label in _labels(row)]
                yield replace(
                    post,
                    labels=labels,
                    official_split=rows[0]["split"] or None,
                    thread=post.thread if self.keeps_threads else None,
                )

    @cached_property
    def _by_id(self) -> dict[str | None, list[dict[str, str]]]:
        found = defaultdict(list)
        with (LABELS_FOLDER / f"{self.name}.csv").open(encoding="utf-8", newline="") as file:
            for row in csv.DictReader(file):
                found[row["id"]].append(row)
        return dict(found)


def _labels(row: dict[str, str]) -> Iterator[tuple[str, str | None, str]]:
    """A cell is empty where the question does not apply, or two blind labellings differed."""
    targets = {STANCE.name: row.get("target", STANCE.target), SENTIMENT.name: row.get("target")}
    for task in sorted(row.keys() - {"id", "split", "target"}):
        if row[task]:
            yield task, targets.get(task), row[task]
