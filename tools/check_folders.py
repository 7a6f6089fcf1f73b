"""Checks that each folder includes only those above it, and that decoders and CLI11 stay in their own folders.

usage: check_folders.py [ROOT]
"""

import posixpath
import re
import sys
from collections.abc import Iterator
from pathlib import Path

# features/media is a library of its own, which builds on the rest of features.
ORDER = [
    "kernels",
    "tensor",
    "layers",
    "optim",
    "nn.h",
    "features",
    "features/media",
    "datasets",
    "models",
    "train",
    "diagnostics",
    "limbic.h",
    "cli",
]
CONFINED = {
    "features/media": re.compile(r"(libav\w+|libsw\w+|stb)/|stb_|sndfile\.|soxr"),
    "cli": re.compile(r"CLI/"),
}
INCLUDE = re.compile(r'\s*#\s*(?:include|define HWY_TARGET_INCLUDE)\s*["<]([^">]+)')
SUFFIXES = {".h", ".cc", ".cu", ".cuh"}


def folder_of(file: str) -> str | None:
    """The innermost entry of ORDER that holds the file."""
    return max((entry for entry in ORDER if f"{file}/".startswith(f"{entry}/")), key=len, default=None)


def includes(root: Path, file: str) -> Iterator[tuple[int, str]]:
    """Each include's line and target: a path from the root for the project's own, else the name as written."""
    for number, line in enumerate((root / file).read_text().splitlines(), 1):
        if match := INCLUDE.match(line):
            beside = posixpath.normpath(posixpath.join(posixpath.dirname(file), match[1]))
            yield number, beside if (root / beside).is_file() else posixpath.normpath(match[1]).removeprefix("limbic/")


def reached(root: Path, target: str, seen: set[str]) -> Iterator[str]:
    """The target, and all that it includes in turn."""
    if target not in seen:
        seen.add(target)
        yield target
        if (root / target).is_file():
            for _, inner in includes(root, target):
                yield from reached(root, inner, seen)


def faults_of(root: Path, file: str, own: str) -> Iterator[str]:
    for number, target in includes(root, file):
        other = folder_of(target)
        if (root / target).is_file() and (other is None or ORDER.index(other) > ORDER.index(own)):
            yield f"{file}:{number}: {own} may include only the folders above it, not {target}"
        for home, pattern in CONFINED.items():
            if own != home and (header := next(filter(pattern.match, reached(root, target, set())), None)):
                yield f"{file}:{number}: only {home} may include {header}"


def main() -> int:
    root = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).resolve().parent.parent
    paths = {path for entry in ORDER for path in [root / entry, *(root / entry).rglob("*")]}
    files = sorted(path.relative_to(root).as_posix() for path in paths if path.suffix in SUFFIXES and path.is_file())
    faults = [fault for file in files if (own := folder_of(file)) for fault in faults_of(root, file, own)]
    print(*faults, f"folder order: {len(faults)} faults in {len(files)} files", sep="\n")
    return 1 if faults or not files else 0


if __name__ == "__main__":
    sys.exit(main())
