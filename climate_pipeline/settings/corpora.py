"""The names of the public corpora."""

from typing import Literal

Corpus = Literal[
    "debagreement", "debagreement-fifth", "waterloo", "climatestance", "semeval2016",
    "climatereddit-annotated", "cards", "flicc", "vast",
    "reddit-threads", "youtube", "reddit-titles", "climatereddit", "reddit-other",
    "debagreement-comments", "waterloo-claims", "entity-mentions", "climate-targets", "new-targets",
    "varied-targets", "arguments", "contrasts",
]  # fmt: skip
