"""Refuses a question whose name, or a name made from it, is in use for something else."""

from collections import Counter
from collections.abc import Iterable, Sequence

from climate_pipeline.assets.stage import Stage
from climate_pipeline.corpus.readers.names import USUAL_NAMES, plain
from climate_pipeline.corpus.schemas import POSTS, REPLIES
from climate_pipeline.settings import Settings
from climate_pipeline.settings.own_questions import mistake

# Columns of sheets and of rows that are being labelled, and what `comparisons` compares.
_OTHER_NAMES = (
    "codebook", "given", "settled", "coder", "passage", "context", "model", "applies",
    "is_ancestor", "is_asked", "shard", "cells", "native", "entity", "theme", "emotion", "all",
    "shipped",
)  # fmt: skip


def refuse_taken_names(settings: Settings, stages: Sequence[Stage]) -> None:
    assets = [stage.name for stage in stages]
    fields = [name for field, usual in USUAL_NAMES.items() for name in (field, *usual)]
    columns = set(map(plain, [*fields, *POSTS.names, *REPLIES.names, *_OTHER_NAMES]))
    doubled = _doubled(assets) + [
        column for stage in stages if stage.schema for column in _doubled(stage.schema.names)
    ]
    # Of `frame` and `frame_audit`, it is the longer that is in the other's way.
    for name in sorted(settings.questions, key=len, reverse=True):
        if name in assets:
            problem = f"'{name}' is the name of one of the study's tables"
        elif plain(name) in columns:
            problem = f"a column called '{name}' has another meaning here"
        elif clash := next((taken for taken in doubled if f"_{name}_" in f"_{taken}_"), None):
            problem = f"its '{clash}' would have the name of another table or column"
        else:
            continue
        raise mistake(name, f"{problem}. Choose another name.")


def _doubled(names: Iterable[str]) -> list[str]:
    return [name for name, count in Counter(map(str.lower, names)).items() if count > 1]
