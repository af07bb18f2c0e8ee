"""What every model needs around it: a device, a precision, pretrained weights and a cache."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from climate_pipeline.runtime.cache import Store, remembered
from climate_pipeline.runtime.files import value_digest
from climate_pipeline.runtime.hub import Pretrained, fetch_pretrained
from climate_pipeline.runtime.parquet import SHARD_ROWS
from climate_pipeline.runtime.progress import Progress
from climate_pipeline.settings import Compute

if TYPE_CHECKING:
    from climate_pipeline.runtime.device import Hardware

CODE_VERSION = 3
"""Raise it when a change of code changes what a model gives for a text. That empties the caches."""


@dataclass
class Runtime:
    compute: Compute = Compute()
    cache_folder: Path | None = None
    ray_address: str = ""
    models_used: set[str] = field(default_factory=set)
    store: Store = field(default_factory=Store)

    @property
    def hardware(self) -> Hardware:
        return _hardware(self.compute)

    def pretrained(self, name: str) -> Pretrained:
        model = fetch_pretrained(name)
        self.models_used.add(model.name)
        return model

    def map_shards(
        self,
        work: Callable[[pd.DataFrame], pd.DataFrame],
        shards: Iterable[pd.DataFrame],
        progress: Progress,
        *,
        wants_gpu: bool = True,
    ) -> Iterator[pd.DataFrame]:
        """`work`'s result for each shard, in order, from this process or from a Ray cluster."""
        results: Iterator[pd.DataFrame] = map(work, shards)
        if self.ray_address:
            results = self._map_on_cluster(work, shards, wants_gpu)
        while True:
            with progress.part(min(SHARD_ROWS, progress.total - progress.done)):
                result = next(results, None)
            if result is None:
                return
            yield result

    def _map_on_cluster(
        self,
        work: Callable[[pd.DataFrame], pd.DataFrame],
        shards: Iterable[pd.DataFrame],
        wants_gpu: bool,
    ) -> Iterator[pd.DataFrame]:
        from climate_pipeline.runtime import cluster

        cluster.connect(self.ray_address)
        kind, local = cluster.processor(self.compute) if wants_gpu else "CPU", self.store
        try:
            # `work` takes this runtime along to the workers, and with it the shared store.
            with cluster.shared_store(local) as self.store:
                yield from cluster.map_on_cluster(work, shards, kind)
        finally:
            self.store = local

    def per_text[Item: Hashable](
        self,
        activity: str,
        version: Any,
        items: Sequence[Item],
        compute: Callable[[list[Item]], Sequence[bytes]],
        *,
        uses_hardware: bool = True,
    ) -> list[bytes]:
        """Cached results. `version` names the model and the settings that they depend on."""
        file = None
        if self.cache_folder:
            precision = self.hardware.precision if uses_hardware else None
            digest = value_digest([version, precision, CODE_VERSION])
            file = self.cache_folder / f"{activity.replace(' ', '-')}-{digest}.sqlite"
        return remembered(self.store, file, items, compute, activity)

    def vectors[Item: Hashable](
        self,
        activity: str,
        version: Any,
        items: Sequence[Item],
        compute: Callable[[list[Item]], np.ndarray],
    ) -> np.ndarray:
        """`per_text` for results that are one row of numbers each."""
        rows = self.per_text(
            activity,
            version,
            items,
            lambda new: [row.tobytes() for row in compute(new).astype("f4")],
        )
        return np.frombuffer(bytearray().join(rows), "f4").reshape(len(rows), -1 if rows else 0)


@cache
def _hardware(compute: Compute) -> Hardware:
    """Kept by the process and not by the runtime, which travels to a cluster's other machines."""
    from climate_pipeline.runtime.device import choose_hardware

    return choose_hardware(compute)
