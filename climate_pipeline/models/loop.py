"""The one training loop: early stopping on validation, and checkpoints between epochs."""

import json
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import safetensors.torch
import torch
from torch import nn

from climate_pipeline.models.job import Session, Unsound
from climate_pipeline.models.targets import validation_score
from climate_pipeline.runtime.batches import Halving
from climate_pipeline.runtime.files import replacing
from climate_pipeline.runtime.memory import release_freed_memory
from climate_pipeline.runtime.progress import Progress, log

Weights = dict[str, torch.Tensor]

# The GAT's epochs take less time than writing a checkpoint does.
_SECONDS_BETWEEN_CHECKPOINTS = 1


@dataclass
class TrainingPlan:
    optimizer: torch.optim.Optimizer
    epochs: int
    patience: int
    batches: Callable[[int, np.random.Generator], Sequence[np.ndarray]]
    """The row numbers of each step of an epoch."""
    loss: Callable[[np.ndarray], torch.Tensor]
    validation_logits: Callable[[], np.ndarray]
    rate: Callable[[float], float] = lambda done: 1
    """The share of the learning rate to use, given the share of training that is done."""
    max_gradient_norm: float | None = None


@dataclass
class Standing:
    epochs_done: int = 0
    best_epoch: int = 0
    best_score: float = -1


def fit(network: nn.Module, recipe: TrainingPlan, session: Session) -> Weights:
    """Trains, or resumes training. Leaves the best epoch's weights in place and returns them."""
    weights: Weights = {name: p for name, p in network.named_parameters() if p.requires_grad}
    standing, best = _resume(weights, recipe.optimizer, session)
    next_checkpoint = time.monotonic()
    while standing.epochs_done < min(recipe.epochs, standing.best_epoch + recipe.patience):
        network.train()
        loss = _train_epoch(weights, recipe, session, standing.epochs_done)
        network.eval()
        with torch.no_grad():
            logits = recipe.validation_logits()
        if not np.isfinite(logits).all():
            raise Unsound("its outputs are not finite")
        score = validation_score(session.side("validation"), logits, session.job.task)
        standing.epochs_done += 1
        if score > standing.best_score:
            standing.best_epoch, standing.best_score = standing.epochs_done, score
            best = {name: weight.detach().cpu().clone() for name, weight in weights.items()}
        if time.monotonic() >= next_checkpoint:
            _save(weights, best, recipe.optimizer, standing, session)
            next_checkpoint = time.monotonic() + _SECONDS_BETWEEN_CHECKPOINTS
        log.info(
            f"{session.name}: epoch {standing.epochs_done}, loss {loss:.3f}, "
            f"validation macro-F1 {score:.3f}"
        )
    network.load_state_dict(best, strict=False)
    network.eval()
    return best


def _train_epoch(weights: Weights, recipe: TrainingPlan, session: Session, epoch: int) -> float:
    # Seeding by epoch makes a resumed run equal to an unbroken one.
    torch.manual_seed(session.job.seed + epoch)
    batches = recipe.batches(epoch, np.random.default_rng([session.job.seed, epoch]))
    progress = Progress(f"{session.name}: epoch {epoch + 1}, steps", len(batches))
    total, halving = 0.0, Halving()
    for step, rows in enumerate(batches):
        done = (epoch + (step + 0.5) / len(batches)) / recipe.epochs
        for group in recipe.optimizer.param_groups:
            group["lr"] = recipe.optimizer.defaults["lr"] * recipe.rate(done)
        loss = halving.run(partial(_backward, recipe), rows)
        if not np.isfinite(loss):
            raise Unsound(f"its loss is not finite in epoch {epoch + 1}")
        if recipe.max_gradient_norm:
            nn.utils.clip_grad_norm_(weights.values(), recipe.max_gradient_norm)
        recipe.optimizer.step()
        total += loss
        progress.advance(1)
        release_freed_memory()
    return total / len(batches)


def _backward(recipe: TrainingPlan, parts: list[np.ndarray]) -> float:
    """Adds up the parts' gradients, so that a step is the same in however many it is taken."""
    recipe.optimizer.zero_grad()
    total, rows = 0.0, sum(map(len, parts))
    for part in parts:
        loss = recipe.loss(part) * (len(part) / rows)
        loss.backward()
        total += loss.item()
    return total


def _save(
    weights: Weights,
    best: Weights,
    optimizer: torch.optim.Optimizer,
    standing: Standing,
    session: Session,
) -> None:
    parts = {"last": weights, "best": best} | optimizer.state_dict()["state"]
    tensors = {f"{part}/{name}": value for part in parts for name, value in parts[part].items()}
    with replacing(session.checkpoint) as draft:
        draft.write_bytes(safetensors.torch.save(tensors, {"standing": json.dumps(vars(standing))}))


def _resume(
    weights: Weights, optimizer: torch.optim.Optimizer, session: Session
) -> tuple[Standing, Weights]:
    if not session.checkpoint.exists():
        return Standing(), {}
    parts: dict[str, Weights] = {}
    with safetensors.safe_open(session.checkpoint, "pt") as checkpoint:
        standing = Standing(**json.loads(checkpoint.metadata()["standing"]))
        for key in checkpoint.offset_keys():
            part, _, name = key.partition("/")
            parts.setdefault(part, {})[name] = checkpoint.get_tensor(key).clone()
    for name, weight in parts.pop("last").items():
        weights[name].data.copy_(weight)
    best = parts.pop("best")
    moments = {int(number): state for number, state in parts.items()}
    optimizer.load_state_dict(optimizer.state_dict() | {"state": moments})
    log.info(f"{session.name}: resuming after epoch {standing.epochs_done}")
    return standing, best
