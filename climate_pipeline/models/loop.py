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
from climate_pipeline.models.label_numbers import validation_score
from climate_pipeline.runtime.batches import Halving, side_by_side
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
    side_by_side: bool = False
    """Whether a CPU's cores may take the halves of a batch side by side."""


@dataclass
class Standing:
    epochs_done: int = 0
    best_epoch: int = 0
    best_score: float = -1


def fit(network: nn.Module, plan: TrainingPlan, session: Session) -> Weights:
    """Trains, or resumes training. Leaves the best epoch's weights in place and returns them."""
    weights: Weights = {name: p for name, p in network.named_parameters() if p.requires_grad}
    standing, best = _resume(weights, plan.optimizer, session)
    next_checkpoint = time.monotonic()
    progress = Progress(session.name, 100)
    epoch_percent = 100 / max(1, plan.epochs - standing.epochs_done)
    while standing.epochs_done < min(plan.epochs, standing.best_epoch + plan.patience):
        network.train()
        epoch = f"{session.name}: epoch {standing.epochs_done + 1} of {plan.epochs}"
        progress.activity = f"{epoch}; percent of all epochs"
        with progress.part(epoch_percent):
            loss = _train_epoch(weights, plan, session, standing.epochs_done)
        network.eval()
        # With one epoch, there is nothing for the validation rows to choose.
        score = _validate(plan, session) if plan.epochs > 1 else 0
        standing.epochs_done += 1
        if score > standing.best_score:
            standing.best_epoch, standing.best_score = standing.epochs_done, score
            best = {name: weight.detach().cpu().clone() for name, weight in weights.items()}
        if time.monotonic() >= next_checkpoint:
            _save(weights, best, plan.optimizer, standing, session)
            next_checkpoint = time.monotonic() + _SECONDS_BETWEEN_CHECKPOINTS
        result = f", validation macro-F1 {score:.3f}" * (plan.epochs > 1)
        log.info(f"{epoch}, loss {loss:.3f}{result}")
    network.load_state_dict(best, strict=False)
    network.eval()
    return best


@torch.no_grad()
def _validate(plan: TrainingPlan, session: Session) -> float:
    logits = plan.validation_logits()
    if not np.isfinite(logits).all():
        raise Unsound("its outputs are not finite")
    return validation_score(session.side("validation"), logits, session.job.question)


def _train_epoch(weights: Weights, plan: TrainingPlan, session: Session, epoch: int) -> float:
    # Seeding by epoch makes a resumed run equal to an unbroken one.
    torch.manual_seed(session.job.seed + epoch)
    batches = plan.batches(epoch, np.random.default_rng([session.job.seed, epoch]))
    progress = Progress("steps", len(batches))
    total, halving = 0.0, Halving()
    for step, rows in enumerate(batches):
        done = (epoch + (step + 0.5) / len(batches)) / plan.epochs
        for group in plan.optimizer.param_groups:
            group["lr"] = plan.optimizer.defaults["lr"] * plan.rate(done)
        loss = halving.run(partial(_backward, list(weights.values()), plan), rows)
        if not np.isfinite(loss):
            raise Unsound(f"its loss is not finite in epoch {epoch + 1}")
        if plan.max_gradient_norm:
            nn.utils.clip_grad_norm_(weights.values(), plan.max_gradient_norm)
        plan.optimizer.step()
        total += loss
        progress.advance(1)
        release_freed_memory()
    return total / len(batches)


def _backward(weights: list[torch.Tensor], plan: TrainingPlan, parts: list[np.ndarray]) -> float:
    """Adds up the parts' gradients, so that a step is the same in however many it is taken."""
    rows, device = np.concatenate(parts), weights[0].device
    # Always in halves, so that the result does not depend on the machine's number of cores.
    if plan.side_by_side and device.type == "cpu" and len(parts) == 1 < len(rows):
        parts = np.array_split(rows, 2)

    def gradients(part: np.ndarray) -> tuple[torch.Tensor, ...]:
        loss = plan.loss(part) * (len(part) / len(rows))
        return loss.detach(), *torch.autograd.grad(loss, weights, materialize_grads=True)

    loss, *sums = (sum(each) for each in zip(*side_by_side(gradients, parts, device), strict=True))
    for weight, gradient in zip(weights, sums, strict=True):
        weight.grad = torch.as_tensor(gradient).contiguous()
    return float(loss)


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
    try:
        checkpoint = safetensors.safe_open(session.checkpoint, "pt")
    except FileNotFoundError, safetensors.SafetensorError:
        return Standing(), {}
    parts: dict[str, Weights] = {}
    with checkpoint:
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
