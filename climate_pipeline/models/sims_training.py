"""Trains SIMS on the weighted sum of its three losses."""

import numpy as np
import torch
from torch.nn import functional

from climate_pipeline.features.emotions import INTENSITIES
from climate_pipeline.features.tokens import load_tokens
from climate_pipeline.models.job import Session, Trained
from climate_pipeline.models.loop import Recipe, fit
from climate_pipeline.models.sims import SimsNetwork
from climate_pipeline.models.targets import label_numbers, oversampled
from climate_pipeline.schemas import EMOTIONS
from climate_pipeline.settings import Sims


def train(session: Session) -> Trained:
    job, device = session.job, session.runtime.hardware.device
    settings, (tokens, recipe) = Sims(**job.settings), load_tokens(session.features)
    rows, held_out = session.side("train"), session.side("validation", "test")
    labels, posts = label_numbers(rows, job.task), rows.index.to_numpy()
    stances = torch.tensor(labels, device=device)
    emotions, intensities = (
        torch.tensor(rows[list(columns)].to_numpy("f4"), device=device)
        for columns in (EMOTIONS, INTENSITIES)
    )
    torch.manual_seed(job.seed)
    network = SimsNetwork(recipe, settings.width).to(device)

    def batches(epoch: int, random: np.random.Generator) -> list[np.ndarray]:
        order = random.permutation(oversampled(labels, np.unique(labels), random))
        return np.split(order, range(settings.batch_size, len(order), settings.batch_size))

    def loss(batch: np.ndarray) -> torch.Tensor:
        stance, emotion, intensity = network(tokens, posts[batch])
        return (
            functional.cross_entropy(stance, stances[batch])
            + settings.emotion_weight
            * functional.binary_cross_entropy_with_logits(emotion, emotions[batch])
            + settings.intensity_weight * functional.mse_loss(intensity, intensities[batch])
        )

    validation = session.side("validation").index.to_numpy()
    steps = Recipe(
        torch.optim.Adam(network.parameters(), settings.learning_rate, fused=True),
        settings.epochs,
        settings.patience,
        batches,
        loss,
        validation_logits=lambda: network.stance_logits(tokens, validation),
    )
    best = fit(network, steps, session)
    model = session.model(
        "sims",
        recipe.tokens.model,
        {"sims": job.settings, "tokens": recipe.model_dump()},
        {name: value.numpy() for name, value in best.items()},
    )
    return Trained(model, held_out, network.stance_logits(tokens, held_out.index.to_numpy()))
