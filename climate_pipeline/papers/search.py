"""TPE over SIMS's hyperparameters, then a grid over its loss weights around the best of them."""

from collections.abc import Callable
from itertools import product
from typing import Any

from climate_pipeline.settings import Experiments

Scorer = Callable[[str, dict[str, Any]], float | None]
"""Trains with these settings, under this name, and gives the validation score."""


def search(score: Scorer, settings: Experiments, seed: int) -> None:
    """Seeded, so a resumed search asks for the same runs and finds them stored."""

    def scored(changes: dict[str, Any]) -> float:
        return score(", ".join(f"{key} = {value}" for key, value in changes.items()), changes) or 0

    best = _tpe(scored, settings.search_trials, seed) if settings.search_trials else {}
    for emotion, intensity in product(settings.loss_weights, repeat=2):
        scored(best | {"emotion_weight": emotion, "intensity_weight": intensity})


def _tpe(scored: Callable[[dict[str, Any]], float], trials: int, seed: int) -> dict[str, Any]:
    import optuna

    def objective(trial: optuna.Trial) -> float:
        rate = trial.suggest_float("learning_rate", 1e-4, 1e-2, log=True)
        changes = {
            "learning_rate": float(f"{rate:.2g}"),
            "batch_size": trial.suggest_categorical("batch_size", [16, 32, 64]),
            "width": trial.suggest_categorical("width", [32, 64, 128]),
        }
        trial.set_user_attr("changes", changes)
        return scored(changes)

    optuna.logging.set_verbosity(optuna.logging.WARNING)
    sampler = optuna.samplers.TPESampler(seed=seed, n_startup_trials=min(10, trials // 2 + 1))
    study = optuna.create_study(direction="maximize", sampler=sampler)
    study.optimize(objective, trials)
    return study.best_trial.user_attrs["changes"]
