"""What every model needs around it: a device, a precision, pretrained weights and a cache."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from climate_pipeline.runtime.cache import Item, remembered
from climate_pipeline.runtime.files import value_digest
from climate_pipeline.runtime.hub import Pretrained, fetch_pretrained
from climate_pipeline.settings import Compute

if TYPE_CHECKING:
    from climate_pipeline.runtime.device import Hardware


@dataclass
class Runtime:
    compute: Compute = Compute()
    cache_folder: Path | None = None
    models_used: set[str] = field(default_factory=set)
    texts_computed: Counter[str] = field(default_factory=Counter)

    @cached_property
    def hardware(self) -> "Hardware":
        from climate_pipeline.runtime.device import choose_hardware

        return choose_hardware(self.compute)

    def pretrained(self, name: str) -> Pretrained:
        model = fetch_pretrained(name)
        self.models_used.add(model.name)
        return model

    def per_text(
        self,
        activity: str,
        version: Any,
        items: Sequence[Item],
        compute: Callable[[list[Item]], Sequence[bytes]],
    ) -> list[bytes]:
        """Cached results. `version` holds all that they depend on besides the item."""

        def counted(new: list[Item]) -> Sequence[bytes]:
            self.texts_computed[activity] += len(new)
            return compute(new)

        file = None
        if self.cache_folder:
            self.cache_folder.mkdir(parents=True, exist_ok=True)
            digest = value_digest([version, self.compute.precision])
            file = self.cache_folder / f"{activity.replace(' ', '-')}-{digest}.sqlite"
        return remembered(file, items, counted, activity)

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
