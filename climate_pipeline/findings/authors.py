"""Whether a share comes from a few busy accounts."""

from pathlib import Path

import pandas as pd

from climate_pipeline.runtime.parquet import query_frame

_AUTHORS = """
WITH votes AS (
    SELECT task, corpus, hash(platform, author) AS account, label, count(*) AS hits
    FROM read_parquet($observations) WHERE counted AND author IS NOT NULL AND label IS NOT NULL
    GROUP BY ALL
),
accounts AS (
    SELECT task, corpus, account, sum(hits) AS size,
        row_number() OVER (PARTITION BY task, corpus ORDER BY sum(hits) DESC, account)
            <= ceil(count(*) OVER (PARTITION BY task, corpus) / 100) AS is_top
    FROM votes GROUP BY task, corpus, account
),
totals AS (
    SELECT task, corpus, count(*) AS authors, sum(size)::BIGINT AS rows,
        count(*) FILTER (is_top) AS top_authors, sum(size * is_top::INT) / sum(size) AS top_of_rows
    FROM accounts GROUP BY ALL
)
SELECT task, corpus, label, authors, rows, top_authors, top_of_rows,
    sum(hits * is_top::INT) / sum(hits) AS top_of_label, sum(hits) / any_value(rows) AS share,
    round(sum(hits / size) / any_value(authors), 9) AS share_by_author
FROM votes JOIN accounts USING (task, corpus, account) JOIN totals USING (task, corpus)
GROUP BY ALL ORDER BY ALL
"""


def active_authors(observations: Path) -> pd.DataFrame:
    return query_frame(_AUTHORS, observations=observations)
