"""Cross-validates PyTorch's ordinary `audio` network on EmoDB, with limbic's features, windows, folds and vote.

It prints a line of JSON for each seed, and then their mean accuracy.
"""

import argparse
import csv
import json
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

import torch
from torch import Tensor, nn

from torch_networks import make_network, use_glorot

EMOTIONS = "WLEAFTN"  # the sixth letter of a file's name; the first two are its speaker
FOLDS = 5
BATCH = 32


def window_features(program: Path, files: list[Path]) -> dict[Path, Tensor]:
    """[windows, 1582] for each file."""
    rows: dict[Path, list[list[float]]] = {file: [] for file in files}
    with tempfile.TemporaryDirectory() as folder:
        table = Path(folder, "features.csv")
        subprocess.run([program, "features", "is10", *files, "--windows", "--out", table], check=True)
        with table.open(newline="") as text:
            for file, _, _, *values in list(csv.reader(text))[1:]:
                rows[Path(file)].append(list(map(float, values)))
    return {file: torch.tensor(values) for file, values in rows.items()}


def vote(logits: Tensor) -> Tensor:
    """A clip's probabilities from its windows' logits, for a clip of up to 10 s."""
    distances = torch.arange(len(logits)) - (len(logits) - 1) / 2
    return (-(distances**2) / 2).softmax(0) @ logits.softmax(-1)


def label_of(file: Path) -> int:
    return EMOTIONS.index(file.name[5])


def trained_network(clips: dict[Path, Tensor], epochs: int, init: str) -> nn.Module:
    windows = torch.cat(list(clips.values()))
    labels = torch.tensor([label_of(file) for file, rows in clips.items() for _ in rows])
    network = make_network("audio", len(EMOTIONS))
    if init == "glorot":
        use_glorot(network)
    deviation, mean = torch.std_mean(windows.double(), 0, correction=0)
    network.get_buffer("sound.standardizer.mean").copy_(mean)
    network.get_buffer("sound.standardizer.deviation").copy_(deviation.where(deviation > 1e-6 * mean.abs() + 1e-12, 1))
    optimizer = torch.optim.Adam(network.parameters(), fused=True)
    for _ in range(epochs):
        for rows in torch.split(torch.randperm(len(windows)), BATCH):
            torch.autograd.backward(nn.functional.cross_entropy(network({"is10": windows[rows]}), labels[rows]))
            optimizer.step()
            optimizer.zero_grad()
    return network.eval()


def fold_accuracies(clips: dict[Path, Tensor], epochs: int, init: str) -> list[float]:
    speakers = sorted({file.name[:2] for file in clips})
    accuracies = []
    for fold in range(FOLDS):
        tested = [file for file in clips if file.name[:2] in speakers[fold::FOLDS]]
        network = trained_network({file: rows for file, rows in clips.items() if file not in tested}, epochs, init)
        with torch.no_grad():
            right = [int(vote(network({"is10": clips[file]})).argmax()) == label_of(file) for file in tested]
        accuracies.append(sum(right) / len(right))
    return accuracies


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("emodb", type=Path, help="the folder of WAV files")
    parser.add_argument("--program", type=Path, default=Path("build/limbic"))
    parser.add_argument("--seeds", type=int, nargs="+", default=[0, 1, 2])
    parser.add_argument("--epochs", type=int, default=15)
    parser.add_argument("--init", choices=["pytorch", "glorot"], default="pytorch", help="glorot is limbic's default")
    options = parser.parse_args()
    torch.set_flush_denormal(True)
    clips = window_features(options.program, sorted(options.emodb.rglob("*.wav")))
    means = []
    for seed in options.seeds:
        torch.manual_seed(seed)
        start = time.perf_counter()
        folds = fold_accuracies(clips, options.epochs, options.init)
        means.append(statistics.mean(folds))
        seconds = round(time.perf_counter() - start, 1)
        print(json.dumps({"seed": seed, "accuracy": means[-1], "folds": folds, "seconds": seconds}), flush=True)
    print(json.dumps({"accuracy": statistics.mean(means)}))


if __name__ == "__main__":
    main()
