"""`limbic faces` beside OpenCV's Viola-Jones detector, with the same cascade and settings."""

import json
import os
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from xml.etree import ElementTree

import pytest

from opencv_faces import Face, Peer

DATA = os.environ.get("LIMBIC_TEST_DATA", "")
pytestmark = pytest.mark.skipif(not DATA, reason="LIMBIC_TEST_DATA is not set")

Box = list[int]


def our_boxes(file: Path) -> list[list[Box]]:
    command = [os.environ.get("LIMBIC_PROGRAM", "build/limbic"), "faces", file, "--json", "--threads", "1"]
    output = subprocess.run(command, capture_output=True, check=True).stdout
    return [json.loads(line)["boxes"] for line in output.splitlines()]


def their_faces(file: Path) -> list[list[Face]]:
    return list(Peer().faces(file))


def overlap(a: Box, b: Box) -> float:
    width = max(min(a[0] + a[2], b[0] + b[2]) - max(a[0], b[0]), 0)
    height = max(min(a[1] + a[3], b[1] + b[3]) - max(a[1], b[1]), 0)
    return width * height / (a[2] * a[3] + b[2] * b[3] - width * height)


@pytest.mark.parametrize("corpus", ["javanese-av", "crema-d", "ravdess"])
def test_follows_opencvs_face(corpus: str) -> None:
    """Where OpenCV reports several boxes, its face is the one that the most windows found."""
    files = sorted(file for file in Path(DATA, corpus).rglob("*") if file.suffix in {".mp4", ".flv"})
    overlaps = []
    only_ours = 0
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for ours, theirs in pool.map(lambda file: (our_boxes(file), their_faces(file)), files):
            for boxes, faces in zip(ours, theirs, strict=True):
                if faces:
                    face = max(faces, key=lambda face: face.windows)
                    overlaps.append(overlap(boxes[0], face.box) if boxes else 0)
                else:
                    only_ours += bool(boxes)
    agreeing = sum(value > 0.7 for value in overlaps)
    print(
        f"\n{corpus}: overlap above 0.7 in {agreeing} of {len(overlaps)} frames ({agreeing / len(overlaps):.2%}), "
        f"mean {sum(overlaps) / len(overlaps):.3f}; {only_ours} frames have a face only for limbic"
    )
    assert agreeing >= 0.98 * len(overlaps)


def hits(found: list[Box], labelled: list[Box]) -> int:
    """Each labelled face counts once. The labels are tighter than a cascade's boxes, hence the low overlap."""
    unmatched = list(found)
    for label in labelled:
        best = max(unmatched, key=lambda box: overlap(box, label), default=None)
        if best and overlap(best, label) > 0.4:
            unmatched.remove(best)
    return len(found) - len(unmatched)


def test_recall_and_false_alarms_on_photos() -> None:
    labels = {
        Path(DATA, "photos", image.attrib["file"]): [
            [int(box.attrib[key]) for key in ("left", "top", "width", "height")] for box in image.iter("box")
        ]
        for listing in Path(DATA, "photos").glob("*.xml")
        for image in ElementTree.parse(listing).iter("image")
    }
    found = {
        "limbic": {file: our_boxes(file)[0] for file in labels},
        "OpenCV": {file: [face.box for face in their_faces(file)[0]] for file in labels},
    }
    total = sum(map(len, labels.values()))
    recalled = {name: sum(hits(found[name][file], labels[file]) for file in labels) for name in found}
    false_alarms = {name: sum(map(len, found[name].values())) - recalled[name] for name in found}
    for name in found:
        print(f"\nphotos, {name}: {recalled[name]} of {total} faces, {false_alarms[name]} false alarms")
    assert total > 0
    assert recalled["limbic"] >= recalled["OpenCV"] - 2
    assert false_alarms["limbic"] <= false_alarms["OpenCV"] + 2
