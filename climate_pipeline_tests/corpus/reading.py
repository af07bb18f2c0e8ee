"""Reads files into the canonical tables, without Dagster."""

import json
from types import SimpleNamespace

import pandas as pd

from climate_pipeline.corpus.accounting import count_rows, rejections
from climate_pipeline.corpus.canonical import distinct_posts, reply_pairs
from climate_pipeline.corpus.labels import joined_labels
from climate_pipeline.corpus.readers.files import read_file
from climate_pipeline.corpus.records import Recorder
from climate_pipeline.corpus.schemas import (
    LABELLED,
    POSTS,
    RECORDS,
    REJECTED_ROWS,
    REPLIES,
    ROW_COUNTS,
)
from climate_pipeline.questions import BUILT_IN
from climate_pipeline.runtime.parquet import write_table
from climate_pipeline.settings import FileSettings, Filters


def lines(*values):
    return "".join(json.dumps(value) + "\n" for value in values)


def read(
    folder, files, platform=None, filters=None, secret=b"secret", questions=BUILT_IN, **settings
):
    """`files` maps names to text, to bytes, or to None for a file that is already there."""
    records = []
    for name, content in files.items():
        if content is not None:
            (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        rows = read_file(folder / name, name, FileSettings(**settings), platform, questions)
        records.append(folder / f"records-{len(records)}")
        recorder = Recorder("study", secret, Filters(**filters or {}))
        write_table(records[-1], recorder.batches(rows), RECORDS)
    tables = SimpleNamespace()

    def store(name, rows, schema):
        write_table(folder / name, rows, schema)
        setattr(tables, name, pd.read_parquet(folder / name))
        return folder / name

    posts = store("posts", distinct_posts(records), POSTS)
    replies = store("replies", reply_pairs(records), REPLIES)
    rejected = store("rejected", rejections(records, posts, replies, questions), REJECTED_ROWS)
    store("labels", joined_labels(records, posts, replies, questions), LABELLED)
    store("files", count_rows(records, posts, rejected, ["en"]), ROW_COUNTS)
    tables.counts = {fate: n for fate, n in tables.files.iloc[:, 1:].sum().items() if n}
    tables.texts = list(tables.posts["text"])
    tables.pairs = list(
        zip(tables.replies["parent_text"], tables.replies["reply_text"], strict=True)
    )
    return tables
