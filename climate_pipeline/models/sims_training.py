"""Trains SIMS on the weighted sum of its tasks' losses."""

from collections.abc import Callable

import numpy as np
import torch
from torch.nn import functional

from climate_pipeline.features.emotions import INTENSITIES
from climate_pipeline.features.tokens import load_tokens
from climate_pipeline.models.job import Session, Trained
from climate_pipeline.models.label_numbers import label_numbers, oversampled
from climate_pipeline.models.loop import TrainingPlan, fit
from climate_pipeline.models.sims import SimsNetwork
from climate_pipeline.schemas import EMOTIONS
from climate_pipeline.settings import Sims


def train(session: Session) -> Trained:
    job, hardware = session.job, session.runtime.hardware
    settings, (tokens, recipe) = Sims(**job.settings), load_tokens(session.network_inputs)
    rows, held_out = session.side("train"), session.side("validation", "test")
    labels, numbers = (
        label_numbers(rows, job.question),
        rows[[*EMOTIONS, *INTENSITIES]].astype("f4"),
    )
    stances = torch.tensor(labels, device=hardware.device)
    emotions, intensities = torch.tensor(numbers.to_numpy(), device=hardware.device).chunk(2, dim=1)
    tasks: dict[str, tuple[float, Callable[..., torch.Tensor], torch.Tensor]] = {
        "stance": (1, functional.cross_entropy, stances),
        "emotion": (settings.emotion_weight, functional.binary_cross_entropy_with_logits, emotions),
        "intensity": (settings.intensity_weight, functional.mse_loss, intensities),
    }
    torch.manual_seed(job.seed)
    network = SimsNetwork(recipe, settings).to(hardware.device)

    def batches(epoch: int, random: np.random.Generator) -> list[np.ndarray]:
        order = random.permutation(oversampled(labels, np.unique(labels), random))
        return np.split(order, range(settings.batch_size, len(order), settings.batch_size))

    def loss(batch: np.ndarray) -> torch.Tensor:
        losses = []
        for name, output in network(tokens, numbers.iloc[batch], hardware.dtype).items():
            weight, measure, targets = tasks[name]
            losses.append(weight * measure(output, targets[batch]))
        return torch.stack(losses).sum()

    steps = TrainingPlan(
        torch.optim.Adam(network.parameters(), settings.learning_rate, fused=True),
        settings.epochs,
        settings.patience,
        batches,
        loss,
        validation_logits=lambda: network.predict(tokens, session.side("validation"))["stance"],
    )
    best = fit(network, steps, session)
    model = session.model(
        "sims",
        recipe.tokens.model,
        {"sims": job.settings, "tokens": recipe.model_dump()},
        {name: value.numpy() for name, value in best.items()},
    )
    outputs = network.predict(tokens, held_out)
    return Trained(model, held_out, outputs.pop("stance"), outputs)
