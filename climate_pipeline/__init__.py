"""Study climate talk on Reddit and X. `score` labels posts without a study."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from climate_pipeline.scoring import score

__all__ = ["score"]


def __getattr__(name: str) -> Any:
    # Importing on use keeps pandas out of every command's start.
    if name == "score":
        from climate_pipeline.scoring import score

        return score
    raise AttributeError(name)
