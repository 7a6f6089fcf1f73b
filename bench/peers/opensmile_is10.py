"""openSMILE's IS10_paraling set, as the oracle for our IS10 features and the peer for their speed.

Usage: opensmile_is10.py [--windows] FILE...   (16-bit mono files at 16 kHz; prints the speed as JSON)
"""

import argparse
import json
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import opensmile
import soundfile
from numpy.typing import NDArray

RATE = 16000
WINDOW = 2 * RATE
HOP = RATE // 5

Floats = NDArray[np.float32]

# The package's own FeatureSet.IS10 is the "compat" variant, which gives other numbers.
CONFIGURATION = r"""
[componentInstances:cComponentManager]
instance[dataMemory].type = cDataMemory
\{\cm[source{?}:where the sound comes from]}
\{CORE.lld.conf.inc}
\{CORE.func.conf.inc}

[componentInstances:cComponentManager]
instance[joined].type = cVectorConcat
[joined:cVectorConcat]
reader.dmLevel = is10_funct;is10_functNz;is10_functOnsets
writer.dmLevel = func
includeSingleElementFields = 1
\{\cm[sink{?}:where the features go]}
"""


def read_samples(file: Path) -> Floats:
    """Scaled so that the package gets back the file's own 16-bit values."""
    samples: Floats
    samples, rate = soundfile.read(file, dtype="float32")
    if rate != RATE or samples.ndim != 1:
        raise ValueError(f"{file}: not one channel at {RATE} Hz")
    return samples


def cut_windows(samples: Floats) -> list[Floats]:
    """Whole windows, or the clip itself if it is shorter than one."""
    return [samples[start : start + WINDOW] for start in range(0, max(len(samples) - WINDOW, 0) + 1, HOP)]


class OpenSmileIs10:
    def __init__(self) -> None:
        self._folder = tempfile.TemporaryDirectory()  # the configuration is read again for each clip
        core = Path(opensmile.__file__).parent / "core/config/is09-13/IS10_paraling_core"
        configuration = Path(self._folder.name) / "is10.conf"
        configuration.write_text(CONFIGURATION.replace("CORE", str(core)))
        self._smile = opensmile.Smile(feature_set=str(configuration), feature_level="func")
        self.names: list[str] = self._smile.feature_names

    def features(self, samples: Floats, windows: bool = False) -> Floats:
        """[1, 1582], or [windows, 1582] with each window as a clip of its own."""
        clips = cut_windows(samples) if windows else [samples]
        return np.stack([self._smile(clip.copy(), RATE).reshape(-1) for clip in clips])

    def timed_features(self, files: Sequence[Path], windows: bool = False) -> tuple[Floats, float]:
        """The rows of all files, and the seconds of sound per CPU second. Reading the files is not timed."""
        clips = [read_samples(file) for file in files]
        start = time.process_time()
        rows = [self.features(clip, windows) for clip in clips]
        cpu_seconds = time.process_time() - start
        return np.concatenate(rows), sum(map(len, clips)) / RATE / cpu_seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--windows", action="store_true")
    arguments = parser.parse_args()
    _, speed = OpenSmileIs10().timed_features(arguments.files, arguments.windows)
    print(json.dumps({"sound_seconds_per_cpu_second": speed}))


if __name__ == "__main__":
    main()
