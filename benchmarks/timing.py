"""Clocks, and the one table that all benchmarks print."""

import gc
import subprocess
import sys
import time
from collections.abc import Callable
from typing import Any

import dagster as dg

from climate_pipeline.runtime.context import Runtime
from climate_pipeline.settings import Compute
from climate_pipeline.study import Study

COMMAND = [sys.executable, "-m", "climate_pipeline"]
HEADER = "| Work | Rows | Baseline, s | Ours, s | Ratio | Note |\n|---|---|---|---|---|---|"


def timed(work: Callable[..., Any], *arguments: Any, **options: Any) -> tuple[float, Any]:
    # Or a pass over the garbage of earlier work would land in this timing.
    gc.collect()
    started = time.perf_counter()
    result = work(*arguments, **options)
    return time.perf_counter() - started, result


def seconds(work: Callable[..., Any], *arguments: Any, **options: Any) -> float:
    return timed(work, *arguments, **options)[0]


def command_seconds(*arguments: object) -> float:
    command = [*COMMAND, *map(str, arguments)]
    return seconds(subprocess.run, command, check=True, capture_output=True)


def stage_seconds(study: Study) -> dict[str, float]:
    """What each asset took in the study's last run, the slowest first."""
    with dg.DagsterInstance.from_config(str(study.dagster_home)) as instance:
        events = instance.get_latest_materialization_events(instance.get_asset_keys())
    taken = {
        key.to_user_string(): entry.value
        for key, event in events.items()
        if (entry := event.asset_materialization.metadata.get("seconds")) and entry.value
    }
    return dict(sorted(taken.items(), key=lambda stage: -stage[1]))


def fp32() -> Runtime:
    """What a CPU without native bf16 runs."""
    return Runtime(Compute(precision="fp32"))


def show(work: str, rows: int, theirs: float | None, ours: float, note: str = "") -> None:
    baseline, ratio = (f"{theirs:.4g}", f"{theirs / ours:.1f}x") if theirs else ("", "")
    print(f"| {work} | {rows:,} | {baseline} | {ours:.3g} | {ratio} | {note} |", flush=True)
