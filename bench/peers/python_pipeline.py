"""limbic's job done with openSMILE, OpenCV and PyTorch, from raw files. It prints a line of JSON.

    python_pipeline.py cv MANIFEST audio|decision-fusion EPOCHS
    python_pipeline.py predict M.safetensors FILE

`cv` extracts features in a process for each core, and then trains the networks' fastest eager form on all cores. Each
library is imported only where it is needed, since that is most of a cold prediction's time.
"""

import argparse
import csv
import json
import multiprocessing
import os
import statistics
import subprocess
import time
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from opensmile_is10 import RATE, Floats, OpenSmileIs10, read_samples
from step_worker import Arrays

if TYPE_CHECKING:
    from opencv_faces import Peer
    from torch_networks import Inputs

FRAME_RATE = 25
WINDOW_FRAMES = 50
HOP_FRAMES = 5
SIZE = 48

open_smile = cache(OpenSmileIs10)


@cache
def face_detector() -> "Peer":
    from opencv_faces import Peer

    return Peer()


def read_sound(file: Path) -> Floats:
    if file.suffix == ".wav":
        return read_samples(file)
    command = ["ffmpeg", "-v", "error", "-i", str(file), "-vn", "-ac", "1", "-ar", str(RATE), "-f", "s16le", "-"]
    samples = np.frombuffer(subprocess.run(command, check=True, capture_output=True).stdout, np.int16)
    return samples.astype(np.float32) / np.float32(32768)


def face_frames(file: Path) -> NDArray[np.uint8]:
    """[frames, 1, size, size], at least a window's worth. A frame without a face takes the nearest one's."""
    crops = list(face_detector().crops(file, FRAME_RATE, SIZE))
    found = {frame: crop for frame, crop in enumerate(crops) if crop is not None}
    if not found:
        raise ValueError(f"{file}: no face was found")
    distances = np.abs(np.arange(max(len(crops), WINDOW_FRAMES))[:, None] - np.array(list(found)))
    return np.array(list(found.values()), np.uint8)[distances.argmin(1), None]


def extract(model: str, file: Path) -> Arrays:
    inputs: Arrays = {"is10": open_smile().features(read_sound(file), windows=True)}
    return inputs if model == "audio" else inputs | {"faces": face_frames(file)}


def as_windows(arrays: Arrays) -> "Inputs":
    import torch

    inputs = {name: torch.from_numpy(array) for name, array in arrays.items()}
    if "faces" in inputs:
        inputs["faces"] = inputs["faces"].unfold(0, WINDOW_FRAMES, HOP_FRAMES).movedim(-1, 1)
    count = min(map(len, inputs.values()))
    return {name: windows[:count] for name, windows in inputs.items()}


def cross_validate(manifest: Path, model: str, epochs: int) -> dict[str, float]:
    with manifest.open(newline="") as text:
        rows = list(csv.DictReader(text))
    cores = len(os.sched_getaffinity(0))
    start = time.perf_counter()
    with multiprocessing.Pool(cores) as pool:
        features = pool.map(partial(extract, model), [manifest.parent / row["path"] for row in rows], chunksize=1)
    feature_seconds = time.perf_counter() - start

    import torch

    from torch_networks import NETWORKS, use_glorot
    from torch_step import FastParts
    from torch_training import Clip, fold_accuracies

    torch.set_flush_denormal(True)
    torch.set_num_threads(cores)
    torch.manual_seed(0)
    classes = sorted({row["label"] for row in rows})
    clips = [
        Clip(as_windows(arrays), classes.index(row["label"]), row["subject"])
        for row, arrays in zip(rows, features, strict=True)
    ]
    folds = fold_accuracies(lambda: use_glorot(NETWORKS[model](FastParts(len(classes)))), clips, epochs)
    return {"accuracy": statistics.mean(folds), "feature_seconds": feature_seconds}


def predict(model_file: Path, file: Path) -> dict[str, str]:
    import torch
    from safetensors import safe_open
    from safetensors.torch import load_file

    from torch_networks import make_network
    from torch_training import vote

    metadata = safe_open(model_file, "pt").metadata()
    model, classes = metadata["architecture"], json.loads(metadata["classes"])
    network = make_network(model, len(classes)).eval()
    network.load_state_dict(load_file(model_file))
    with torch.inference_mode():
        return {"label": classes[int(vote(network(as_windows(extract(model, file)))).argmax())]}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    commands = parser.add_subparsers(required=True)
    cv = commands.add_parser("cv")
    cv.add_argument("manifest", type=Path)
    cv.add_argument("model", choices=["audio", "decision-fusion"])
    cv.add_argument("epochs", type=int)
    cv.set_defaults(command=cross_validate)
    one = commands.add_parser("predict")
    one.add_argument("model_file", type=Path)
    one.add_argument("file", type=Path)
    one.set_defaults(command=predict)
    arguments = vars(parser.parse_args())
    print(json.dumps(arguments.pop("command")(**arguments)))


if __name__ == "__main__":
    main()
