"""Training, beside transformers.Trainer and beside the papers' models in plain fp32 torch.

Ours is a whole training job: loading, validation after each epoch, calibration and the card.
"""

import tempfile
from contextlib import ExitStack, redirect_stdout
from io import StringIO
from pathlib import Path
from unittest.mock import patch

import baselines
import dagster as dg
import pandas as pd
import torch
import transformers
from real_posts import distinct_pairs, distinct_tweets
from timing import seconds, show, sizes
from torch.nn import functional
from torch_geometric.utils import softmax

from climate_pipeline.definitions import study_definitions, study_graph
from climate_pipeline.models import gat, sims
from climate_pipeline.models.encoder import MAX_TOKENS
from climate_pipeline.models.inputs import text_pairs
from climate_pipeline.models.job import Job
from climate_pipeline.models.label_numbers import label_numbers
from climate_pipeline.models.model import shipped_model
from climate_pipeline.questions import BUILT_IN
from climate_pipeline.settings import Compute, Encoder, Gat, Sims
from climate_pipeline.study import Study, create_study
from climate_pipeline.train import run_job

_INPUTS = {
    "sims": ("affect_examples", "token_embeddings"),
    "gat": ("agreement_examples", "reply_graph"),
}


def _prepare(study: Study, rows: int) -> None:
    distinct_tweets()[:rows].to_csv(study.raw / "tweets/tweets.csv", index=False)
    distinct_pairs()[:rows].to_csv(study.raw / "reddit/pairs.csv", index=False)
    # The papers' two models come with their inputs, which is all that is wanted of them here.
    (study.root / "study.toml").write_text("gat.epochs = 1\nsims.epochs = 1\n")
    wanted = study_graph(study).needed_for({"sims", "climatesent_gat"}, without=set())
    study_definitions(study).resolve_job_def("everything").execute_in_process(
        {"loggers": {"console": {"config": {"log_level": "ERROR"}}}},
        asset_selection=list(map(dg.AssetKey, wanted)),
    )


def _ours(study: Study, trainer: str, task: str, settings: dict, precision: str = "auto") -> float:
    examples, features = _INPUTS.get(trainer, (f"{task}_examples", None))
    with tempfile.TemporaryDirectory() as folder:
        job = Job(
            name=trainer,
            trainer=trainer,
            question=BUILT_IN[task],
            examples=study.output / f"{examples}.parquet",
            network_inputs=features and study.output / "model_inputs" / features,
            settings=settings,
            seed=0,
            compute=Compute(precision=precision),
            **{name: Path(folder, name) for name in ("output", "previous", "checkpoints")},
        )
        return seconds(run_job, job)


def _train_rows(study: Study, task: str) -> pd.DataFrame:
    return pd.read_parquet(study.output / f"{task}_examples.parquet").query("split == 'train'")


def _trainer(rows: pd.DataFrame, task: str, backbone: str) -> float:
    """The seconds per row and epoch, without loading and with no validation."""
    source, asked = baselines.folder(backbone), BUILT_IN[task]
    tokenizer = transformers.AutoTokenizer.from_pretrained(source)
    model = transformers.AutoModelForSequenceClassification.from_pretrained(source)
    examples = [
        {**tokenizer(*pair, truncation=True, max_length=MAX_TOKENS), "label": label}
        for pair, label in zip(text_pairs(rows, asked), label_numbers(rows, asked), strict=True)
    ]
    with tempfile.TemporaryDirectory() as folder, redirect_stdout(StringIO()):
        arguments = transformers.TrainingArguments(
            folder,
            num_train_epochs=1,
            save_strategy="no",
            disable_tqdm=True,
            use_cpu=not torch.accelerator.is_available(),
        )
        trainer = transformers.Trainer(
            model, arguments, train_dataset=examples, processing_class=tokenizer
        )
        return seconds(trainer.train) / len(rows)


def _as_in_plain_torch() -> ExitStack:
    """The same networks and loop, with torch's own GRU and dropout and the equations as printed."""

    def attend(layer: gat.SentimentAttention, *inputs: torch.Tensor) -> tuple[torch.Tensor, ...]:
        text, sentiment, (source, target) = inputs
        own, as_neighbour = (
            torch.cat([w(x).unflatten(1, (layer.heads, -1)) for w, x in pair], dim=2)
            for pair in (
                ((layer.w1, text), (layer.w2, sentiment)),
                ((layer.w3, text), (layer.w4, sentiment)),
            )
        )
        a_own, a_neighbour = layer.a.chunk(2, dim=1)
        scores = (own * a_own).sum(2)[target] + (as_neighbour * a_neighbour).sum(2)[source]
        attention = softmax(functional.elu(scores), target, num_nodes=len(text))
        nodes = functional.elu(layer.propagate(inputs[2], x=own, attention=attention))
        return *(part.flatten(1) for part in nodes.split(layer.parts, dim=2)), attention

    def last_states(grus: list, sequence: torch.Tensor, dtype: torch.dtype) -> list:
        return [torch.cat([*gru(sequence.unsqueeze(-1))[1]], dim=1) for gru in grus]

    def drop(network: gat.ClimateSentGat, values: torch.Tensor) -> torch.Tensor:
        return functional.dropout(values, network.dropout, network.training)

    patches = ExitStack()
    patches.enter_context(patch.object(sims, "last_states", last_states))
    patches.enter_context(patch.object(gat.ClimateSentGat, "_drop", drop))
    patches.enter_context(patch.object(gat.SentimentAttention, "forward", attend))
    return patches


def main() -> None:
    each: dict[str, float] = {}
    for size in sizes(300, 3000):
        with tempfile.TemporaryDirectory() as folder:
            _prepare(study := create_study(Path(folder)), size)
            for task in ("stance", "agreement"):
                rows = _train_rows(study, task)
                backbone = shipped_model(BUILT_IN[task]).description.backbone
                each[task] = each.get(task) or _trainer(rows[:128], task, backbone)
                settings = Encoder(backbone=backbone, epochs=1).model_dump()
                for precision in ("auto", "fp32") if size <= 300 else ("auto",):
                    taken = _ours(study, "encoder", task, settings, precision)
                    name = f"Fine-tuning, {task}{', fp32' * (precision == 'fp32')}"
                    show(name, len(rows), each[task] * len(rows), taken, "1 epoch")
            for name, task, model in (
                ("SIMS", "stance", Sims(epochs=2)),
                ("GAT", "agreement", Gat(epochs=100, patience=100)),
            ):
                job = (study, name.lower(), task, model.model_dump())
                with _as_in_plain_torch():
                    theirs = _ours(*job, "fp32")
                rows, note = len(_train_rows(study, task)), f"{model.epochs} epochs"
                show(name, rows, theirs, _ours(*job), note)
                show(f"{name}, fp32", rows, theirs, _ours(*job, "fp32"), note)
