"""SIMS's Bi-GRUs, stepped together.

On a CPU, torch runs each direction apart and only in fp32, and training takes a third longer.
"""

from collections.abc import Sequence

import torch
from torch import Tensor, nn


def last_states(grus: Sequence[nn.GRU], sequence: Tensor, dtype: torch.dtype) -> list[Tensor]:
    """For each Bi-GRU, the last states of both directions after a sequence of scalars per post."""
    if sequence.device.type != "cpu":
        return [torch.cat([*gru(sequence.unsqueeze(-1))[1]], dim=1) for gru in grus]
    directions = [weights for gru in grus for weights in gru.all_weights]
    w_in, w_state, b_in, b_state = (
        torch.stack(part).to(dtype).reshape(len(part), len(part[0]), -1).mT.contiguous()
        for part in zip(*directions, strict=True)
    )
    steps = torch.stack([sequence.T, sequence.T.flip(0)] * len(grus), dim=1).unsqueeze(-1).to(dtype)
    width = w_state.shape[1]
    state = steps.new_zeros(len(directions), len(sequence), width)
    for step in steps:
        gates, new = torch.addcmul(b_in, step, w_in).split([2 * width, width], dim=-1)
        kept_gates, kept = torch.baddbmm(b_state, state, w_state).split([2 * width, width], dim=-1)
        reset, update = (gates + kept_gates).sigmoid().chunk(2, dim=-1)
        state = torch.lerp(torch.addcmul(new, reset, kept).tanh(), state, update)
    return [torch.cat([*both], dim=1) for both in state.to(sequence.dtype).split(2)]
