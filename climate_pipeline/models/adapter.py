"""Gives an encoder the weights that training changes: a LoRA adapter, and its heads."""

import torch
from peft import LoraConfig, inject_adapter_in_model
from torch import nn

from climate_pipeline.models.encoder import LORA_DOWN, LORA_SCALE, Encoder, linear_layers
from climate_pipeline.models.model import Model
from climate_pipeline.models.outputs import Layout
from climate_pipeline.questions import Question
from climate_pipeline.settings import Encoder as EncoderSettings


def add_adapter(
    encoder: Encoder, questions: list[Question], settings: EncoderSettings, start: Model | None
) -> None:
    """LoRA on every linear layer of the backbone; the small heads are trained whole."""
    network, rank = encoder.network, settings.rank
    body = f"{network.base_model_prefix}."
    if start:
        theirs = [len(weight) for name, weight in start.weights.items() if name.endswith(LORA_DOWN)]
        rank = max([rank, *theirs])
    layers = [name for name in linear_layers(network) if name.startswith(body)]
    inject_adapter_in_model(
        LoraConfig(r=rank, lora_alpha=LORA_SCALE * rank, target_modules=layers), network
    )
    for name, parameter in network.named_parameters():
        if parameter.requires_grad or not name.startswith(body):
            parameter.requires_grad = True
            parameter.data = parameter.data.float()
    if start:
        _start_from(start, encoder, questions)
    else:
        network.get_submodule(encoder.head_name).weight.data *= settings.head_scale
    # Drawing dropout masks is slow on a CPU, and so small an adapter hardly overfits.
    for layer in network.modules():
        if isinstance(layer, nn.Dropout):
            layer.p = 0


def _start_from(start: Model, encoder: Encoder, questions: list[Question]) -> None:
    """A question that `start` does not answer begins with all its labels equally likely."""
    weights = {name: torch.tensor(value).float() for name, value in start.weights.items()}
    theirs = Layout(start.description.questions)
    for name, parameter in encoder.network.named_parameters():
        if name.startswith(f"{encoder.head_name}."):
            old, new = weights[name][encoder.order(theirs)], torch.zeros(parameter.shape)
            for question in questions:
                own = start.description.answering(question)
                if own and own.name in theirs.places:
                    new[encoder.layout.places[question.name]] = old[theirs.places[own.name]]
            parameter.data[encoder.order(encoder.layout)] = new.to(parameter)
        elif name in weights:
            # A larger rank leaves room beside the old adapter.
            parameter.data[tuple(map(slice, weights[name].shape))] = weights[name].to(parameter)
