"""Chooses the device and the precision."""

from dataclasses import dataclass

import torch

from climate_pipeline.errors import PipelineError
from climate_pipeline.settings import Compute


@dataclass(frozen=True)
class Hardware:
    device: torch.device
    dtype: torch.dtype

    def autocast(self) -> torch.autocast:
        return torch.autocast(self.device.type, torch.bfloat16, self.dtype == torch.bfloat16)


def choose_hardware(compute: Compute) -> Hardware:
    present = {"cuda": torch.cuda.is_available(), "mps": torch.mps.is_available(), "cpu": True}
    available = [device for device in present if present[device]]
    device = available[0] if compute.device == "auto" else compute.device
    if device not in available:
        raise PipelineError(
            f"The device '{device}' is not available. This machine has: {', '.join(available)}."
        )
    half = _has_native_bf16(device) if compute.precision == "auto" else compute.precision == "bf16"
    return Hardware(torch.device(device), torch.bfloat16 if half else torch.float32)


def _has_native_bf16(device: str) -> bool:
    # Emulated bf16 is slower than fp32.
    if device == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return device == "cpu" and bool(torch.cpu.get_capabilities().get("avx512_bf16"))
