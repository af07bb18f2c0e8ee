"""Counts of a model's labels, and how precise they are when posts come in clusters.

The posts of one author or one thread are alike, so they tell less than as many separate posts.
The variances are the usual cluster-robust ones, summed in SQL so that no table need fit in memory.

Both functions take a WITH clause that ends in a table `units`. Each of its rows has an
`author_cluster`, a `thread_cluster`, and `hits`: a list with a count for each label.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from climate_pipeline.findings.sql import literal, name
from climate_pipeline.runtime.parquet import query_frame

_SHARES = """{units},
clusters AS (
    SELECT {keys}, grouping(author_cluster) AS way, count(*) AS rows, sum({size})::DOUBLE AS size,
        [{sums}] AS hits
    FROM units GROUP BY GROUPING SETS (({keys}, author_cluster), ({keys}, thread_cluster))
)
SELECT {keys}, way, unnest($labels::VARCHAR[]) AS label, sum(rows)::BIGINT AS rows,
    sum(size) AS size, sum(size * size) AS size_squares, unnest([{totals}]) AS hits,
    unnest([{squares}]) AS squares, unnest([{products}]) AS products
FROM clusters GROUP BY {keys}, way
"""
_SLOPES = """{units},
fit AS (
    SELECT count(*) AS rows, avg(x) AS middle, regr_sxx(x, x) AS spread, [{means}] AS means,
        [{slopes}] AS slopes
    FROM units
),
clusters AS (
    SELECT grouping(author_cluster) AS way, sum((x - middle) ** 2) AS size, [{scores}] AS scores
    FROM units, fit GROUP BY GROUPING SETS (author_cluster, thread_cluster)
),
sums AS (
    SELECT way, sum(size * size) AS size_squares, [{squares}] AS squares FROM clusters GROUP BY way
)
SELECT way, unnest($labels::VARCHAR[]) AS label, rows, spread AS size, size_squares,
    unnest(means) AS share, unnest(slopes) AS slope, unnest(squares) AS squares
FROM sums, fit
"""


def hits_of(column: str, labels: Sequence[str]) -> str:
    return f"[{', '.join(f'coalesce({column} = {literal(one)}, false)::INT' for one in labels)}]"


def counted_shares(
    units: str, keys: Sequence[str], labels: Sequence[str], size: str = "1", **values: Any
) -> pd.DataFrame:
    """A row per key and label, with `rows` and the columns that `intervals` takes.

    `size` is what the hits are a share of in each unit, such as its words.
    """
    sql = _SHARES.format(
        units=units,
        keys=", ".join(map(name, keys)),
        size=size,
        sums=_each("sum(hits[#])::DOUBLE", labels),
        totals=_each("sum(hits[#])", labels),
        squares=_each("sum(hits[#] * hits[#])", labels),
        products=_each("sum(hits[#] * size)", labels),
    )
    sums = query_frame(sql, labels=list(labels), **values)
    sums["share"] = share = sums["hits"] / sums["size"]
    sums["squares"] += share**2 * sums["size_squares"] - 2 * share * sums["products"]
    found = _clustered(sums, [*keys, "label"])
    return found.assign(
        lowest=found["share"],
        highest=found["share"],
        effective_rows=found["size"] / found["design_effect"],
        effective_labels=np.inf,
    )


def counted_slopes(units: str, labels: Sequence[str], **values: Any) -> pd.DataFrame:
    """A row per label, with the `slope` of its hits on the units' `x`, `variance` and `freedom`."""
    sql = _SLOPES.format(
        units=units,
        means=_each("avg(hits[#])", labels),
        slopes=_each("regr_slope(hits[#], x)", labels),
        scores=_each("sum((x - middle) * (hits[#] - means[#] - slopes[#] * (x - middle)))", labels),
        squares=_each("sum(scores[#] ** 2)", labels),
    )
    found = _clustered(query_frame(sql, labels=list(labels), **values), ["label"])
    independent = found["share"] * (1 - found["share"]) / found["size"]
    return found.assign(variance=independent * found["design_effect"])


def _clustered(sums: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    """Joins the two ways to cluster: each adds what it has above the variance without clusters."""
    # Clusters of unequal size are worth fewer equal ones.
    clusters = sums["size"] ** 2 / sums["size_squares"]
    independent = sums["size"] * sums["share"] * (1 - sums["share"])
    effect = sums["squares"] / independent.where(independent > 0)
    effect *= clusters / (clusters - 1).clip(lower=1)
    ways = sums.assign(excess=(effect - 1).clip(lower=0), freedom=clusters - 1).groupby(keys)
    found = ways.first().assign(
        design_effect=1 + ways["excess"].sum(), freedom=ways["freedom"].min()
    )
    return found.reset_index()


def _each(sql: str, labels: Sequence[str]) -> str:
    return ", ".join(sql.replace("#", str(number + 1)) for number in range(len(labels)))
