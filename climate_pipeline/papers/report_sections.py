"""The report's sections on the papers' experiments."""

from collections.abc import Callable, Mapping
from pathlib import Path

import pandas as pd

from climate_pipeline.papers.comparison import headline_rows
from climate_pipeline.papers.figures import short_name
from climate_pipeline.report.charts import saved_charts
from climate_pipeline.report.layout import (
    COUNT,
    MOST_ROWS,
    SHARE,
    Figure,
    Section,
    Table,
    named,
    table,
    with_interval,
)
from climate_pipeline.runtime.parquet import row_count


def _comparison(results: pd.DataFrame) -> list[Table]:
    rows = headline_rows(results).query("subset == 'all'")
    change = with_interval(rows, "difference", "difference_low", "difference_high", "+")
    rows = rows.assign(
        variant=rows["variant"].map(short_name),
        against=rows["against"].map(short_name, na_action="ignore"),
        score=with_interval(rows),
        change=change,
        paper=100 * rows["paper"],
        spread=100 * rows["spread"],
        # The cause can be long, and can name folders of this machine.
        note=rows["note"].where(rows["verdict"] != "not run", "out of reach, or too few labels"),
    )
    columns = {"score": "F1", "spread": "SD over folds:{:.1f}", "paper": "Paper:{:.1f}"}
    columns |= named("against") | {"change": "Difference"} | named("verdict", "note")
    return [
        table(
            f"On {corpus}. The paper's figures are on its own data.",
            part,
            named("variant") | columns,
        )
        for corpus, part in rows.groupby("corpus")
    ]


def _corpus(rows: pd.DataFrame) -> list[Table]:
    columns = named("corpus", "community")
    for prefix in ("", "paper_"):
        for name, title in named(
            *(prefix + n for n in ("pairs", "agree", "neutral", "disagree"))
        ).items():
            columns[name] = f"{title}:{COUNT if name.endswith('pairs') else '{:.0%}'}"
    return [table("Labelled pairs, without duplicates", rows.head(MOST_ROWS), columns)]


def _side_tasks(rows: pd.DataFrame) -> list[Table]:
    numbers = {"value": "Score:{:.3f}", "constant": "Ignoring the post:{:.3f}"}
    columns = named("corpus", "variant", "head", "metric") | numbers
    return [table("Against the lexicon's labels", rows, columns)]


def _intensities(rows: pd.DataFrame) -> list[Table]:
    cells = rows.assign(
        cell=[f"{r.low:.0%} / {r.moderate:.0%} / {r.high:.0%}" for r in rows.itertuples()]
    ).pivot(index=["corpus", "emotion"], columns="label", values="cell")
    columns = named("corpus", "emotion", *cells.columns)
    return [table("Posts with low / moderate / high intensity", cells.reset_index(), columns)]


def _search(rows: pd.DataFrame) -> list[Table]:
    columns = named("corpus") | {"variant": "Settings", "validation": f"Macro-F1:{SHARE}"}
    return [table("On validation rows, best first", rows.head(MOST_ROWS), columns)]


def _costs(rows: pd.DataFrame) -> list[Table]:
    groups = rows.groupby("experiment", sort=False)
    sums = groups[["seconds", "kwh", "co2_kg"]].sum().assign(runs=groups.size())
    sums.loc["all"] = sums.sum()
    numbers = {"runs": f"Runs:{COUNT}", "seconds": f"Seconds:{COUNT}", "kwh": "kWh:{:.4f}"}
    columns = named("experiment") | numbers | {"co2_kg": "kg CO2:{:.4f}"}
    return [table("From the power and carbon intensity in study.toml", sums.reset_index(), columns)]


SECTIONS: dict[str, tuple[str, Callable[[pd.DataFrame], list[Table]] | None]] = {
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


def report_sections(tables: Mapping[str, Path], charts: Path) -> list[Section]:
    return [
        Section(
            title,
            figures=[Figure.of(chart) for chart in saved_charts(charts / name)],
            tables=describe(pd.read_parquet(tables[name])) if describe else [],
        )
        for name, (title, describe) in SECTIONS.items()
        if name in tables and row_count(tables[name])
    ]
