"""Periods that suit a corpus's span, merged where they hold too little."""

import numpy as np
import pandas as pd

FEWEST_ROWS = 30
_PLENTY_OF_ROWS = 200

# Follows BOTH_WAYS. The span leaves out the first and last 1%, so a stray date cannot set the unit.
DATED = """,
spans AS (
    SELECT task, corpus, quantile_disc(epoch_ms(time) // 3600000, [0.01, 0.99]) AS hours
    FROM read_parquet($observations) WHERE counted GROUP BY ALL
),
units AS (
    SELECT task, corpus, (hours[2] - hours[1]) / 24 AS days, CASE
        WHEN days <= 2 THEN 'hour' WHEN days <= 45 THEN 'day' WHEN days <= 210 THEN 'week'
        WHEN days <= 1200 THEN 'month' WHEN days <= 3700 THEN 'quarter' ELSE 'year' END AS unit
    FROM spans
),
dated AS (
    -- By way of milliseconds, so that the machine's time zone plays no part.
    SELECT *, date_trunc(unit, epoch_ms(epoch_ms(time)))::TIMESTAMP AS start,
        start + ('1 ' || unit)::INTERVAL AS "end"
    FROM observed JOIN units USING (task, corpus) WHERE counted
)
"""


def periods(cells: pd.DataFrame, sizes: pd.Series) -> list[tuple[dict, pd.DataFrame]]:
    """The whole span, then its periods. `sizes` says, by start, how much each unit holds."""
    found: list[tuple[dict, pd.DataFrame]] = [
        ({"period": "all", "start": None, "end": None}, cells)
    ]
    starts = cells["start"].dropna().drop_duplicates().sort_values()
    # Beside much fuller periods, one of 30 rows would show its noise as a change.
    fewest = np.clip(sizes.sum() / max(1, len(starts)) / 2, FEWEST_ROWS, _PLENTY_OF_ROWS)
    numbers, held = [0], 0
    for size in sizes.reindex(starts, fill_value=0):
        held += size
        numbers.append(numbers[-1] + (held >= fewest))
        held *= held < fewest
    if (complete := numbers.pop()) < 2:
        return found
    # What is left at the end joins the last complete period.
    number_of = pd.Series(numbers, starts).clip(upper=complete - 1)
    for _, part in cells.groupby(cells["start"].map(number_of)):
        start, end = part["start"].min(), part["end"].max()
        found.append(({"period": period_name(start, end), "start": start, "end": end}, part))
    return found


def period_name(start: pd.Timestamp, end: pd.Timestamp) -> str:
    ends, last = (start, end), end - pd.Timedelta(seconds=1)
    if any(moment.hour for moment in ends):
        return f"{start:%Y-%m-%d %H:%M} to {last:%Y-%m-%d %H:%M}"
    if all(moment.is_month_start for moment in ends):
        spelling = "%Y" if all(moment.is_year_start for moment in ends) else "%b %Y"
    else:
        spelling = "%Y-%m-%d"
    first, final = (moment.strftime(spelling) for moment in (start, last))
    if first != final and spelling == "%b %Y" and start.year == last.year:
        first = f"{start:%b}"
    return " to ".join(dict.fromkeys([first, final]))
