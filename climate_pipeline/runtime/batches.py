"""Runs batches side by side on a CPU, and in smaller parts on a GPU whose memory runs out."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import torch

from climate_pipeline.errors import PipelineError
from climate_pipeline.runtime.progress import log

_FULL = "out of memory"


def side_by_side[Result](
    work: Callable[[np.ndarray], Result], batches: Sequence[np.ndarray], device: torch.device
) -> list[Result]:
    """A core per batch is faster than all cores on each: they never wait for one another."""
    cores = torch.get_num_threads()
    workers = min(cores, len(batches))
    if device.type != "cpu" or workers < 2:
        return list(map(work, batches))
    try:
        share = (cores // workers,)
        with ThreadPoolExecutor(workers, initializer=torch.set_num_threads, initargs=share) as pool:
            return list(pool.map(work, batches))
    finally:
        torch.set_num_threads(cores)


class Halving:
    """Starts a batch again in twice as many parts whenever memory runs out, and keeps to that."""

    def __init__(self) -> None:
        self.parts = 1

    def run[Result](self, work: Callable[[list[np.ndarray]], Result], rows: np.ndarray) -> Result:
        while True:
            # Read once, since a batch on another core may halve it meanwhile.
            parts = min(self.parts, len(rows))
            try:
                return work(np.array_split(rows, parts))
            except RuntimeError as error:
                # Apple's GPUs have no error class of their own for this.
                if not isinstance(error, torch.OutOfMemoryError) and _FULL not in str(error):
                    raise
                if parts == len(rows):
                    raise PipelineError(
                        "The GPU has too little free memory, even for one row at a time. "
                        "Close what else uses it, or choose the device cpu."
                    ) from None
                self.parts = 2 * parts
                log.info("The GPU ran out of memory: halving the batches")
