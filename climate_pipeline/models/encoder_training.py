"""Trains the encoder's adapter, afresh or on from the shipped one."""

import numpy as np
import pandas as pd
import torch
from peft import LoraConfig, inject_adapter_in_model
from peft.helpers import disable_input_dtype_casting
from torch import nn

from climate_pipeline.models.encoder import LORA_DOWN, LORA_SCALE, Encoder
from climate_pipeline.models.job import Session, Trained
from climate_pipeline.models.lessons import training_rows
from climate_pipeline.models.loop import TrainingPlan, fit
from climate_pipeline.models.model import Model, shipped_model, text_hashes
from climate_pipeline.models.predictor import Predictor, text_pairs
from climate_pipeline.runtime.transformer import Inputs
from climate_pipeline.settings import Encoder as EncoderSettings

_WARM_UP = 0.06
_BATCHES_SORTED_TOGETHER = 40


def train(session: Session) -> Trained:
    job, runtime = session.job, session.runtime
    settings = EncoderSettings(**job.settings)
    start = shipped_model(job.task) if settings.backbone == "shipped" else None
    held_out = session.side("validation", "test")
    torch.manual_seed(job.seed)
    encoder = Encoder(start.description.backbone if start else settings.backbone, runtime)
    _add_adapter(encoder.network, settings, start)
    rows, probabilities = training_rows(session)
    with disable_input_dtype_casting(encoder.network):
        recipe = _recipe(encoder, rows, probabilities, settings, session)
        weights = fit(encoder.network, recipe, session)
    halves = {name: weight.half().numpy() for name, weight in weights.items()}
    model = session.model("encoder", encoder.pretrained.name, job.settings, halves)
    model.seen = np.union1d(text_hashes(rows, job.task), start.seen if start else model.seen)
    # Scored as stored, in 16 bits and merged, which is how users will run it.
    return Trained(model, held_out, Predictor(model, runtime).logits(held_out))


def _add_adapter(network: nn.Module, settings: EncoderSettings, start: Model | None) -> None:
    """LoRA on every linear layer of the backbone; the small head is trained whole."""
    body = f"{network.base_model_prefix}."
    layers = {name: part for name, part in network.named_modules() if isinstance(part, nn.Linear)}
    linear, rank = [name for name in layers if name.startswith(body)], settings.rank
    *_, output = layers.values()
    output.weight.data *= settings.head_scale
    if start:
        rank = next(len(value) for name, value in start.weights.items() if name.endswith(LORA_DOWN))
    lora = LoraConfig(r=rank, lora_alpha=LORA_SCALE * rank, target_modules=linear)
    inject_adapter_in_model(lora, network)
    for name, parameter in network.named_parameters():
        if parameter.requires_grad or not name.startswith(body):
            parameter.requires_grad = True
            parameter.data = parameter.data.float()
            if start:
                parameter.data.copy_(torch.tensor(start.weights[name]))
    # Drawing dropout masks is slow on a CPU, and so small an adapter hardly overfits.
    for layer in network.modules():
        if isinstance(layer, nn.Dropout):
            layer.p = 0


def _recipe(
    encoder: Encoder,
    rows: pd.DataFrame,
    probabilities: np.ndarray,
    settings: EncoderSettings,
    session: Session,
) -> TrainingPlan:
    job, device = session.job, encoder.hardware.device
    train, validation = (
        encoder.tokenize(text_pairs(part, job.task, job.query_hashtags))
        for part in (rows, session.side("validation"))
    )
    targets = torch.tensor(probabilities, dtype=torch.float32, device=device)
    shuffle = np.random.default_rng(job.seed).permutation
    corpora = [shuffle(part) for part in rows.groupby("corpus").indices.values()]

    def batches(epoch: int, random: np.random.Generator) -> list[np.ndarray]:
        # Each epoch takes the next rows of a corpus that is too large to take whole.
        sizes = [min(len(part), settings.rows_per_corpus) for part in corpora]
        parts = [
            part.take(range(epoch * size, (epoch + 1) * size), mode="wrap")
            for part, size in zip(corpora, sizes, strict=True)
        ]
        return similar_lengths(np.concatenate(parts), train.lengths, settings.batch_size, random)

    def forward(inputs: Inputs) -> torch.Tensor:
        with encoder.hardware.autocast():
            return encoder.forward(inputs)

    trainable = [weight for weight in encoder.network.parameters() if weight.requires_grad]
    return TrainingPlan(
        torch.optim.AdamW(trainable, settings.learning_rate, fused=True),
        epochs=settings.epochs,
        patience=settings.epochs,
        batches=batches,
        loss=lambda batch: nn.functional.cross_entropy(
            forward(train.batch(batch, device)), targets[batch]
        ),
        validation_logits=lambda: np.stack(validation.infer(forward, device)),
        rate=lambda done: min(done / _WARM_UP, (1 - done) / (1 - _WARM_UP)),
        max_gradient_norm=1,
    )


def similar_lengths(
    rows: np.ndarray, lengths: np.ndarray, size: int, random: np.random.Generator
) -> list[np.ndarray]:
    """Shuffled batches whose rows are about equally long, so that little is padding."""
    rows, batches = random.permutation(rows), []
    for start in range(0, len(rows), size * _BATCHES_SORTED_TOGETHER):
        pool = rows[start : start + size * _BATCHES_SORTED_TOGETHER]
        batches += np.split(pool[np.argsort(lengths[pool])], range(size, len(pool), size))
    return [batches[number] for number in random.permutation(len(batches))]
