"""The formulations that the peers are timed in compute what the ordinary PyTorch layers do."""

import jax
import numpy as np
import pytest
import torch
from torch import nn

import jax_networks
from engine import assert_agree
from torch_networks import FinalState, Parts
from torch_step import FastParts


def jax_pass(*weights: torch.Tensor) -> jax_networks.Pass:
    return jax_networks.Pass([jax.numpy.asarray(w.detach().numpy()) for w in weights], jax.random.key(0), 6)


@pytest.mark.parametrize("shape", [(2, 32, 1), (2, 1582, 1), (2, 48, 48, 1), (2, 13, 13, 1), (2, 13, 13, 32)], ids=str)
def test_convolutions(shape: tuple[int, ...]) -> None:
    x = torch.randn(shape)
    ordinary, fast = (nn.Sequential(*kind(6).convolution(x.dim() - 2, shape[-1], 16)) for kind in (Parts, FastParts))
    weight, bias = ordinary.parameters()
    fast.load_state_dict({"0.weight": weight.reshape(fast[0].weight.shape), "0.bias": bias})
    y = ordinary(x.movedim(-1, 1)).movedim(1, -1)
    of_torch = fast((x[:, None] if x.dim() == 3 else x).movedim(-1, 1))
    assert of_torch.is_contiguous(memory_format=torch.channels_last)
    of_jax = jax_networks.convolution(jax_pass(weight.movedim([0, 1], [-1, -2]), bias), x.numpy(), 16)
    timed = {"torch": of_torch.movedim(1, -1).reshape(y.shape).detach(), "jax": torch.tensor(np.array(of_jax))}
    assert_agree(timed, {"torch": y, "jax": y})


def test_recurrent_layers() -> None:
    x = torch.randn(3, 7, 20)
    gru, lstm = FinalState(nn.GRU, 20, backward=True), FinalState(nn.LSTM, 20)
    w, u, b, b_state = gru.parameters()
    timed = {"gru": jax_networks.gru(jax_pass(w.T, b, u.T, b_state), x.numpy())}
    w, u, b, b_state = lstm.parameters()
    timed["lstm"] = jax_networks.lstm(jax_pass(w.T, b, b_state, u.T), x.numpy())
    assert_agree({name: torch.tensor(np.array(y)) for name, y in timed.items()}, {"gru": gru(x), "lstm": lstm(x)})
