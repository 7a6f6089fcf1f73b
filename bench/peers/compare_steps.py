"""Times `limbic bench step` and each peer in turn, in rounds, and prints a Markdown table of the medians.

Each peer is a process of its own, on the same cores. One that can be set up in several ways is tried in each, and its
fastest counts. Compiled code is kept in ~/.cache/limbic-peers. If a peer cannot start, the others are still timed, and
the exit status is 1.
"""

import argparse
import json
import os
import platform
import statistics
import subprocess
import sys
from contextlib import ExitStack
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple, Protocol

from step_worker import Job

HERE = Path(__file__).resolve().parent
CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "limbic-peers"
MODELS = ["audio", "video", "decision-fusion", "feature-fusion", "gru", "lstm"]

PEER_ENVIRONMENT = {
    # malloc keeps its pages, in one heap of huge ones.
    "MALLOC_MMAP_MAX_": "0",
    "MALLOC_TRIM_THRESHOLD_": str(1 << 36),
    "MALLOC_ARENA_MAX": "1",
    "GLIBC_TUNABLES": "glibc.malloc.hugetlb=1",
    "JAX_PLATFORMS": "cpu",
    "JAX_COMPILATION_CACHE_DIR": str(CACHE / "jax"),
    "TORCHINDUCTOR_CACHE_DIR": str(CACHE / "inductor"),
}
DEVICE_ENVIRONMENT = {
    "cpu": {"CUDA_VISIBLE_DEVICES": "", "TORCHINDUCTOR_COMPILE_THREADS": "1"},  # no pool of compilers stays behind
    "cuda": {"TORCHINDUCTOR_COMPILE_THREADS": "3"},
}


class Setup(NamedTuple):
    script: str
    arguments: tuple[str, ...] = ()
    xla_flags: str = ""


PEERS = {
    "torch": [Setup("torch_step.py")],
    "torch.graph": [Setup("torch_step.py", ("graph",))],
    "torch.compile": [Setup("torch_step.py", ("compile",))],
    "torch.compile.graph": [Setup("torch_step.py", ("compile", "graph"))],
    # XLA hands some operations to its YNNPACK library, which helps some networks and slows others.
    "jax": [Setup("jax_step.py"), Setup("jax_step.py", xla_flags="--xla_cpu_experimental_ynn_fusion_type=")],
}
PEERS_ON = {
    "cpu": ["torch", "torch.compile", "jax"],
    "cuda": ["torch", "torch.graph", "torch.compile", "torch.compile.graph"],
}


class Timing(NamedTuple):
    ms_per_step: float
    parameters: int


class Contender(Protocol):
    def time(self, seconds: float) -> Timing: ...


class Limbic(NamedTuple):
    program: Path
    job: Job

    def time(self, seconds: float) -> Timing:
        options = self.job._asdict() | {"seconds": seconds}
        command = [str(self.program), "bench", "step", self.job.model, "--json", "--quiet"]
        command += [f"--{name}={value}" for name, value in options.items() if name != "model"]
        return Timing(**json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout))


class Peer:
    """A process that has compiled its step, and sleeps until it is asked for a timing."""

    def __init__(self, setup: Setup, job: Job, processes: ExitStack) -> None:
        self.setup = setup
        command = [sys.executable, str(HERE / setup.script), json.dumps(job), *setup.arguments]
        environment = os.environ | PEER_ENVIRONMENT | DEVICE_ENVIRONMENT[job.device] | {"XLA_FLAGS": setup.xla_flags}
        pipe = subprocess.PIPE
        self.process = processes.enter_context(
            subprocess.Popen(command, env=environment, stdin=pipe, stdout=pipe, text=True)
        )

    def answer(self) -> str:
        """Empty if the process has failed."""
        line = self.process.stdout.readline() if self.process.stdout else ""
        if not line:
            print(f"a peer failed: {self.setup}; leave it out with --peers", file=sys.stderr)
        return line

    def time(self, seconds: float) -> Timing:
        print(seconds, file=self.process.stdin, flush=True)
        return Timing(**json.loads(self.answer() or sys.exit(1)))


def start_peers(job: Job, names: list[str], processes: ExitStack) -> list[tuple[str, Peer]]:
    return [(name, Peer(setup, job, processes)) for name in names for setup in PEERS[name]]


def compile_all(jobs: list[Job], names: list[str]) -> bool:
    """Fills the cache of compiled code, for all jobs side by side. True if no peer failed."""
    with ExitStack() as processes:
        peers = [peer for job in jobs for _, peer in start_peers(job, names, processes)]
        return all([peer.answer() for peer in peers])


def compare(job: Job, options: argparse.Namespace) -> dict[str, float]:
    """The median over the rounds, for limbic and each peer that starts in all its setups."""
    with ExitStack() as processes:
        peers = start_peers(job, options.peers, processes)
        failed = {name for name, peer in peers if not peer.answer()}
        peers = [(name, peer) for name, peer in peers if name not in failed]
        contenders: list[tuple[str, Contender]] = [("limbic", Limbic(options.program, job)), *peers]
        rounds = [[contender.time(options.seconds) for _, contender in contenders] for _ in range(options.rounds)]

    best: dict[str, float] = {}
    for (name, _), timings in zip(contenders, zip(*rounds, strict=True), strict=True):
        times = [timing.ms_per_step for timing in timings]
        print(f"{job.model}, {name}:", *(f"{time:.3f}" for time in times), "ms", file=sys.stderr)
        if timings[0].parameters - rounds[0][0].parameters not in (0, 3 * 128):  # the built-in GRU's second bias
            sys.exit(f"{job.model} has {rounds[0][0].parameters} parameters, but {timings[0].parameters} in {name}")
        best[name] = min(statistics.median(times), best.get(name, float("inf")))
    return best


def cpu_name() -> str:
    names = [line for line in Path("/proc/cpuinfo").read_text().splitlines() if line.startswith("model name")]
    return names[0].partition(":")[2].strip() if names else platform.machine()


def method(options: argparse.Namespace) -> str:
    cpu = cpu_name()
    ours = subprocess.run([options.program, "--version"], check=True, capture_output=True, text=True).stdout.strip()
    packages = dict.fromkeys(name.partition(".")[0] for name in options.peers)
    precision = f"{options.precision} on the GPU" if options.device == "cuda" else "float32"
    return (
        f"Milliseconds a training step: the median of {options.rounds} rounds of {options.seconds:g} s each. "
        f"Batch {options.batch}, {options.frames} frames of {options.size}x{options.size}, {precision}.\n"
        f"{options.threads} threads of {cpu}; {ours}, "
        + ", ".join(f"{name} {version(name)}" for name in packages)
        + "."
    )


def main() -> None:
    cores = sorted(os.sched_getaffinity(0))
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    parser.add_argument("--program", type=Path, default=Path("build/limbic"), help="limbic")
    parser.add_argument("--models", nargs="+", choices=MODELS, default=MODELS, help="what to time")
    parser.add_argument("--peers", nargs="+", choices=list(PEERS), help="beside whom; None: all that the device has")
    parser.add_argument("--device", choices=list(PEERS_ON), default="cpu", help="of limbic and the peers")
    parser.add_argument("--precision", choices=["tf32", "float32"], default="tf32", help="of a GPU's products")
    parser.add_argument("--only-compile", action="store_true", help="all models at once, for a later run")
    parser.add_argument("--batch", type=int, default=32, help="windows in a step")
    parser.add_argument("--frames", type=int, default=50, help="of a video window, or steps of a sequence")
    parser.add_argument("--size", type=int, default=48, help="side of a face crop")
    parser.add_argument("--threads", type=int, default=len(cores), help="and as many cores")
    parser.add_argument("--seconds", type=float, default=1, help="of each timing, which has at least 5 steps")
    parser.add_argument("--rounds", type=int, default=3, help="timings of each")
    options = parser.parse_args()
    if not 1 <= options.threads <= len(cores) or options.rounds < 1:
        parser.error(f"--threads must be from 1 to {len(cores)}, and --rounds at least 1")
    options.peers = options.peers or PEERS_ON[options.device]
    if not set(options.peers) <= set(PEERS_ON[options.device]):
        parser.error(f"the peers on {options.device} are {', '.join(PEERS_ON[options.device])}")
    os.sched_setaffinity(0, cores[: options.threads])  # JAX starts a thread for each core that it may use
    jobs = [Job(model, *(getattr(options, name) for name in Job._fields[1:])) for model in options.models]
    if options.only_compile:
        sys.exit(0 if compile_all(jobs, options.peers) else 1)

    names = ["limbic", *options.peers]
    digits = 3 if options.device == "cuda" else 2
    rows = [["step", *names, "fastest peer / limbic"], ["---"] + ["---:"] * (len(names) + 1)]
    for job in jobs:
        times = compare(job, options)
        cells = [f"{times[name]:.{digits}f}" if name in times else "failed" for name in names]
        ratios = [times[name] / times["limbic"] for name in options.peers if name in times]
        rows.append([f"`{job.model}`", *cells, f"{min(ratios):.2f}x" if ratios else "-"])
    print(*(f"| {' | '.join(row)} |" for row in rows), "", method(options), sep="\n")
    sys.exit(1 if any("failed" in row for row in rows) else 0)


if __name__ == "__main__":
    main()
