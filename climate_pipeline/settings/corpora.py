"""The names of the public corpora."""

from typing import Literal

Corpus = Literal["debagreement", "debagreement-fifth", "waterloo", "climatestance", "semeval2016"]
