"""The thesis's networks against ordinary PyTorch models: gradients, training, and model files."""

import csv
import json
import os
import subprocess
from pathlib import Path

import numpy as np
import pytest
import soundfile
import torch
from safetensors import safe_open
from safetensors.torch import load_file
from torch import Tensor, nn

from emodb_accuracy import EMOTIONS, label_of, window_features
from engine import NETWORK_TOLERANCE, PROGRAM, Tensors, assert_agree, gradients_and_buffers, normal, run
from torch_networks import FEATURES, make_network, use_glorot
from torch_training import vote

DATA = os.environ.get("LIMBIC_TEST_DATA", "")
needs_data = pytest.mark.skipif(not DATA, reason="LIMBIC_TEST_DATA is not set")

VIDEO_MODELS = ["video", "decision-fusion", "feature-fusion"]


def channels_first(inputs: Tensors) -> Tensors:
    return {name: x.movedim(-1, 2) if name == "faces" else x for name, x in inputs.items()}


def as_inputs(inputs: Tensors) -> Tensors:
    return {f"input.{name}": x for name, x in inputs.items()}


@pytest.mark.parametrize("model", ["audio", *VIDEO_MODELS])
def test_outputs_and_gradients(model: str) -> None:
    """The batch is small, since a ReLU or pool that rounding tips the other way changes a gradient for good."""
    network = make_network(model, classes=6, dropout=0)
    use_glorot(network)
    for name, tensor in network.state_dict().items():
        if tensor.dim() == 1:
            tensor.uniform_(0.5, 2) if "deviation" in name else tensor.uniform_(-0.1, 0.1)
    inputs = {"is10": normal(3, FEATURES), "faces": torch.randint(256, (3, 6, 48, 48, 1), dtype=torch.uint8)}
    labels = torch.tensor([4, 0, 3])
    settings = {"dropout": 0} | ({"rnn_clip": 0, "shift": 0, "mirror": False} if model in VIDEO_MODELS else {})
    ours = run("network", as_inputs(inputs) | {"labels": labels}, network, model=model, classes=6, settings=settings)

    inputs["faces"] = inputs["faces"].double()
    logits = network.double()(channels_first(inputs))
    nn.functional.cross_entropy(logits, labels).backward()
    assert_agree(ours, {"logits": logits} | gradients_and_buffers(network), NETWORK_TOLERANCE)


@needs_data
@pytest.mark.parametrize("seed", range(3))
def test_adam_steps_follow_pytorchs_losses(seed: int) -> None:
    """Both in float32, on EmoDB. Random features will not do: on them, a ReLU that rounding tips the other way soon
    parts even PyTorch's own float32 and float64 runs by 0.05."""
    clips = window_features(PROGRAM, sorted(Path(DATA, "emodb").glob("*.wav"))[::4])
    windows = torch.cat(list(clips.values()))
    windows = (windows - windows.mean(0)) / windows.std(0).clamp(min=1e-9)
    torch.manual_seed(seed)
    network = make_network("audio", len(EMOTIONS), dropout=0)
    rows = torch.randint(len(windows), (20, 32))
    features, labels = windows[rows], torch.tensor([label_of(file) for file in clips for _ in clips[file]])[rows]
    tensors = {"input.is10": features, "labels": labels}
    ours = run("train", tensors, network, model="audio", classes=len(EMOTIONS), settings={"dropout": 0})["losses"]

    optimizer = torch.optim.Adam(network.parameters())
    losses = []
    for x, y in zip(features, labels, strict=True):
        loss = nn.functional.cross_entropy(network({"is10": x}), y)
        loss.backward()
        optimizer.step()
        optimizer.zero_grad()
        losses.append(loss.item())
    difference = (ours - torch.tensor(losses)).abs().max()
    print(f"\n20 Adam steps: the loss goes from {losses[0]:.3f} to {losses[-1]:.3f}, ours within {difference:.1e}")
    assert losses[-1] < losses[0] - 0.1
    assert difference <= 1e-3


def train(data: Path, model: str, folder: Path) -> Path:
    file = folder / "model.safetensors"
    options = ["--model", model, "--epochs", "3", "--cache", folder / "cache", "--out", file]
    result = subprocess.run([PROGRAM, "train", data, *options], check=False, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    return file


def assert_same_prediction(file: Path, clip: Path, inputs: Tensors) -> None:
    with safe_open(file, "pt") as contents:
        metadata = contents.metadata()
    classes = json.loads(metadata["classes"])
    network = make_network(metadata["architecture"], len(classes)).eval()
    network.load_state_dict(load_file(file))
    output = subprocess.run([PROGRAM, "predict", file, clip, "--json"], check=True, stdout=subprocess.PIPE).stdout
    ours: Tensor = torch.tensor([json.loads(output)["probabilities"][name] for name in classes])
    assert_agree({"clip": ours}, {"clip": vote(network(channels_first(inputs)))}, NETWORK_TOLERANCE)


def test_audio_model_file_gives_the_same_in_pytorch(tmp_path: Path) -> None:
    random = np.random.default_rng(0)
    clips = [tmp_path / "data" / name / f"{i}.wav" for name in ("low", "middle", "high") for i in range(3)]
    for number, clip in enumerate(clips):
        clip.parent.mkdir(parents=True, exist_ok=True)
        tone = np.sin(2 * np.pi * (110 + 20 * number) * np.arange(48000) / 16000)
        soundfile.write(clip, 0.3 * tone + 0.05 * random.standard_normal(48000), 16000)
    file = train(tmp_path / "data", "audio", tmp_path)
    assert_same_prediction(file, clips[4], {"is10": window_features(PROGRAM, clips[4:5])[clips[4]]})


@needs_data
@pytest.mark.parametrize("model", VIDEO_MODELS)
def test_video_model_file_gives_the_same_in_pytorch(model: str, tmp_path: Path) -> None:
    corpus = Path(DATA, "javanese-av").resolve()
    with (corpus / "manifest.csv").open(newline="") as text:
        clips = {row["label"]: corpus / row["path"] for row in csv.DictReader(text)}
    with (tmp_path / "manifest.csv").open("w", newline="") as text:
        csv.writer(text).writerows([("label", "path"), *clips.items()])
    file, clip = train(tmp_path / "manifest.csv", model, tmp_path), min(clips.values())
    assert_same_prediction(file, clip, run("windows", {}, model=str(file), clip=str(clip)))
