"""GRU and LSTM layers against PyTorch's, and the reset-before GRU against an explicit cell."""

import pytest
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

from engine import assert_agree, gradients_and_buffers, normal, run
from torch_networks import reset_before_cell

State = Tensor | tuple[Tensor, Tensor]


def reversed_within(x: Tensor, lengths: Tensor) -> Tensor:
    """Each sequence reversed, with its padding left at the end."""
    return torch.stack([torch.cat([row[:n].flip(0), row[n:]]) for row, n in zip(x, lengths, strict=True)])


class ExplicitGru(nn.Module):
    def __init__(self, inputs: int, units: int, layers: int, bidirectional: bool) -> None:
        super().__init__()
        self.units, self.layers, self.directions = units, layers, 1 + bidirectional
        for layer in range(layers):
            width = inputs if layer == 0 else self.directions * units
            for suffix in ["", "_reverse"][: self.directions]:
                for role, columns in {"weight_ih": [width], "weight_hh": [units], "bias_ih": []}.items():
                    values = nn.init.uniform_(torch.empty(3 * units, *columns), -(units**-0.5), units**-0.5)
                    self.register_parameter(f"reset_before_{role}_l{layer}{suffix}", nn.Parameter(values))

    def one_pass(self, number: int, x: Tensor, lengths: Tensor, h: Tensor) -> tuple[Tensor, Tensor]:
        weights = list(self.parameters())[3 * number : 3 * number + 3]
        outputs = []
        for t, step in enumerate(x.unbind(1)):
            is_running = (t < lengths)[:, None]
            h = torch.where(is_running, reset_before_cell(step, h, *weights), h)
            outputs.append(h * is_running)
        return torch.stack(outputs, 1), h

    def forward(self, x: Tensor, lengths: Tensor, initial: Tensor | None) -> tuple[Tensor, Tensor]:
        states = []
        for _ in range(self.layers):
            sides = []
            for reverse in range(self.directions):
                h = x.new_zeros(len(x), self.units) if initial is None else initial[len(states)]
                y, h = self.one_pass(len(states), reversed_within(x, lengths) if reverse else x, lengths, h)
                sides.append(reversed_within(y, lengths) if reverse else y)
                states.append(h)
            x = torch.cat(sides, -1)
        return x, torch.stack(states)


def reference(layer: nn.Module, x: Tensor, lengths: Tensor, initial: State | None) -> tuple[Tensor, State]:
    if isinstance(layer, ExplicitGru):
        return layer(x, lengths, initial)
    y, last = layer(pack_padded_sequence(x, lengths, batch_first=True, enforce_sorted=False), initial)
    return pad_packed_sequence(y, batch_first=True, total_length=x.shape[1])[0], last


def check(cell: str, shape: tuple[int, int, int], units: int, layers: int, direction: str, ragged: bool) -> None:
    """A ragged case has sequences of unequal length, and an initial state."""
    batch, steps, inputs = shape
    kind = {"gru": ExplicitGru, "gru-reset-after": nn.GRU, "lstm": nn.LSTM}[cell]
    layer = kind(inputs, units, layers, bidirectional=direction == "both").double()
    states = ["h", "c"] if cell == "lstm" else ["h"]
    state_shape = (layers * (2 if direction == "both" else 1), batch, units)
    x = normal(*shape).requires_grad_()
    lengths = torch.tensor([1, steps, *torch.randint(1, steps, [batch - 2])] if ragged else [steps] * batch)
    initial = {f"{name}0": normal(*state_shape).requires_grad_() for name in states if ragged}

    def ordered(sequences: Tensor) -> Tensor:
        return reversed_within(sequences, lengths) if direction == "backward" else sequences

    start = tuple(initial.values()) if len(initial) == 2 else initial.get("h0")
    y, last = reference(layer, ordered(x), lengths, start)
    outputs = {"y": ordered(y)} | dict(zip(states, last if cell == "lstm" else [last], strict=True))
    upstream = {f"d{name}": normal(*output.shape) for name, output in outputs.items()}
    torch.autograd.backward(list(outputs.values()), list(upstream.values()))

    tensors = {"x": x} | initial | upstream | ({"lengths": lengths} if ragged else {})
    ours = run("recurrent", tensors, layer, cell=cell, units=units, layers=layers, direction=direction)
    of_inputs = {f"d{name}": tensor.grad for name, tensor in ({"x": x} | initial).items()}
    assert_agree(ours, outputs | of_inputs | gradients_and_buffers(layer))


CELLS = ["gru", "gru-reset-after", "lstm"]


@pytest.mark.parametrize("ragged", [False, True], ids=["plain", "ragged"])
@pytest.mark.parametrize("layers", [1, 3])
@pytest.mark.parametrize("direction", ["forward", "backward", "both"])
@pytest.mark.parametrize("cell", CELLS)
def test_small(cell: str, direction: str, layers: int, ragged: bool) -> None:
    check(cell, (7, 9, 5), 19, layers, direction, ragged)


@pytest.mark.parametrize("cell", CELLS)
def test_the_benchmarks_shape(cell: str) -> None:
    check(cell, (32, 50, 128), 128, 1, "forward", ragged=False)
