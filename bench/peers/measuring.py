"""What the parts of compare_all.py share: a row of the table, and timing whole processes."""

import json
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

Command = Sequence[str | Path | int]


class Row(NamedTuple):
    work: str
    unit: str
    ours: float
    theirs: float
    other: str  # whose `theirs` is: a peer, or limbic on another job
    ratio: float
    target: float
    at_most: bool = False  # the ratio should stay under the target, and not reach it
    note: str = ""

    def is_met(self) -> bool:
        return self.ratio <= self.target if self.at_most else self.ratio >= self.target


def cost_row(work: str, unit: str, ours: float, theirs: float, other: str, target: float, note: str = "") -> Row:
    return Row(work, unit, ours, theirs, other, theirs / ours, target, note=note)


def rate_row(work: str, unit: str, ours: float, theirs: float, other: str, target: float, note: str = "") -> Row:
    return Row(work, unit, ours, theirs, other, ours / theirs, target, note=note)


class Usage(NamedTuple):
    seconds: float
    cpu_seconds: float
    peak_megabytes: float  # resident; never less than this process's own when it started the other
    output: str

    def answer(self) -> Any:  # noqa: ANN401
        """The output's last line, as JSON."""
        return json.loads(self.output.splitlines()[-1])


def python(script: str, *arguments: str | Path | int) -> Command:
    return [sys.executable, Path(__file__).with_name(script), *arguments]


def run(command: Command, environment: Mapping[str, str] = {}, given: str = "") -> Usage:
    """Ends this program if the command fails."""
    words = [str(word) for word in command]
    start = time.perf_counter()
    pipe = subprocess.PIPE
    with subprocess.Popen(words, env=os.environ | dict(environment), stdin=pipe, stdout=pipe, text=True) as process:
        assert process.stdin and process.stdout
        process.stdin.write(given)
        process.stdin.close()
        output = process.stdout.read()
        _, status, used = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - start
    if status != 0:
        sys.exit(f"failed: {' '.join(words[:8])}")
    return Usage(seconds, used.ru_utime + used.ru_stime, used.ru_maxrss * 1024 / 1e6, output)


def medians_in_turn(rounds: int, *measures: Callable[[], float]) -> list[float]:
    """Taking turns spreads the machine's changing speed over all of them."""
    results = [[measure() for measure in measures] for _ in range(rounds)]
    return [statistics.median(values) for values in zip(*results, strict=True)]
