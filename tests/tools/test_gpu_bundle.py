"""The bundle's script, with stand-ins for the programs that it calls."""

import os
import shutil
import subprocess
import tarfile
from pathlib import Path

SCRIPT = Path(__file__).resolve().parents[2] / "tools" / "gpu_bundle" / "run.sh"

# cv is called as: cv DATA --model NAME --out DIR --quiet --device DEVICE
CV = 'cv*) mkdir "$6"; [[ $4-$9 == video-cuda ]] && a=0.25 || a=0.9; echo "  \\"accuracy\\": $a," >"$6/metrics.json";;'


def write_program(path: Path, cases: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f'#!/bin/bash\ncase "$*" in\n{cases}\n*) echo "ran $*";;\nesac\n')
    path.chmod(0o755)


def run(folder: Path, limbic: str, *options: str, python: str = "*) exit 1;;") -> tuple[int, str]:
    """The exit status and the results file. `limbic` and `python` are branches of a `case` on their arguments."""
    write_program(folder / "files/bin/limbic", limbic + CV)
    (folder / "files/commit").write_text("abc\n")
    with tarfile.open(folder / "files.tar.gz", "w:gz") as archive:
        archive.add(folder / "files", ".")
    write_program(folder / "path/python3", python)
    for tool in ("compute-sanitizer", "nvidia-smi"):
        write_program(folder / "path" / tool, "")
    environment = {"PATH": f"{folder / 'path'}:{os.environ['PATH']}"}
    command = ["bash", shutil.copy(SCRIPT, folder), *options]
    status = subprocess.run(command, cwd=folder, env=environment, check=False, capture_output=True).returncode
    return status, (folder / "gpu-results.txt").read_text()


def outcomes(results: str) -> dict[str, str]:
    return dict(line[3:].split(": ", 1) for line in results.splitlines() if line.startswith("-- "))


def test_goes_on_after_a_failure(tmp_path: Path) -> None:
    status, results = run(tmp_path, "check*) echo 'conv is wrong'; exit 1;;")
    stages = outcomes(results)
    assert status == 1
    assert "conv is wrong" in results
    assert stages["check"].startswith("FAILED with status 1")
    assert stages["train audio"] == "passed: accuracy 0.900 on the GPU, 0.900 on the CPU"
    assert stages["train video"] == "FAILED: accuracy 0.250 on the GPU, 0.900 on the CPU"
    assert stages["steps of PyTorch"].startswith("skipped: python3 has no PyTorch")
    assert all(stages[name].startswith("passed") for name in ("memcheck", "step lstm", "kernels", "racecheck"))


def test_ends_in_time(tmp_path: Path) -> None:
    status, results = run(tmp_path, "check*) sleep 600;;", "--seconds", "3")
    assert status == 1
    assert outcomes(results)["check"].startswith("OUT OF TIME")
    assert outcomes(results)["racecheck"] == "OUT OF TIME before it began"


def test_says_that_there_is_no_gpu(tmp_path: Path) -> None:
    status, results = run(tmp_path, "*cuda*) echo 'error: no GPU can be used: no driver' >&2; exit 1;;")
    assert (status, outcomes(results)) == (1, {"all stages": "NOT RUN: no GPU can be used: no driver"})


def test_asks_for_every_peer_in_the_same_precision(tmp_path: Path) -> None:
    status, results = run(tmp_path, "", "--only", "step", "--precision", "float32", python="")
    assert status == 0
    peers = "torch torch.graph torch.compile torch.compile.graph"
    assert results.count(f"--device cuda --precision float32 --seconds 0.25 --models video --peers {peers}\n") == 1
    assert all(name.startswith("step") for name in outcomes(results))


def test_times_the_other_peers_if_compiling_fails(tmp_path: Path) -> None:
    status, results = run(tmp_path, "", "--only", "step", python="*--only-compile*) exit 1;;")
    assert status == 1
    assert "--models video --peers torch torch.graph\n" in results
