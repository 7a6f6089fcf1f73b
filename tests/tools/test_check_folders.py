"""tools/check_folders.py on small trees."""

import subprocess
import sys
from pathlib import Path

import pytest

CHECK = Path(__file__).parents[2] / "tools/check_folders.py"
CLEAN = {
    "kernels/gemm.h": "#include <vector>",
    "tensor/tensor.h": '#include "limbic/kernels/gemm.h"',
    "nn.h": '#include "limbic/tensor/tensor.h"',
    "features/media/ffmpeg.h": "#include <libavcodec/avcodec.h>",
    "features/media/video.h": '#include "limbic/tensor/tensor.h"',
    "features/media/video.cc": '#include "limbic/features/media/ffmpeg.h"',
    "datasets/load.h": '#include "limbic/features/media/video.h"',
    "cli/parser.h": '#include <CLI/App.hpp>\n#include "limbic/datasets/load.h"',
    "tests/support.h": "",
}


def check(root: Path, files: dict[str, str]) -> subprocess.CompletedProcess[str]:
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    return subprocess.run([sys.executable, CHECK, root], capture_output=True, text=True, check=False)


def test_passes_a_clean_tree(tmp_path: Path) -> None:
    assert check(tmp_path, CLEAN).returncode == 0


def test_fails_with_nothing_to_check(tmp_path: Path) -> None:
    assert check(tmp_path, {}).returncode == 1


@pytest.mark.parametrize(
    ("file", "include", "message"),
    [
        ("kernels/cpu/x.cc", '"limbic/tensor/tensor.h"', "not tensor/tensor.h"),
        ("kernels/cpu/x.cc", "<limbic/tensor/tensor.h>", "not tensor/tensor.h"),
        ("kernels/cpu/x.cc", '"../../tensor/tensor.h"', "not tensor/tensor.h"),
        ("tensor/x.h", '"limbic/nn.h"', "not nn.h"),
        ("features/audio/x.cc", '"limbic/features/media/video.h"', "not features/media/video.h"),
        ("train/x.cc", '"cli/parser.h"', "not cli/parser.h"),
        ("cli/x.cc", '"tests/support.h"', "not tests/support.h"),
        ("features/face/x.cc", "<stb/stb_image.h>", "only features/media may include stb/stb_image.h"),
        ("cli/x.cc", "<sndfile.h>", "only features/media may include sndfile.h"),
        ("datasets/x.cc", '"limbic/features/media/ffmpeg.h"', "only features/media may include libavcodec/avcodec.h"),
        ("diagnostics/x.cc", "<CLI/CLI.hpp>", "only cli may include CLI/CLI.hpp"),
    ],
)
def test_names_a_violation(tmp_path: Path, file: str, include: str, message: str) -> None:
    result = check(tmp_path, CLEAN | {file: f"// first line\n#include {include}\n"})
    assert result.returncode == 1
    assert any(line.startswith(f"{file}:2: ") and line.endswith(message) for line in result.stdout.splitlines())
