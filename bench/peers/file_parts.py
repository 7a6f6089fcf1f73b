"""The parts of compare_all.py that start from real recordings."""

import csv
import json
import wave
from argparse import Namespace
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from compare_steps import PEER_ENVIRONMENT
from measuring import Command, Row, Usage, cost_row, medians_in_turn, python, rate_row, run

EMOTIONS = {"W": "anger", "L": "boredom", "E": "disgust", "A": "fear", "F": "happiness", "T": "sadness", "N": "neutral"}
CORPORA = {"audio": "emodb", "decision-fusion": "javanese-av"}
EPOCHS = {"audio": 15, "decision-fusion": 8}


class Recording(NamedTuple):
    path: Path
    label: str
    subject: str


def recordings(model: str, options: Namespace) -> list[Recording]:
    folder = options.data / CORPORA[model]
    if model == "audio":
        return [Recording(file, EMOTIONS[file.name[5]], file.name[:2]) for file in sorted(folder.rglob("*.wav"))]
    with (folder / "manifest.csv").open(newline="") as text:
        return [Recording(folder / row["path"], row["label"], row["subject"]) for row in csv.DictReader(text)]


def chosen_models(options: Namespace) -> list[str]:
    return [model for model in CORPORA if model in (options.models or CORPORA)]


def manifest_of(clips: Sequence[Recording], options: Namespace) -> Path:
    manifest: Path = options.scratch / f"{len(clips)}-clips.csv"
    with manifest.open("w", newline="") as text:
        csv.writer(text).writerows([Recording._fields, *clips])
    return manifest


def limbic(options: Namespace, *arguments: str | Path | int) -> Usage:
    return run([options.program, *arguments, "--quiet", "--no-cache", "--device=cpu"])


def barely_trained(model: str, options: Namespace) -> Path:
    """A model file. Its speed does not depend on its weights."""
    file: Path = options.scratch / f"{model}.safetensors"
    if not file.exists():
        manifest = manifest_of(recordings(model, options)[::31], options)
        limbic(options, "train", manifest, "--model", model, "--epochs", 1, "--out", file)
    return file


def joined(clips: Sequence[Recording], name: str, options: Namespace) -> Path:
    """One recording of the clips in turn, with their streams as they are."""
    listing = options.scratch / "clips.txt"
    listing.write_text("".join("file '{}'\n".format(str(clip.path).replace("'", r"'\''")) for clip in clips))
    file: Path = (options.scratch / name).with_suffix(clips[0].path.suffix)
    run(["ffmpeg", "-v", "error", "-y", "-f", "concat", "-safe", 0, "-i", listing, "-c", "copy", file])
    return file


def seconds_in_turn(options: Namespace, *commands: Command) -> list[float]:
    return medians_in_turn(options.rounds, *(partial(lambda c: run(c).seconds, command) for command in commands))


def predict(options: Namespace) -> Iterator[Row]:
    """predicting one clip from its file, in a cold process"""
    for model in chosen_models(options):
        arguments: Command = ["predict", barely_trained(model, options), recordings(model, options)[1].path]
        ours: Command = [options.program, *arguments, "--json", "--quiet", "--device=cpu"]
        theirs = python("python_pipeline.py", *arguments)
        same = run(ours).answer()["label"] == run(theirs).answer()["label"]  # also brings the files into memory
        our_seconds, their_seconds = seconds_in_turn(options, ours, theirs)
        note = "the same label" if same else "another label"
        yield cost_row(f"`{model}`, one clip, cold process", "s", our_seconds, their_seconds, "Python", 10, note)


def is10(options: Namespace) -> Iterator[Row]:
    """IS10 features of whole files and of windows"""
    files = [clip.path for clip in recordings("audio", options)[:: options.every]]
    sound_seconds = 0.0
    for file in files:
        with wave.open(str(file)) as sound:
            sound_seconds += sound.getnframes() / sound.getframerate()

    def ours(flags: list[str]) -> float:
        out = options.scratch / "is10.npy"
        return (
            sound_seconds / limbic(options, "features", "is10", *files, *flags, "--threads=1", "--out", out).cpu_seconds
        )

    def theirs(flags: list[str], every: int) -> float:
        return float(run(python("opensmile_is10.py", *flags, *files[::every])).answer()["sound_seconds_per_cpu_second"])

    for work, flags, every, target in [("IS10, whole files", [], 5, 5), ("IS10, windows", ["--windows"], 15, 15)]:
        our_rate, their_rate = medians_in_turn(options.rounds, partial(ours, flags), partial(theirs, flags, every))
        yield rate_row(work, "s of sound per CPU s", our_rate, their_rate, "openSMILE", target)


def face_row(work: str, files: Sequence[Path], target: float, options: Namespace) -> Row:
    command = python("opencv_faces.py", "--program", options.program, *files)
    results = [run(command).answer() for _ in range(options.rounds)]
    rates = [[result[name]["frames_per_cpu_second"] for name in ("limbic", "opencv")] for result in results]
    ours, theirs = sorted(rates, key=lambda pair: pair[0] / pair[1])[len(rates) // 2]
    return rate_row(work, "frames per CPU s", ours, theirs, "OpenCV", target)


def faces(options: Namespace) -> Iterator[Row]:
    """faces in video, decoding included"""
    video = joined(recordings("decision-fusion", options)[:: 20 * options.every], "faces", options)
    yield face_row("faces in video, decoding included", [video], 5, options)


def stills(options: Namespace) -> Iterator[Row]:
    """Viola-Jones on still images, in a full scan"""
    photos = sorted((options.data / "photos").glob("*.jpg"))[:: options.every]
    yield face_row("Viola-Jones on a photo, full scan", photos, 1.5, options)


def cv(options: Namespace) -> Iterator[Row]:
    """from raw files to a cross-validated result; it is run once"""
    for model in chosen_models(options):
        clips, epochs = recordings(model, options)[:: options.every], options.epochs or EPOCHS[model]
        manifest, out = manifest_of(clips, options), options.scratch / f"cv-{model}"
        ours = limbic(options, "cv", manifest, "--model", model, "--epochs", epochs, "--out", out)
        theirs = run(python("python_pipeline.py", "cv", manifest, model, epochs), PEER_ENVIRONMENT)
        accuracy, peer = json.loads((out / "metrics.json").read_text())["accuracy"], theirs.answer()
        work = f"`{model}` cross-validated on `{CORPORA[model]}`"
        note = (
            f"{len(clips)} clips, {epochs} epochs; accuracy {accuracy:.1%}, and the peer's {peer['accuracy']:.1%}; "
            f"the peer's features take {peer['feature_seconds']:.0f} s"
        )
        yield cost_row(work, "s", ours.seconds, theirs.seconds, "Python", 5, note)


def growth_row(work: str, command: Command, inputs: Sequence[Path], options: Namespace) -> Row:
    """`inputs` are the large one and its tenth."""
    flags = ["--quiet", "--no-cache", "--device=cpu"]
    ten, one = seconds_in_turn(options, *([options.program, *command, file, *flags] for file in inputs))
    return Row(work, "s", ten, one, "a tenth", ten / one, 11, at_most=True)


def growth(options: Namespace) -> Iterator[Row]:
    """ten times the clips, and a recording ten times as long"""
    for model in chosen_models(options):
        # Of each ten clips of nearly one length, the tenth has one.
        clips = sorted(recordings(model, options)[:: options.every], key=lambda clip: clip.path.stat().st_size)
        clips = clips[: len(clips) // 10 * 10]
        train: Command = [
            "train",
            "--model",
            model,
            "--epochs",
            2,
            "--force",
            "--out",
            options.scratch / "grown.safetensors",
        ]
        manifests = [manifest_of(some, options) for some in (clips, clips[5::10])]
        yield growth_row(f"`{model}` trained on ten times the clips", train, manifests, options)

        passage = recordings(model, options)[: max(20 // options.every, 1)]
        files = [joined(passage * n, f"{n}-times", options) for n in (10, 1)]
        label: Command = ["predict", barely_trained(model, options)]
        yield growth_row(f"`{model}` on a recording ten times as long", label, files, options)
