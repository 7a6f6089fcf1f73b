"""Runs clang-tidy on the project's sources, skipping those that have passed with the same inputs."""

import argparse
import hashlib
import json
import os
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
TIDY = "clang-tidy-19"
PASSED = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "limbic-lint"


def fingerprint(command: str, folder: str) -> str:
    """A hash of what a verdict depends on: the checks, the flags and every project file that the source includes."""
    words = shlex.split(command)
    del words[words.index("-o") : words.index("-o") + 2]
    rule = subprocess.run([*words, "-MM"], cwd=folder, check=True, capture_output=True, text=True).stdout
    digest = hashlib.sha256(TIDY.encode() + command.replace(str(ROOT), "").encode())
    for file in [str(ROOT / ".clang-tidy"), *shlex.split(rule.replace("\\\n", " "))[1:]]:
        digest.update(Path(folder, file).read_bytes())
    return digest.hexdigest()


def passes(entry: dict[str, str], build: Path) -> bool:
    stamp = PASSED / fingerprint(entry["command"], entry["directory"])
    if stamp.exists():
        return True
    command = [TIDY, "-p", str(build), "--quiet", "--extra-arg=-Wno-unknown-warning-option", entry["file"]]
    result = subprocess.run(command, check=False, capture_output=True, text=True)
    if result.returncode != 0:
        print(result.stdout or result.stderr, flush=True)
        return False
    stamp.touch()
    return True


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the folder with compile_commands.json")
    parser.add_argument("sources", type=Path, nargs="*", help="all, unless some are named")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    arguments = parser.parse_args()
    build = arguments.build
    chosen = {source.resolve() for source in arguments.sources}
    entries = {entry["file"]: entry for entry in json.loads((build / "compile_commands.json").read_text())}
    wanted = [entry for file, entry in entries.items() if not chosen or Path(file).resolve() in chosen]
    PASSED.mkdir(parents=True, exist_ok=True)
    with ThreadPoolExecutor(arguments.jobs) as pool:
        verdicts = list(pool.map(lambda entry: passes(entry, build), wanted))
    print(f"clang-tidy: {sum(verdicts)} of {len(verdicts)} files are clean")
    return 0 if verdicts and all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
