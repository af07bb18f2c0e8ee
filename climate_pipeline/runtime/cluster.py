"""Runs a function over shards on a Ray cluster, through Ray Data."""

import logging
import os
import socket
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from climate_pipeline.errors import PipelineError, needing_extra
from climate_pipeline.runtime.cache import Store
from climate_pipeline.settings import Compute

with needing_extra("ray"):
    import ray
    import ray.data

Work = Callable[[pd.DataFrame], pd.DataFrame]

_SECONDS_TO_CONNECT = 5


def connect(address: str) -> None:
    """Joins a running cluster. It never starts one."""
    if ray.is_initialized():
        return
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    host, _, port = address.rpartition(":")
    if address != "auto" and not (host and port.isdecimal() and "/" not in host):
        raise PipelineError(f"The Ray address is HOST:PORT or auto, not '{address}'.")
    try:
        if host:
            # Ray itself would go on trying for minutes.
            socket.create_connection((host.strip("[]"), int(port)), _SECONDS_TO_CONNECT).close()
        ray.init(address, logging_level=logging.ERROR, log_to_driver=False)
    except (OSError, OverflowError) as error:
        raise PipelineError(f"No Ray cluster answers at '{address}': {error}") from error


def processor(compute: Compute) -> str:
    """The kind of Ray resource that a neural model should ask for."""
    has_gpus = "GPU" in ray.cluster_resources()
    return "GPU" if has_gpus and compute.device in ("auto", "cuda") else "CPU"


def map_on_cluster(work: Work, shards: Iterable[pd.DataFrame], kind: str) -> Iterator[pd.DataFrame]:
    """One worker per "CPU" or "GPU" loads the model once. Ray redoes the shard of one that dies."""
    # A shard travels as one row, so that Ray neither cuts it up nor changes its types.
    blocks = [ray.put(pa.table({"shard": [_packed(shard)]})) for shard in shards]
    if not blocks:
        return
    slots = max(1, int(ray.cluster_resources().get(kind, 0)))
    workers = ray.data.ActorPoolStrategy(
        min_size=1,
        initial_size=min(slots, len(blocks)),
        max_size=len(blocks),
        max_tasks_in_flight_per_actor=1,
    )
    _configure_ray_data()
    results = ray.data.from_arrow_refs(blocks).map_batches(
        _Worker,
        fn_constructor_args=[work],
        batch_size=1,
        batch_format="pyarrow",
        compute=workers,
        num_cpus=int(kind == "CPU"),
        num_gpus=int(kind == "GPU"),
    )
    for result in results.iter_rows():
        if result["error"]:
            raise PipelineError(result["error"])
        yield pa.ipc.deserialize_pandas(result["shard"])


def _configure_ray_data() -> None:
    context = ray.data.DataContext.get_current()
    context.execution_options.preserve_order = True
    context.enable_progress_bars = context.print_on_execution_start = False
    logging.getLogger("ray.data").setLevel(logging.ERROR)


def _packed(shard: pd.DataFrame) -> bytes:
    return pa.ipc.serialize_pandas(shard).to_pybytes()


class _Worker:
    def __init__(self, work: Work) -> None:
        self.work = work

    def __call__(self, batch: pa.Table) -> pa.Table:
        shard = pa.ipc.deserialize_pandas(batch["shard"][0].as_buffer())
        try:
            return pa.table({"shard": [_packed(self.work(shard))], "error": [""]})
        except PipelineError as error:
            # Raised here, the message would reach the user inside Ray's traceback.
            return pa.table({"shard": [b""], "error": [str(error)]})


@contextmanager
def shared_store(local: Store) -> Iterator[Store]:
    """SQLite cannot take writers on several machines, so all workers ask one actor on this one."""
    here = ray.util.scheduling_strategies.NodeAffinitySchedulingStrategy(
        ray.get_runtime_context().get_node_id(), soft=False
    )
    keeper: Any = ray.remote(Store).options(num_cpus=0, scheduling_strategy=here).remote()
    try:
        yield _RemoteStore(keeper)
        local.added += ray.get(keeper.count.remote())
    finally:
        ray.kill(keeper)


class _RemoteStore(Store):
    def __init__(self, keeper: Any) -> None:
        self.keeper = keeper

    def get(self, file: Path | None, keys: list[bytes]) -> dict[bytes, bytes]:
        return ray.get(self.keeper.get.remote(file, keys))

    def put(self, file: Path | None, results: dict[bytes, bytes]) -> None:
        ray.get(self.keeper.put.remote(file, results))
