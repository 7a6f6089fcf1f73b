"""Convolutions, pools, batch norm, the loss and the optimisers against PyTorch's."""

import copy

import pytest
import torch
from torch import nn

from engine import assert_agree, gradients_and_buffers, narrowed, normal, run

POOL = ["kernel_size", "stride", "padding", "ceil_mode"]
KINDS = {
    "Conv": ("conv", ["out_channels", "kernel_size", "stride", "padding", "dilation", "groups"]),
    "MaxPool": ("max_pool", POOL),
    "AvgPool": ("average_pool", POOL),
    "AdaptiveMaxPool": ("global_max_pool", []),
    "AdaptiveAvgPool": ("global_average_pool", []),
    "BatchNorm": ("batch_norm", ["momentum", "eps"]),
    "ReLU": ("relu", []),
}


def describe(layer: nn.Module) -> dict[str, object]:
    kind, names = KINDS[type(layer).__name__.removesuffix("1d").removesuffix("2d")]
    values = {name: getattr(layer, name) for name in names}
    options = {
        name: value[0] if isinstance(value, tuple) and len(value) == 1 else value for name, value in values.items()
    }
    return options | {"kind": kind, "bias": getattr(layer, "bias", None) is not None}


def check(shape: tuple[int, ...], *layers: nn.Module, training: bool = True, offset: float = 0) -> None:
    """The shape is limbic's, channels last."""
    net = nn.Sequential(*layers).double().train(training)
    before = copy.deepcopy(net)
    x = narrowed(normal(*shape) + offset).double().requires_grad_()
    y = net(x.movedim(-1, 1)).movedim(1, -1)
    if describe(layers[-1])["kind"].startswith("global"):
        y = y.flatten(1)
    dy = normal(*y.shape)
    y.backward(dy)
    ours = run("layers", {"x": x, "dy": dy}, before, layers=list(map(describe, layers)), training=training)
    assert_agree(ours, {"y": y, "dx": x.grad} | gradients_and_buffers(net))


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"stride": 2, "padding": 2},
        {"stride": 3, "padding": 1, "kernel_size": 4},
        {"dilation": 2, "padding": 3},
        {"groups": 3, "bias": False},
        {"groups": 6, "stride": 2, "dilation": 3, "padding": 2},
        {"kernel_size": 1, "stride": 2},
    ],
    ids=str,
)
@pytest.mark.parametrize(("kind", "shape"), [(nn.Conv1d, (5, 37, 6)), (nn.Conv2d, (3, 13, 18, 6))], ids=["1d", "2d"])
def test_conv(kind: type[nn.Module], shape: tuple[int, ...], options: dict[str, int]) -> None:
    check(shape, kind(6, 42, **{"kernel_size": 3} | options))


def test_conv_with_unequal_axes() -> None:
    check((2, 17, 15, 4), nn.Conv2d(4, 10, (2, 5), stride=(3, 1), padding=(0, 4), dilation=(2, 1), groups=2))


@pytest.mark.parametrize("channels", [1, 33])
@pytest.mark.parametrize("ceil_mode", [False, True])
def test_fused_conv_relu_pool(channels: int, ceil_mode: bool) -> None:
    check((4, 31, channels), nn.Conv1d(channels, 70, 3, 2, 2), nn.ReLU(), nn.MaxPool1d(2, ceil_mode=ceil_mode))
    check((4, 15, 12, channels), nn.Conv2d(channels, 70, 3, 2, 2), nn.ReLU(), nn.MaxPool2d(2, ceil_mode=ceil_mode))


@pytest.mark.parametrize("ceil_mode", [False, True])
@pytest.mark.parametrize("window", [(2, 2, 0), (3, 2, 0), (3, 2, 1), (2, 2, 1), (2, 3, 0), (4, 3, 2)], ids=str)
def test_pools(window: tuple[int, int, int], ceil_mode: bool) -> None:
    """A window is its size, stride and padding."""
    check((3, 21, 19), nn.MaxPool1d(*window, ceil_mode=ceil_mode))
    check((3, 9, 14, 19), nn.MaxPool2d(*window, ceil_mode=ceil_mode))
    check((3, 21, 19), nn.AvgPool1d(*window, ceil_mode=ceil_mode, count_include_pad=False))
    check((3, 9, 14, 19), nn.AvgPool2d(*window, ceil_mode=ceil_mode, count_include_pad=False))


@pytest.mark.parametrize("kind", [nn.AdaptiveMaxPool2d, nn.AdaptiveAvgPool2d])
def test_global_pools(kind: type[nn.Module]) -> None:
    check((3, 7, 5, 19), kind(1))


@pytest.mark.parametrize("training", [True, False])
@pytest.mark.parametrize("shape", [(9, 21), (4, 11, 21), (5, 7, 9, 21)], ids=str)
def test_batch_norm(shape: tuple[int, ...], training: bool) -> None:
    layer = (nn.BatchNorm2d if len(shape) == 4 else nn.BatchNorm1d)(21, eps=1e-3, momentum=0.3)
    for tensor in (layer.weight, layer.bias, layer.running_mean, layer.running_var):
        nn.init.uniform_(tensor, 0.5, 2)
    layer.num_batches_tracked += 4
    check(shape, layer, training=training, offset=3)


@pytest.mark.parametrize("weighted", [False, True])
def test_cross_entropy(weighted: bool) -> None:
    logits = (8 * normal(37, 7)).requires_grad_()
    tensors = {"logits": logits, "labels": torch.randint(7, [37])}
    if weighted:
        tensors["class_weights"] = normal(7).abs() * (torch.arange(7) != 2)
    loss = nn.functional.cross_entropy(logits, tensors["labels"], tensors.get("class_weights"))
    loss.backward()
    assert_agree(run("loss", tensors), {"loss": loss, "dlogits": logits.grad})


@pytest.mark.parametrize(
    ("kind", "options"),
    [
        ("Adam", {}),
        ("Adam", {"lr": 0.01, "betas": (0.8, 0.9), "eps": 1e-3, "weight_decay": 0.5}),
        ("AdamW", {"lr": 0.01, "weight_decay": 0.5}),
        ("SGD", {"lr": 0.1}),
        ("SGD", {"lr": 0.01, "momentum": 0.9, "weight_decay": 0.1}),
        ("SGD", {"lr": 0.01, "momentum": 0.9, "nesterov": True}),
    ],
    ids=str,
)
def test_optimizer(kind: str, options: dict[str, object]) -> None:
    """The weights are about as small as their 30 updates, so that they do not hide an error in those."""
    start, gradients = normal(1001) / 64, normal(30, 1001) * 2.0 ** -torch.randint(12, [1001])
    w = start.clone().requires_grad_()
    optimizer = getattr(torch.optim, kind)([w], **options)
    for gradient in gradients:
        w.grad = gradient.clone()
        optimizer.step()
    assert_agree(run("optimize", {"w": start, "gradients": gradients}, kind=kind, **optimizer.defaults), {"w": w})
