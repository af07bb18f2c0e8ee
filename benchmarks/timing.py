"""Clocks, and the one table that all benchmarks print."""

import gc
import os
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from climate_pipeline.commands.instance import open_instance
from climate_pipeline.runtime.context import Runtime
from climate_pipeline.settings import Compute
from climate_pipeline.study import Study

COMMAND = [sys.executable, "-m", "climate_pipeline"]
REPLAYING = [sys.executable, Path(__file__).with_name("replaying.py")]
HEADER = "| Work | Rows | Baseline, s | Ours, s | Ratio | Note |\n|---|---|---|---|---|---|"


@dataclass
class Options:
    most_rows: int = 200_000
    counts_cpu_time: bool = False
    release: Path | None = None


options = Options()


def sizes(*counts: int) -> list[int]:
    return sorted({min(count, options.most_rows) for count in counts})


def _clock() -> float:
    if not options.counts_cpu_time:
        return time.perf_counter()
    spent = os.times()
    return time.process_time() + spent.children_user + spent.children_system


def timed(work: Callable[..., Any], *arguments: Any, **keywords: Any) -> tuple[float, Any]:
    # Or a pass over the garbage of earlier work would land in this timing.
    gc.collect()
    started = _clock()
    result = work(*arguments, **keywords)
    return _clock() - started, result


def seconds(work: Callable[..., Any], *arguments: Any, **keywords: Any) -> float:
    return timed(work, *arguments, **keywords)[0]


def command_seconds(*arguments: object, **keywords: Any) -> float:
    command = [*COMMAND, *map(str, arguments)]
    return seconds(subprocess.run, command, check=True, capture_output=True, **keywords)


def stage_seconds(study: Study) -> dict[str, float]:
    """What each asset took in the study's last run, the slowest first."""
    with open_instance(study) as instance:
        events = instance.get_latest_materialization_events(instance.get_asset_keys())
    taken = {
        key.to_user_string(): entry.value
        for key, event in events.items()
        if (entry := event.asset_materialization.metadata.get("seconds")) and entry.value
    }
    return dict(sorted(taken.items(), key=lambda stage: -stage[1]))


def fp32() -> Runtime:
    return Runtime(Compute(precision="fp32"))


def show(work: str, rows: int, theirs: float | None, ours: float, note: str = "") -> None:
    baseline, ratio = (f"{theirs:.4g}", f"{theirs / ours:.1f}x") if theirs else ("", "")
    print(f"| {work} | {rows:,} | {baseline} | {ours:.3g} | {ratio} | {note} |", flush=True)
