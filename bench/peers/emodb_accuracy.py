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
from torch_training import Clip, fold_accuracies

EMOTIONS = "WLEAFTN"  # the sixth letter of a file's name; the first two are its speaker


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


def label_of(file: Path) -> int:
    return EMOTIONS.index(file.name[5])


def audio_network(init: str) -> nn.Module:
    network = make_network("audio", len(EMOTIONS))
    return use_glorot(network) if init == "glorot" else network


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("emodb", type=Path, help="the folder of WAV files")
    parser.add_argument("--program", type=Path, default=Path("build/limbic"))
    parser.add_argument("--seeds", type=int, nargs="+", default=[0, 1, 2])
    parser.add_argument("--epochs", type=int, default=15)
    parser.add_argument("--init", choices=["pytorch", "glorot"], default="pytorch", help="glorot is limbic's default")
    options = parser.parse_args()
    torch.set_flush_denormal(True)
    features = window_features(options.program, sorted(options.emodb.rglob("*.wav")))
    clips = [Clip({"is10": rows}, label_of(file), file.name[:2]) for file, rows in features.items()]
    means = []
    for seed in options.seeds:
        torch.manual_seed(seed)
        start = time.perf_counter()
        folds = fold_accuracies(lambda: audio_network(options.init), clips, options.epochs)
        means.append(statistics.mean(folds))
        seconds = round(time.perf_counter() - start, 1)
        print(json.dumps({"seed": seed, "accuracy": means[-1], "folds": folds, "seconds": seconds}), flush=True)
    print(json.dumps({"accuracy": statistics.mean(means)}))


if __name__ == "__main__":
    main()
