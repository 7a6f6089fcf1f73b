"""What the peers' timing processes share. compare_steps.py starts them and tells them when to time."""

import json
import statistics
import sys
import time
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

CLASSES = 6
BATCHES = 4

Arrays = dict[str, NDArray[Any]]


class Job(NamedTuple):
    model: str
    batch: int
    frames: int
    size: int
    threads: int
    device: str
    precision: str


def read_job() -> Job:
    return Job(*json.loads(sys.argv[1]))


def random_batches(job: Job) -> list[Arrays]:
    """The inputs that the model reads, and "labels". Faces are [batch, frames, size, size]."""
    random = np.random.default_rng(0)

    def one() -> Arrays:
        batch: Arrays = {"labels": random.integers(CLASSES, size=job.batch)}
        if job.model in ("gru", "lstm"):
            return batch | {"sequence": random.standard_normal((job.batch, job.frames, 128), np.float32)}
        if job.model != "video":
            batch["is10"] = random.standard_normal((job.batch, 1582), np.float32)
        if job.model != "audio":
            batch["faces"] = random.integers(256, size=(job.batch, job.frames, job.size, job.size), dtype=np.uint8)
        return batch

    return [one() for _ in range(BATCHES)]


def serve(step: Callable[[int], float], parameters: int) -> None:
    """For each number of seconds on standard input, answers as `limbic bench step --json` does, by the same method.

    `step` trains on one of the batches and returns the loss.
    """

    def time_steps(seconds: float, least: int) -> list[float]:
        times: list[float] = []
        end = time.perf_counter() + seconds
        while (start := time.perf_counter()) < end or len(times) < least:
            loss = step(len(times) % BATCHES)
            times.append(time.perf_counter() - start)
            if not np.isfinite(loss):
                raise ArithmeticError(f"the loss is {loss}")
        return times

    time_steps(0, 2)  # compiles
    print("ready", flush=True)
    for line in sys.stdin:
        time_steps(float(line) / 10, 2)
        median = statistics.median(time_steps(float(line), 5))
        print(json.dumps({"ms_per_step": 1000 * median, "parameters": parameters}), flush=True)
