"""`limbic features is10` against openSMILE's IS10_paraling, run live on EmoDB."""

import csv
import os
import re
import subprocess
from pathlib import Path

import numpy as np
import pytest

from opensmile_is10 import Floats, OpenSmileIs10, read_samples

REQUIRED_AGREEMENT = 0.97


@pytest.fixture(scope="module")
def files() -> list[Path]:
    if not os.environ.get("LIMBIC_TEST_DATA"):
        pytest.skip("LIMBIC_TEST_DATA is not set")
    found = sorted(Path(os.environ["LIMBIC_TEST_DATA"], "emodb").glob("*.wav"))
    assert len(found) == 535
    return found


@pytest.fixture(scope="module")
def peer() -> OpenSmileIs10:
    return OpenSmileIs10()


def extract(files: list[Path], out: Path, *options: str) -> None:
    subprocess.run([os.environ["LIMBIC_PROGRAM"], "features", "is10", *files, "--out", out, *options], check=True)


def agreement(ours: Floats, reference: Floats, names: list[str]) -> float:
    """The share of values within 1e-3 |reference| + 1e-6. Prints it, for each kind of descriptor too."""
    assert ours.shape == reference.shape
    close = np.abs(ours - reference) <= 1e-3 * np.abs(reference) + 1e-6
    print(f"\nIS10, {len(ours)} rows: {close.mean():.2%} of values agree; worst row {close.mean(axis=1).min():.2%}")
    descriptors = np.array([re.split("_sma|__Turn", name)[0] for name in names])
    for descriptor in dict.fromkeys(descriptors):
        print(f"  {descriptor:24}{close[:, descriptors == descriptor].mean():8.2%}")
    return float(close.mean())


def test_whole_files_agree(files: list[Path], peer: OpenSmileIs10, tmp_path: Path) -> None:
    extract(files, tmp_path / "features.npy")
    reference = np.concatenate([peer.features(read_samples(file)) for file in files])
    assert agreement(np.load(tmp_path / "features.npy"), reference, peer.names) >= REQUIRED_AGREEMENT


def test_windows_and_names_agree(files: list[Path], peer: OpenSmileIs10, tmp_path: Path) -> None:
    some = files[::15]
    extract(some, tmp_path / "features.csv", "--windows")
    with (tmp_path / "features.csv").open(newline="") as text:
        header, *rows = csv.reader(text)
    assert header == ["file", "start", "end", *peer.names]
    ours = np.array([row[3:] for row in rows], dtype=np.float32)
    reference = np.concatenate([peer.features(read_samples(file), windows=True) for file in some])
    assert agreement(ours, reference, peer.names) >= REQUIRED_AGREEMENT
