"""What every model needs around it: a device, a precision, pretrained weights and a cache."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from climate_pipeline.runtime.cache import Item, Store, remembered
from climate_pipeline.runtime.files import value_digest
from climate_pipeline.runtime.hub import Pretrained, fetch_pretrained
from climate_pipeline.runtime.parquet import SHARD_ROWS
from climate_pipeline.runtime.progress import Progress
from climate_pipeline.settings import Compute

if TYPE_CHECKING:
    from climate_pipeline.runtime.device import Hardware


@dataclass
class Runtime:
    compute: Compute = Compute()
    cache_folder: Path | None = None
    ray_address: str = ""
    models_used: set[str] = field(default_factory=set)
    store: Store = field(default_factory=Store)

    @cached_property
    def hardware(self) -> "Hardware":
        from climate_pipeline.runtime.device import choose_hardware

        return choose_hardware(self.compute)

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
            from climate_pipeline.runtime.cluster import map_on_cluster

            results = map_on_cluster(work, shards, self, wants_gpu)
        while True:
            with progress.part(min(SHARD_ROWS, progress.total - progress.done)):
                result = next(results, None)
            if result is None:
                return
            yield result

    def per_text(
        self,
        activity: str,
        version: Any,
        items: Sequence[Item],
        compute: Callable[[list[Item]], Sequence[bytes]],
    ) -> list[bytes]:
        """Cached results. `version` holds all that they depend on besides the item."""
        file = None
        if self.cache_folder:
            digest = value_digest([version, self.compute.precision])
            file = self.cache_folder / f"{activity.replace(' ', '-')}-{digest}.sqlite"
        return remembered(self.store, file, items, compute, activity)

    def vectors(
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
