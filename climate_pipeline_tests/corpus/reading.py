"""Reads files into the canonical tables, without Dagster."""

import json
from functools import cached_property

import pandas as pd

from climate_pipeline.corpus import schemas
from climate_pipeline.corpus.accounting import count_rows, rejections
from climate_pipeline.corpus.canonical import distinct_posts, reply_pairs
from climate_pipeline.corpus.labels import joined_labels
from climate_pipeline.corpus.readers.files import read_file
from climate_pipeline.corpus.readings import readings_of_files
from climate_pipeline.corpus.records import Recorder
from climate_pipeline.questions import BUILT_IN
from climate_pipeline.runtime.parquet import write_table
from climate_pipeline.settings import FileSettings, Filters


def lines(*values):
    return "".join(json.dumps(value) + "\n" for value in values)


def read(
    folder, files, platform=None, filters=None, secret=b"secret", questions=BUILT_IN, kept=(),
    bots=(), **settings,
):  # fmt: skip
    """`files` maps names to text, to bytes, or to None for a file that is already there."""
    records = []
    for name, content in files.items():
        if content is not None:
            (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        readings = []
        rows = read_file(
            folder / name, name, FileSettings(**settings), platform, questions,
            kept_columns=kept, report=readings.append,
        )  # fmt: skip
        records.append(folder / f"records-{len(records)}")
        recorder = Recorder("study", secret, Filters(**filters or {}), bots)
        write_table(records[-1], recorder.batches(rows, readings), schemas.RECORDS)
    return Tables(folder, records, questions)


class Tables:
    """Each table is made when a test first asks for it."""

    def __init__(self, folder, records, questions):
        self.folder, self.records, self.paths = folder, records, {}

        def at(*names):
            return [records, *map(self.path, names)]

        self.makers = {
            "posts": (schemas.POSTS, lambda: distinct_posts(records)),
            "replies": (schemas.REPLIES, lambda: reply_pairs(records)),
            "rejected": (
                schemas.REJECTED_ROWS, lambda: rejections(*at("posts", "replies"), questions)
            ),
            "labels": (schemas.LABELLED, lambda: joined_labels(*at("posts", "replies"), questions)),
            "files": (schemas.ROW_COUNTS, lambda: count_rows(*at("posts", "rejected"), ["en"])),
            "readings": (
                schemas.FILE_READINGS, lambda: readings_of_files(*at("posts", "replies", "files"))
            ),
        }  # fmt: skip

    def path(self, name):
        if name not in self.paths:
            schema, make = self.makers[name]
            write_table(self.folder / name, make(), schema)
            self.paths[name] = self.folder / name
        return self.paths[name]

    def __getattr__(self, name):
        return pd.read_parquet(self.path(name))

    @cached_property
    def counts(self):
        return {fate: n for fate, n in self.files.iloc[:, 1:].sum().items() if n}

    @property
    def texts(self):
        return list(self.posts["text"])

    @property
    def pairs(self):
        return list(self.replies[["parent_text", "reply_text"]].itertuples(index=False, name=None))

    @property
    def stored(self):
        """All that is stored of the files, but for the posts' texts."""
        return pd.concat(map(pd.read_parquet, self.records)).drop(columns="text").to_csv().lower()
