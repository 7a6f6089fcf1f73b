"""OpenCV's Viola-Jones detector, as the peer of `limbic faces`.

    opencv_faces.py [--threads N] [--program build/limbic] FILE...

prints a line of JSON with the time that OpenCV takes over the files, decoding included. A still image is scanned in
full, and a video's frames for faces of a quarter of their height or more. With --program, `limbic faces` is timed on
the same files, a process for each; OpenCV's times leave out its start and the loading of its cascade.
"""

import argparse
import json
import os
import resource
import subprocess
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import cv2
from cv2.data import haarcascades

STILL_SUFFIXES = {".jpg", ".jpeg", ".png", ".bmp"}


class Face(NamedTuple):
    box: list[int]  # x, y, width, height
    windows: int  # how many windows were merged into it


class Peer:
    def __init__(self, threads: int = 1) -> None:
        cv2.setNumThreads(threads)
        self.threads = threads
        self.cascade = cv2.CascadeClassifier(os.path.join(haarcascades, "haarcascade_frontalface_default.xml"))

    def faces(self, file: Path) -> Iterator[list[Face]]:
        """The faces in each frame of a video, or in a still image."""
        if file.suffix.lower() in STILL_SUFFIXES:
            image = cv2.imread(str(file), cv2.IMREAD_GRAYSCALE)
            if image is None:
                raise OSError(f"{file}: OpenCV cannot read it")
            yield self._detect(image, 0)
            return
        video = self._open(file)
        while video.grab():
            frame = video.retrieve()[1]
            yield self._detect(cv2.cvtColor(frame, cv2.COLOR_BGR2GRAY), frame.shape[0] // 4)

    def crops(self, file: Path, frame_rate: float, size: int) -> Iterator[cv2.typing.MatLike | None]:
        """The largest face, if any, in each frame of a video at this rate. Other frames are not searched."""
        video = self._open(file)
        frames = 0
        while video.grab():
            if frames / frame_rate > video.get(cv2.CAP_PROP_POS_MSEC) / 1000 + 1e-6:
                continue
            frames += 1
            grey = cv2.cvtColor(video.retrieve()[1], cv2.COLOR_BGR2GRAY)
            if faces := self._detect(grey, grey.shape[0] // 4):
                x, y, width, height = max((face.box for face in faces), key=lambda box: box[2])
                yield cv2.resize(grey[y : y + height, x : x + width], (size, size), interpolation=cv2.INTER_AREA)
            else:
                yield None

    def _open(self, file: Path) -> cv2.VideoCapture:
        video = cv2.VideoCapture(str(file), cv2.CAP_FFMPEG, [cv2.CAP_PROP_N_THREADS, self.threads])
        if not video.isOpened():
            raise OSError(f"{file}: OpenCV cannot read it")
        return video

    def _detect(self, grey: cv2.typing.MatLike, min_size: int) -> list[Face]:
        boxes, counts = self.cascade.detectMultiScale2(grey, 1.1, 3, minSize=(min_size, min_size))
        return [Face([int(value) for value in box], int(count)) for box, count in zip(boxes, counts, strict=True)]


def cpu_seconds() -> float:
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def measure(count_frames: Callable[[Path], int], files: list[Path]) -> dict[str, float]:
    wall, cpu = time.perf_counter(), cpu_seconds()
    frames = sum(count_frames(file) for file in files)
    wall, cpu = time.perf_counter() - wall, cpu_seconds() - cpu
    return {"frames": frames, "seconds": round(wall, 4), "frames_per_cpu_second": round(frames / cpu, 2)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--program", type=Path)
    arguments = parser.parse_args()

    def run_limbic(file: Path) -> int:
        command = [arguments.program, "faces", file, "--json", "--threads", str(arguments.threads)]
        return len(subprocess.run(command, capture_output=True, check=True).stdout.splitlines())

    peer = Peer(arguments.threads)
    result = {"opencv": measure(lambda file: len(list(peer.faces(file))), arguments.files)}
    if arguments.program:
        result["limbic"] = measure(run_limbic, arguments.files)
    print(json.dumps(result))


if __name__ == "__main__":
    main()
