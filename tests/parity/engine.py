"""Runs a job of driver.cc, and compares its results with PyTorch's.

The reference is PyTorch in float64, on values that float32 holds exactly, so all error is the engine's rounding. A
tensor's error is its largest difference over its largest reference value. A float32 sum of n terms is off by about
sqrt(n) x 6e-8 of its scale. No sum in a layer's test has over 10,000 terms, which gives 6e-6; the limit is three times
that. A network chains some twenty such layers, forward and backward, and gets sqrt(20) times as much.
"""

import json
import os
import subprocess
import tempfile
from pathlib import Path

import torch
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

PROGRAM = Path(os.environ.get("LIMBIC_PROGRAM", "build/limbic"))
LAYER_TOLERANCE = 2e-5
NETWORK_TOLERANCE = 1e-4

Tensors = dict[str, Tensor]


def normal(*shape: int) -> Tensor:
    return torch.randn(shape, dtype=torch.float32).double()


def narrowed(tensor: Tensor) -> Tensor:
    types = {torch.float64: torch.float32, torch.int64: torch.int32}
    return tensor.detach().to(types.get(tensor.dtype, tensor.dtype)).clone(memory_format=torch.contiguous_format)


def run(job: str, tensors: Tensors, module: nn.Module | None = None, **options: object) -> Tensors:
    state = {f"state.{name}": tensor for name, tensor in module.state_dict().items()} if module is not None else {}
    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder, "job.safetensors"), Path(folder, "result.safetensors")]
        contents = {name: narrowed(tensor) for name, tensor in (tensors | state).items()}
        save_file(contents, files[0], {"job": job, "options": json.dumps(options)})
        subprocess.run([PROGRAM.parent / "tests/parity_driver", *files], check=True)
        return load_file(files[1])


def gradients_and_buffers(module: nn.Module) -> Tensors:
    gradients = {f"gradient.{name}": parameter.grad for name, parameter in module.named_parameters()}
    return gradients | {f"buffer.{name}": buffer for name, buffer in module.named_buffers()}


def assert_agree(ours: Tensors, reference: Tensors, tolerance: float = LAYER_TOLERANCE) -> None:
    assert {name: value.shape for name, value in ours.items()} == {n: value.shape for n, value in reference.items()}
    errors = {}
    for name, value in reference.items():
        assert value.any(), f"{name} is all zeros, which shows nothing"
        errors[name] = float((ours[name] - value.detach()).abs().max() / value.detach().abs().max())
    test = os.environ["PYTEST_CURRENT_TEST"].partition("::")[2].removesuffix(" (call)")
    print(f"\n{test}: largest error {max(errors.values()):.1e} in {len(errors)} tensors", end=" ")
    assert {name: error for name, error in errors.items() if not error <= tolerance} == {}
