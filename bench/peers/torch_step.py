"""PyTorch's training step at its fastest, as a process of compare_steps.py.

usage: torch_step.py JOB [compile] [graph]
"""

import sys
from collections.abc import Callable
from functools import partial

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


def as_graph(step: Callable[[], Tensor]) -> Callable[[], Tensor]:
    """The whole step, with its update, as one CUDA graph."""
    stream = torch.cuda.Stream()
    torch.cuda.synchronize()
    with torch.cuda.stream(stream):
        for _ in range(3):  # compiles, lets cuDNN choose its algorithms, and makes Adam's state
            step()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph, stream=stream):
        loss = step()

    def replay() -> Tensor:
        graph.replay()
        return loss

    return replay


def main() -> None:
    torch.set_flush_denormal(True)  # before any thread starts, so that they inherit it
    job = read_job()
    compiled, graphed = "compile" in sys.argv[2:], "graph" in sys.argv[2:]
    torch.set_num_threads(job.threads)
    if job.device == "cuda":
        torch.backends.cudnn.benchmark = True
        torch.backends.cudnn.allow_tf32 = torch.backends.cuda.matmul.allow_tf32 = job.precision == "tf32"
    torch.manual_seed(0)
    network = NETWORKS[job.model](FastParts(CLASSES, job.size)).to(job.device)
    optimizer = torch.optim.Adam(network.parameters(), fused=True, capturable=graphed)
    batches = [
        {name: torch.from_numpy(x[:, :, None] if name == "faces" else x).to(job.device) for name, x in batch.items()}
        for batch in random_batches(job)
    ]

    def eager_loss(batch: Inputs) -> Tensor:
        return nn.functional.cross_entropy(network(batch), batch["labels"])

    loss_of = torch.compile(eager_loss, dynamic=False) if compiled else eager_loss

    def step(batch: Inputs) -> Tensor:
        loss = loss_of(batch)
        torch.autograd.backward(loss)
        optimizer.step()
        optimizer.zero_grad()
        return loss.detach()

    # Each batch has a graph of its own, so that none is copied.
    steps = [as_graph(partial(step, batch)) if graphed else partial(step, batch) for batch in batches]
    serve(lambda number: steps[number]().item(), sum(parameter.numel() for parameter in network.parameters()))


if __name__ == "__main__":
    main()
