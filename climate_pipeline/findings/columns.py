"""The user's own columns, as groups to compare."""

import re
from itertools import pairwise
from pathlib import Path

from climate_pipeline.corpus.privacy import without_user_names
from climate_pipeline.corpus.readers.labels import MISSING
from climate_pipeline.errors import PipelineError, suggestion
from climate_pipeline.findings.scope import MOST_GROUPS
from climate_pipeline.findings.sql import literal
from climate_pipeline.runtime.parquet import query_frame

# A column with more distinct numbers than this holds amounts, not the codes of groups.
_MOST_CODES = 12
_BLANKS = ", ".join(map(literal, sorted(MISSING | {"-"})))
_PLAIN = r"regexp_replace(lower({}), '[^\pL\pN]', '', 'g')"

# Those that can be shown as a group. Blanks take one of the places.
_COMMONEST = f"""
SELECT lower({{cell}}) AS cell FROM read_parquet($posts) GROUP BY ALL ORDER BY count(*) DESC
LIMIT {MOST_GROUPS + 1}
"""
_NUMBERS = """
WITH cells AS (SELECT {cell} AS cell, {number} AS number FROM read_parquet($posts))
SELECT count(cell) AS cells, count(number) AS numbers, count(DISTINCT number) AS distinct_numbers,
    quantile_disc(number, [0.25, 0.5, 0.75]) AS quartiles
FROM cells
"""


def cell(column: str) -> str:
    """SQL for a post's value in the column, however its heading is spelled. Blanks are null."""
    matching = f"{_PLAIN.format('entry.key')} = {_PLAIN.format(literal(column))}"
    entries = "map_entries(extra::JSON::MAP(VARCHAR, VARCHAR))"
    return (
        f"list_filter([trim(list_filter({entries}, lambda entry: {matching})[1].value)], "
        f"lambda text: lower(text) NOT IN ({_BLANKS}))[1]"
    )


def group(column: str, posts: Path) -> str:
    """SQL for a post's group: its value, or for amounts the quarter that it falls in."""
    text = cell(column)
    _refuse_user_names(column, text, posts)
    # A comma is a decimal mark, unless three digits follow it. Platforms write 1,200 as 1.2K.
    digits = rf"replace(regexp_replace({text}, ',(\d\d\d)\b', '\1', 'g'), ',', '.')"
    digits = f"regexp_replace(regexp_replace({digits}, ' ?[kK]$', 'e3'), ' ?M$', 'e6')"
    number = f"list_filter([try_cast({digits} AS DOUBLE)], lambda number: isfinite(number))[1]"
    found = query_frame(_NUMBERS.format(cell=text, number=number), posts=posts).iloc[0]
    if found["distinct_numbers"] <= _MOST_CODES or found["numbers"] < 0.9 * found["cells"]:
        return text
    ends = sorted({float(end) for end in found["quartiles"]})
    # Years take no comma.
    names = [f"{end:,.12g}" if max(map(abs, ends)) >= 10_000 else f"{end:.12g}" for end in ends]
    bins = [f"up to {names[0]}", *(f"over {low}, up to {high}" for low, high in pairwise(names))]
    cases = [f"WHEN {number} <= {end} THEN '{bin}'" for end, bin in zip(ends, bins, strict=True)]
    cases += [f"WHEN {number} > {ends[-1]} THEN 'over {names[-1]}'"]
    return f"CASE {' '.join(cases)} WHEN {text} IS NOT NULL THEN 'not a number' END"


def _refuse_user_names(column: str, text: str, posts: Path) -> None:
    values = query_frame(_COMMONEST.format(cell=text), posts=posts)["cell"].dropna()
    if values.map(without_user_names).duplicated().any():
        raise PipelineError(
            f"study.toml: findings.columns: the groups of '{column}' are user names, which the "
            "findings hide. If they are of public figures, write them without @ or u/."
        )


def require_columns(posts: Path, columns: list[str]) -> None:
    sql = f"""
        SELECT name, {_PLAIN.format("name")} AS plain
        FROM (SELECT DISTINCT unnest(json_keys(extra)) AS name FROM read_parquet($posts))
    """
    found = query_frame(sql, posts=posts) if columns else {}
    for name in columns:
        if re.sub(r"[\W_]", "", name.lower()) not in set(found["plain"]):
            raise PipelineError(
                f"study.toml: findings.columns: the posts have no extra column '{name}'. "
                f"{suggestion(name, found['name'])}"
            )
