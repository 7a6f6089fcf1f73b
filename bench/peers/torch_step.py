"""PyTorch's training step at its fastest, as a process of compare_steps.py.

usage: torch_step.py JOB eager|compile
"""

import sys

import torch
from torch import Tensor, nn

from step_worker import CLASSES, random_batches, read_job, serve
from torch_networks import NETWORKS, FinalState, Inputs, Parts


class FlattenChannelsLast(nn.Module):
    def forward(self, x: Tensor) -> Tensor:
        return x.permute(0, 2, 3, 1).flatten(1)


class FastParts(Parts):
    """Channels last throughout, so a signal is an image of height 1; ReLU after the pool; the built-in GRU."""

    def as_signal(self, length: int) -> nn.Module:
        return nn.Unflatten(1, (1, 1, length))

    def convolution(self, dimensions: int, channels: int, filters: int) -> list[nn.Module]:
        kernel, padding, pool = ((1, 3), (0, 2), (1, 2)) if dimensions == 1 else ((3, 3), (2, 2), (2, 2))
        conv = nn.Conv2d(channels, filters, kernel, stride=2, padding=padding)
        conv.weight.data = conv.weight.data.to(memory_format=torch.channels_last)
        return [conv, nn.MaxPool2d(pool, ceil_mode=True), nn.ReLU(inplace=True)]

    def flatten(self) -> nn.Module:
        return FlattenChannelsLast()

    def gru(self, inputs: int, backward: bool = True) -> nn.Module:
        return FinalState(nn.GRU, inputs, backward)


def main() -> None:
    torch.set_flush_denormal(True)  # before any thread starts, so that they inherit it
    job = read_job()
    torch.set_num_threads(job.threads)
    torch.manual_seed(0)
    network = NETWORKS[job.model](FastParts(CLASSES, job.size))
    optimizer = torch.optim.Adam(network.parameters(), fused=True)
    batches = [
        {name: torch.from_numpy(array[:, :, None] if name == "faces" else array) for name, array in batch.items()}
        for batch in random_batches(job)
    ]

    def eager_loss(batch: Inputs) -> Tensor:
        return nn.functional.cross_entropy(network(batch), batch["labels"])

    loss_of = torch.compile(eager_loss, dynamic=False) if sys.argv[2] == "compile" else eager_loss

    def step(number: int) -> float:
        loss = loss_of(batches[number])
        torch.autograd.backward(loss)
        optimizer.step()
        optimizer.zero_grad()
        return loss.item()

    serve(step, sum(parameter.numel() for parameter in network.parameters()))


if __name__ == "__main__":
    main()
