"""Trains the encoder's adapter, afresh or on from a stored one."""

import numpy as np
import torch
from peft.helpers import disable_input_dtype_casting

from climate_pipeline.models.adapter import add_adapter
from climate_pipeline.models.distillation import TEACHER_CORPUS, training_rows
from climate_pipeline.models.encoder import Encoder
from climate_pipeline.models.encoder_loss import batch_loss
from climate_pipeline.models.inputs import text_pairs
from climate_pipeline.models.job import Session, Trained
from climate_pipeline.models.loop import TrainingPlan, fit
from climate_pipeline.models.model import load_model, starting_model
from climate_pipeline.models.outputs import Layout
from climate_pipeline.models.passes import Pass, draw_epochs, gather_passes, similar_lengths
from climate_pipeline.models.predictor import Predictor
from climate_pipeline.runtime.transformer import Inputs
from climate_pipeline.settings import Encoder as EncoderSettings

_WARM_UP = 0.06


def train(session: Session) -> Trained:
    job, runtime = session.job, session.runtime
    settings = EncoderSettings(**job.settings)
    start = starting_model(settings.backbone, job.question)
    questions = [question for question, _ in session.questions_with_examples]
    passes = gather_passes(training_rows(session), job.query_hashtags)
    seen = start.seen if start else np.array([], "<u8")
    epochs = draw_epochs(passes, settings, seen, job.seed)

    torch.manual_seed(job.seed)
    backbone = start.description.backbone if start else settings.backbone
    encoder = Encoder(backbone, Layout(questions), runtime)
    add_adapter(encoder, questions, settings, start)
    with disable_input_dtype_casting(encoder.network):
        weights = fit(encoder.network, _plan(encoder, passes, epochs, settings, session), session)

    halves = {name: weight.half().numpy() for name, weight in weights.items()}
    model = session.model("encoder", encoder.pretrained.name, job.settings, halves)
    drawn = (passes[number] for number in np.unique(epochs))
    # No label of a teacher's new rows was seen, and their short texts would match many others.
    labelled = [each.hashes for each in drawn if each.corpus != TEACHER_CORPUS]
    model.seen = np.union1d(labelled, seen)
    if job.teacher:
        model.seen = np.union1d(model.seen, load_model(job.teacher).seen)
    held_out = session.side("validation", "test")
    # Scored as stored, in 16 bits and merged, which is how users will run it.
    return Trained(model, held_out, Predictor(model, runtime).logits(held_out, job.question))


def _plan(
    encoder: Encoder,
    passes: list[Pass],
    epochs: list[np.ndarray],
    settings: EncoderSettings,
    session: Session,
) -> TrainingPlan:
    job, device, layout = session.job, encoder.hardware.device, encoder.layout
    train = encoder.tokenize([each.pair for each in passes], settings.training_tokens)
    validation = encoder.tokenize(
        text_pairs(session.side("validation"), job.question, job.query_hashtags)
    )

    # Batches without mentions need less computing, so passes with them are batched together.
    has_mentions = np.array([each.has_mentions for each in passes])
    sizes = train.lengths + has_mentions * train.lengths.max()

    def forward(inputs: Inputs, mentions: bool = False) -> torch.Tensor:
        with encoder.hardware.autocast():
            return encoder.forward(inputs, mentions)

    def loss(batch: np.ndarray) -> torch.Tensor:
        mentions = bool(has_mentions[batch].any())
        outputs = forward(train.batch(batch, device), mentions)
        ends = [train.ends[number] for number in batch] if mentions else []
        return batch_loss(outputs, [passes[number] for number in batch], ends, layout)

    def validation_logits() -> np.ndarray:
        place = layout.places[job.question.name]
        return np.stack([output[place] for output in validation.infer(forward, device)])

    trainable = [weight for weight in encoder.network.parameters() if weight.requires_grad]
    return TrainingPlan(
        torch.optim.AdamW(trainable, settings.learning_rate, fused=True),
        epochs=settings.epochs,
        patience=settings.epochs,
        batches=lambda epoch, random: similar_lengths(
            epochs[epoch], sizes, settings.batch_size, random
        ),
        loss=loss,
        validation_logits=validation_logits,
        rate=lambda done: min(done / _WARM_UP, (1 - done) / (1 - _WARM_UP)),
        max_gradient_norm=1,
        side_by_side=True,
    )
