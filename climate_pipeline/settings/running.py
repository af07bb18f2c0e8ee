"""Settings for where and when work is done."""

from typing import Any, Literal

from climate_pipeline.settings.section import Section, setting


class Energy(Section):
    """Turns training time into energy and CO2. Nothing is measured or looked up."""

    watts: float = setting(50, "What your machine draws while it trains.", ge=0)
    carbon_intensity: float = setting(0.38, "Of your electricity, in kg of CO2 per kWh.", ge=0)

    def footprint(self, seconds: Any) -> dict[str, Any]:
        kwh = seconds / 3600 * self.watts / 1000
        return {"kwh": kwh, "co2_kg": kwh * self.carbon_intensity}


class Compute(Section):
    """Where models run."""

    device: Literal["auto", "cpu", "cuda", "mps"] = setting(
        "auto", "cpu, cuda (NVIDIA's GPUs), mps (Apple's), or auto, which takes a GPU if it can."
    )
    precision: Literal["auto", "fp32", "bf16"] = setting(
        "auto",
        "fp32 is exact. auto is faster: it takes bf16 where the hardware has it, and labels "
        "posts in int8 on other Intel and AMD processors.",
    )


class Ray(Section):
    """A Ray cluster for the per-text stages and for training. It needs the extra `ray`."""

    address: str = setting("", 'Its head, as HOST:PORT or "auto". Empty uses this machine alone.')


class Automation(Section):
    """Rebuilds while `climate-pipeline ui` is open. Both can be switched on in the UI too."""

    schedule: bool = setting(False, "Rebuild at the times that `cron` gives.")
    cron: str = setting(
        "0 3 * * *", "Minute, hour, day, month and weekday. The default is 03:00 daily."
    )
    timezone: str = setting("UTC", "The time zone of those times, such as Europe/Berlin.")
    sensor: bool = setting(False, "Rebuild when raw/ changes.")
    settle_seconds: int = setting(30, "How long raw/ must then stay unchanged.", ge=1)
    experiments: bool = setting(False, "Let these rebuilds include the experiments.")
