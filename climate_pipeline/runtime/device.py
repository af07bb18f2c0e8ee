"""Chooses the device and the precision."""

from dataclasses import dataclass

import torch

from climate_pipeline.errors import PipelineError
from climate_pipeline.runtime.progress import log
from climate_pipeline.settings import Compute


@dataclass(frozen=True)
class Hardware:
    device: torch.device
    dtype: torch.dtype
    allows_int8: bool = False
    """Whether a finished encoder may label in 8-bit integers. All else runs in `dtype`."""

    @property
    def precision(self) -> str:
        return "mixed int8" if self.allows_int8 else str(self.dtype).removeprefix("torch.")

    def autocast(self) -> torch.autocast:
        return torch.autocast(self.device.type, torch.bfloat16, self.dtype == torch.bfloat16)


def choose_hardware(compute: Compute) -> Hardware:
    device = _choose_device(compute.device)
    half = _has_native_bf16(device) if compute.precision == "auto" else compute.precision == "bf16"
    has_avx2 = device == "cpu" and bool(torch.cpu.get_capabilities().get("avx2"))
    allows_int8 = compute.precision == "auto" and has_avx2 and not half
    return Hardware(torch.device(device), torch.bfloat16 if half else torch.float32, allows_int8)


def _choose_device(wanted: str) -> str:
    present = {"cuda": torch.cuda.is_available(), "mps": torch.mps.is_available(), "cpu": True}
    available = [device for device in present if present[device]]
    device = available[0] if wanted == "auto" else wanted
    if device not in available:
        raise PipelineError(
            f"The device '{device}' is not available. This machine has: {', '.join(available)}."
        )
    try:
        # torch also lists a GPU that is too old or too new for it. Only computing tells.
        torch.ones(1, device=device).add(1).item()
    except RuntimeError as error:
        cause = str(error).partition("\n")[0]
        problem = f"The installed torch cannot use the device '{device}' ({cause})."
        if wanted != "auto":
            raise PipelineError(f"{problem} Choose the device cpu.") from error
        log.info(f"{problem} Using the CPU.")
        return "cpu"
    return device


def _has_native_bf16(device: str) -> bool:
    # Emulated bf16 is slower than fp32.
    if device == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return device == "cpu" and bool(torch.cpu.get_capabilities().get("avx512_bf16"))
