"""RoBERTa-base in int8 on ONNX Runtime: the fastest that a careful user would set up instead."""

import os
from collections.abc import Callable
from pathlib import Path

import torch
import transformers

from climate_pipeline.runtime.downloads import download_folder
from climate_pipeline.runtime.files import replacing

# It must be set before ONNX Runtime is imported.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

_BATCH = 8
_INPUTS = ["input_ids", "attention_mask"]


def classifier(folder: str) -> Callable[[list[str]], None]:
    """Labels texts in batches of similar length, on as many cores as torch uses."""
    import onnxruntime

    file = download_folder() / "benchmarks" / f"{Path(folder).name}.int8.onnx"
    if not file.exists():
        _export(folder, file)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = torch.get_num_threads()
    session = onnxruntime.InferenceSession(file, options, providers=["CPUExecutionProvider"])
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)

    def classify(texts: list[str]) -> None:
        rows = sorted(tokenizer(texts, truncation=True)["input_ids"], key=len)
        for start in range(0, len(rows), _BATCH):
            batch = tokenizer.pad({"input_ids": rows[start : start + _BATCH]}, return_tensors="np")
            session.run(None, dict(batch))

    return classify


def _export(folder: str, file: Path) -> None:
    from onnxruntime.quantization import quantize_dynamic

    model = transformers.AutoModelForSequenceClassification.from_pretrained(
        folder, attn_implementation="eager"
    )
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    example = tokenizer(["The sea is rising.", "No."], padding=True, return_tensors="pt")
    with replacing(file) as draft:
        torch.onnx.export(
            model,
            tuple(example[name] for name in _INPUTS),
            draft,
            input_names=_INPUTS,
            dynamic_axes=dict.fromkeys(_INPUTS, {0: "texts", 1: "tokens"}),
            dynamo=False,
        )
        quantize_dynamic(draft, draft, ["MatMul"], per_channel=True, reduce_range=True)
