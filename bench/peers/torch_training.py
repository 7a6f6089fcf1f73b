"""Trains and cross-validates a PyTorch network as limbic does by default: the same scaling, batches, folds and vote."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn

from torch_networks import Inputs, Standardizer

FOLDS = 5
BATCH = 32


class Clip(NamedTuple):
    windows: Inputs  # each [windows, ...]
    label: int
    subject: str


def vote(logits: Tensor) -> Tensor:
    """A clip's probabilities from its windows' logits, for a clip of up to 10 s."""
    distances = torch.arange(len(logits)) - (len(logits) - 1) / 2
    return (-(distances**2) / 2).softmax(0) @ logits.softmax(-1)


def train(network: nn.Module, clips: Sequence[Clip], epochs: int) -> nn.Module:
    windows = {name: [window for clip in clips for window in clip.windows[name]] for name in clips[0].windows}
    labels = torch.tensor([clip.label for clip in clips for _ in clip.windows["is10"]])
    deviation, mean = torch.std_mean(torch.stack(windows["is10"]).double(), 0, correction=0)
    for layer in network.modules():
        if isinstance(layer, Standardizer):
            layer.mean.copy_(mean)
            layer.deviation.copy_(deviation.where(deviation > 1e-6 * mean.abs() + 1e-12, 1))
    optimizer = torch.optim.Adam(network.parameters(), fused=True)
    for _ in range(epochs):
        for rows in torch.split(torch.randperm(len(labels)), BATCH):
            batch = {name: torch.stack([values[row] for row in rows.tolist()]) for name, values in windows.items()}
            torch.autograd.backward(nn.functional.cross_entropy(network(batch), labels[rows]))
            optimizer.step()
            optimizer.zero_grad()
    return network.eval()


def fold_accuracies(make_network: Callable[[], nn.Module], clips: Sequence[Clip], epochs: int) -> list[float]:
    subjects = sorted({clip.subject for clip in clips})
    accuracies = []
    for fold in range(FOLDS):
        tested = subjects[fold::FOLDS]
        network = train(make_network(), [clip for clip in clips if clip.subject not in tested], epochs)
        with torch.no_grad():
            right = [int(vote(network(c.windows)).argmax()) == c.label for c in clips if c.subject in tested]
        accuracies.append(sum(right) / len(right))
    return accuracies
