"""Times limbic and its peers in turn, and writes the table and chart of the performance page.

Each row is stored in performance.json as soon as it is measured, and the page is made from that file, so the parts can
be run one at a time. Run nothing else meanwhile.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from importlib.metadata import version
from pathlib import Path

import engine_parts
import file_parts
from compare_steps import MODELS, cpu_name
from performance_page import Result, store, table_line, write_page

ON_FILES = [file_parts.predict, file_parts.is10, file_parts.faces, file_parts.stills, file_parts.cv, file_parts.growth]
ON_RANDOM_INPUTS = [
    engine_parts.steps,
    engine_parts.shapes,
    engine_parts.memory,
    engine_parts.threads,
    engine_parts.gemm,
]
PARTS = {part.__name__: part for part in [*ON_RANDOM_INPUTS, *ON_FILES]}
SHAPES = ["batch=1", "batch=8", "batch=256", "frames=10", "frames=200", "size=24", "size=96"]
PACKAGES = {"torch": "PyTorch", "jax": "JAX", "opensmile": "opensmile", "opencv-python-headless": "OpenCV"}


def shape(text: str) -> tuple[str, int]:
    name, _, value = text.partition("=")
    if name not in engine_parts.SIZES or int(value) < 1:
        raise ValueError(text)
    return name, int(value)


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def parse_options(cores: int) -> argparse.Namespace:
    parts = "\n".join(f"  {name:9}{part.__doc__}" for name, part in PARTS.items())
    parser = argparse.ArgumentParser(
        description=f"{__doc__}\nparts:\n{parts}\n  page     measure nothing",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("parts", nargs="*", metavar="PART", help="default: all; without --data, those that need none")
    add("--program", type=Path, default=Path("build/limbic"), help="limbic, with limbic_bench beside it")
    add("--data", type=Path, default=os.environ.get("LIMBIC_TEST_DATA") or None, help="has emodb, javanese-av, photos")
    add("--out", type=Path, default=Path("docs"), help="the folder of performance.json, .md and .svg; default: docs")
    add("--models", nargs="+", choices=MODELS, help="only these, in the parts that have several")
    peers = list(engine_parts.PEER_NAMES)
    add("--peers", nargs="+", choices=peers, default=peers, help="of `steps` and `shapes`")
    add("--shapes", nargs="+", type=shape, default=list(map(shape, SHAPES)), help=f"default: {' '.join(SHAPES)}")
    add("--threads", type=positive, default=cores, help="and as many cores; default: all")
    add("--seconds", type=float, default=1, help="of each timing of steps, which has at least 5; default: 1")
    add("--rounds", type=positive, default=3, help="timings of each, of which the median counts; default: 3")
    add("--every", type=positive, default=1, metavar="N", help="for a trial: use only every Nth recording")
    add("--epochs", type=positive, help="for a trial: in place of those of `cv`")
    options = parser.parse_args()

    on_files = [part.__name__ for part in ON_FILES]
    if not options.parts and not options.data:
        print(f"Without --data or LIMBIC_TEST_DATA, these are left out: {' '.join(on_files)}", file=sys.stderr)
    options.parts = options.parts or [name for name in PARTS if options.data or name not in on_files]
    for name in options.parts:
        if name not in [*PARTS, "page"]:
            parser.error(f"there is no part {name}; choose from {', '.join(PARTS)}, page")
        if name in on_files and not (options.data and options.data.is_dir()):
            parser.error(f"the part {name} needs a folder of recordings, from --data or LIMBIC_TEST_DATA")
    if options.threads > cores:
        parser.error(f"--threads must be at most {cores}")
    options.data = options.data and options.data.resolve()
    return options


def machine(options: argparse.Namespace) -> str:
    ours = subprocess.run([options.program, "--version"], check=True, capture_output=True, text=True).stdout.strip()
    peers = ", ".join(f"{name} {version(package)}" for package, name in PACKAGES.items())
    return f"{options.threads} cores of {cpu_name()}, with {ours}, {peers}"


def main() -> None:
    cores = sorted(os.sched_getaffinity(0))
    options = parse_options(len(cores))
    os.sched_setaffinity(0, cores[: options.threads])  # every program starts a thread for each core that it may use
    os.environ.pop("OMP_NUM_THREADS", None)
    options.out.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        options.scratch = Path(scratch)
        for name in options.parts:
            for row in PARTS[name](options) if name != "page" else ():
                print(table_line(row), file=sys.stderr)
                store(options.out, Result(name, machine(options), row), list(PARTS))
    print(write_page(options.out))


if __name__ == "__main__":
    main()
