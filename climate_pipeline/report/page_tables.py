"""The report's tables, as text ready to print."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from climate_pipeline.evaluation.breakdown import headline
from climate_pipeline.papers.comparison import headline_rows
from climate_pipeline.papers.figures import short_name
from climate_pipeline.runtime.parquet import query_frame

_MOST_ROWS = 30
_COUNT, _SHARE = "{:,.0f}", "{:.1%}"


@dataclass
class Table:
    caption: str
    cells: pd.DataFrame


def scores(evaluation: pd.DataFrame) -> Table:
    rows = headline(evaluation)
    rows = rows.assign(score=_with_interval(rows), labels=rows["provenance"])
    columns = {"score": "F1", "calibration_error": "Calibration error:{:.3f}"}
    exception = " For SemEval-2016, its official F1." * ("semeval2016" in set(rows["corpus"]))
    return _table(
        f"Macro-F1 on test rows, with 95% bootstrap intervals.{exception}",
        rows,
        _named("task", "corpus", "model") | columns | {"rows": f"Rows:{_COUNT}"} | _named("labels"),
    )


def reading(counts: pd.DataFrame, rejected: Path) -> list[Table]:
    if len(counts) > _MOST_ROWS:
        rest = counts[_MOST_ROWS:].drop(columns="file")
        others = pd.DataFrame([{"file": f"{len(rest):,} more files", **rest.sum()}])
        counts = pd.concat([counts[:_MOST_ROWS], others])
    numbers = {name: f"{title}:{_COUNT}" for name, title in _named(*counts.columns[1:]).items()}
    # A reason may quote the row, so only its opening is shown.
    sql = """
        SELECT regexp_replace(reason, '''.*''|\\d[\\w.]*', '…', 'gs') AS reason, count(*) AS rows
        FROM read_parquet($rejected) GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 10
    """
    reasons = query_frame(sql, rejected=rejected)
    tables = [
        _table("Input rows", counts, _named("file") | numbers),
        _table("Why rows were rejected", reasons, {"reason": "Reason", "rows": f"Rows:{_COUNT}"}),
    ]
    return [table for table in tables if len(table.cells)]


def _comparison(table: pd.DataFrame) -> list[Table]:
    rows = headline_rows(table).query("subset == 'all'")
    change = _with_interval(rows, "difference", "difference_low", "difference_high", "+")
    rows = rows.assign(
        variant=rows["variant"].map(short_name),
        against=rows["against"].map(short_name, na_action="ignore"),
        score=_with_interval(rows),
        change=change,
        paper=100 * rows["paper"],
        spread=100 * rows["spread"],
        # The cause can be long, and can name folders of this machine.
        note=rows["note"].where(rows["verdict"] != "not run", "out of reach, or too few labels"),
    )
    columns = {"score": "F1", "spread": "SD over folds:{:.1f}", "paper": "Paper:{:.1f}"}
    columns |= _named("against") | {"change": "Difference"} | _named("verdict", "note")
    return [
        _table(
            f"On {corpus}. The paper's figures are on its own data.",
            part,
            _named("variant") | columns,
        )
        for corpus, part in rows.groupby("corpus")
    ]


def _corpus(rows: pd.DataFrame) -> list[Table]:
    columns = _named("corpus", "community")
    for prefix in ("", "paper_"):
        for name, title in _named(
            *(prefix + n for n in ("pairs", "agree", "neutral", "disagree"))
        ).items():
            columns[name] = f"{title}:{_COUNT if name.endswith('pairs') else '{:.0%}'}"
    return [_table("Labelled pairs, without duplicates", rows.head(_MOST_ROWS), columns)]


def _side_tasks(rows: pd.DataFrame) -> list[Table]:
    numbers = {"value": "Score:{:.3f}", "constant": "Ignoring the post:{:.3f}"}
    columns = _named("corpus", "variant", "head", "metric") | numbers
    return [_table("Against the lexicon's labels", rows, columns)]


def _intensities(rows: pd.DataFrame) -> list[Table]:
    cells = rows.assign(
        cell=[f"{r.low:.0%} / {r.moderate:.0%} / {r.high:.0%}" for r in rows.itertuples()]
    ).pivot(index=["corpus", "emotion"], columns="label", values="cell")
    columns = _named("corpus", "emotion", *cells.columns)
    return [_table("Posts with low / moderate / high intensity", cells.reset_index(), columns)]


def _search(rows: pd.DataFrame) -> list[Table]:
    columns = _named("corpus") | {"variant": "Settings", "validation": f"Macro-F1:{_SHARE}"}
    return [_table("On validation rows, best first", rows.head(_MOST_ROWS), columns)]


def _costs(rows: pd.DataFrame) -> list[Table]:
    groups = rows.groupby("experiment", sort=False)
    sums = groups[["seconds", "kwh", "co2_kg"]].sum().assign(runs=groups.size())
    sums.loc["all"] = sums.sum()
    numbers = {"runs": f"Runs:{_COUNT}", "seconds": f"Seconds:{_COUNT}", "kwh": "kWh:{:.4f}"}
    columns = _named("experiment") | numbers | {"co2_kg": "kg CO2:{:.4f}"}
    return [
        _table("From the power and carbon intensity in study.toml", sums.reset_index(), columns)
    ]


EXPERIMENTS: dict[str, tuple[str, Callable[[pd.DataFrame], list[Table]] | None]] = {
    "gat_corpus": ("ClimateSent-GAT, Table 1: the corpus", _corpus),
    "gat_comparison": ("ClimateSent-GAT, Table 2: against its baselines", _comparison),
    "gat_ablations": ("ClimateSent-GAT, Table 3: without each input", _comparison),
    "gat_over_encoder": ("ClimateSent-GAT over our encoder's vectors", _comparison),
    "leakage_audit": ("ClimateSent-GAT: the leakage audit", None),
    "gat_attention": ("ClimateSent-GAT: attention", None),
    "gat_entity_attention": ("ClimateSent-GAT: attention by entity", None),
    "gat_entities": ("ClimateSent-GAT: labels and sentiment by entity", None),
    "sims_emotions": ("SIMS, Table 1: emotions by stance", _intensities),
    "sims_cross_validation": ("SIMS: cross-validation", _comparison),
    "sims_single_task": ("SIMS, Table 2: stance alone", _comparison),
    "sims_multi_task": ("SIMS, Table 3: with side tasks", _comparison),
    "sims_side_tasks": ("SIMS: the emotion and intensity heads", _side_tasks),
    "sims_preprocessing": ("SIMS: preprocessing", _comparison),
    "sims_baselines": ("SIMS against its baselines", _comparison),
    "sims_search": ("SIMS: the search over settings", _search),
    "training_costs": ("Time, energy and CO2", _costs),
}


def _table(caption: str, rows: pd.DataFrame, columns: Mapping[str, str]) -> Table:
    """`columns` gives each a heading, and after a colon its format. Empty ones are left out."""
    cells = {}
    for name, spec in columns.items():
        heading, _, form = spec.partition(":")
        if rows[name].notna().any():
            cells[heading] = [(form or "{}").format(v) if pd.notna(v) else "" for v in rows[name]]
    return Table(caption, pd.DataFrame(cells))


def _named(*names: str) -> dict[str, str]:
    return {name: name.replace("_", " ").capitalize() for name in names}


def _with_interval(
    rows: pd.DataFrame, value: str = "value", low: str = "low", high: str = "high", sign: str = ""
) -> list[str | None]:
    return [
        None if pd.isna(middle) else f"{middle:{sign}.1f} ({start:{sign}.1f} to {end:{sign}.1f})"
        for middle, start, end in (100 * rows[[value, low, high]]).to_numpy()
    ]
