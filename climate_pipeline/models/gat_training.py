"""Trains ClimateSent-GAT as the paper does, but oversampling only the training pairs."""

import numpy as np
import torch
from torch.nn import functional

from climate_pipeline.features.graph import load_graph
from climate_pipeline.models.gat import ClimateSentGat, as_data
from climate_pipeline.models.job import Session, Trained
from climate_pipeline.models.label_numbers import label_numbers, oversampled
from climate_pipeline.models.loop import TrainingPlan, fit
from climate_pipeline.settings import Gat


def train(session: Session) -> Trained:
    job, hardware = session.job, session.runtime.hardware
    device = hardware.device
    settings, (graph, recipe) = Gat(**job.settings), load_graph(session.network_inputs)
    held_out = session.side("validation", "test")
    training, validation, others = (
        as_data(graph, rows.index.to_numpy(), settings.without, device)
        for rows in (session.side("train"), session.side("validation"), held_out)
    )
    labels = label_numbers(session.side("train"), job.question)
    classes, counts = np.unique(labels, return_counts=True)
    pairs = oversampled(labels, classes[[counts.argmin()]], np.random.default_rng(job.seed))
    weights = len(pairs) / (3 * np.bincount(labels[pairs], minlength=3).clip(1))
    class_weights = torch.tensor(weights, dtype=torch.float32, device=device)
    targets = torch.tensor(labels, device=device)
    torch.manual_seed(job.seed)
    network = ClimateSentGat(training.embedding.shape[1], settings).to(device)
    parameters = network.parameters()
    training.apply(lambda values: values.to(hardware.dtype), "embedding", "sentiment")

    def loss(rows: np.ndarray) -> torch.Tensor:
        with hardware.autocast():
            logits, _ = network(training)
        return functional.cross_entropy(logits[rows], targets[rows], class_weights)

    steps = TrainingPlan(
        torch.optim.Adam(parameters, settings.learning_rate, weight_decay=settings.weight_decay),
        settings.epochs,
        settings.patience,
        batches=lambda epoch, random: [pairs],
        loss=loss,
        validation_logits=lambda: network(validation)[0].cpu().numpy(),
    )
    best = fit(network, steps, session)
    model = session.model(
        "gat",
        recipe.sentence_model,
        {"gat": job.settings, "graph": recipe.model_dump()},
        {name: value.numpy() for name, value in best.items()},
    )
    with torch.no_grad():
        logits, layers = network(others)
    means = [attention.mean(dim=1).cpu().numpy() for attention in layers]
    attention = {"attention": np.mean(means, axis=0)} if layers else {}
    return Trained(model, held_out, logits.cpu().numpy(), attention)
