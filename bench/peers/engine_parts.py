"""The parts of compare_all.py that run on random inputs."""

import json
from argparse import Namespace
from collections.abc import Iterator
from functools import partial

from compare_steps import MODELS, Limbic, compare
from measuring import Row, cost_row, medians_in_turn, python, run
from step_worker import Job

PEER_NAMES = {"torch": "PyTorch", "torch.compile": "`torch.compile`", "jax": "JAX"}
FACE_MODELS = ["video", "decision-fusion", "feature-fusion"]
# The models that each size applies to, and how the table words it.
SIZES = {
    "batch": (MODELS, "batch {}"),
    "frames": ([*FACE_MODELS, "gru", "lstm"], "{} frames"),
    "size": (FACE_MODELS, "faces of {} pixels"),
}


def job_of(model: str, options: Namespace) -> Job:
    return Job(model, batch=32, frames=50, size=48, threads=options.threads, device="cpu", precision="float32")


def step_row(work: str, job: Job, target: float, options: Namespace) -> Row:
    times = compare(job, options)
    if missing := [peer for peer in options.peers if peer not in times]:
        raise SystemExit(f"{work}: {missing[0]} failed; leave it out with --peers")
    fastest, *others = sorted(options.peers, key=times.__getitem__)
    note = ", ".join(f"{PEER_NAMES[peer]} {times[peer]:.3g}" for peer in others) or "the only peer timed"
    return cost_row(work, "ms", times["limbic"], times[fastest], PEER_NAMES[fastest], target, note)


def steps(options: Namespace) -> Iterator[Row]:
    """a training step of each network"""
    for model in options.models or MODELS:
        yield step_row(f"`{model}` step", job_of(model, options), 2 if model in ("gru", "lstm") else 3, options)


def shapes(options: Namespace) -> Iterator[Row]:
    """the same at other batches, lengths and image sizes"""
    for model in options.models or ["audio", "video", "gru", "lstm"]:
        for name, value in options.shapes:
            models, wording = SIZES[name]
            if model in models:
                job = Job(**job_of(model, options)._asdict() | {name: value})
                yield step_row(f"`{model}` step, {wording.format(value)}", job, 2, options)


def memory(options: Namespace) -> Iterator[Row]:
    """peak memory in training"""
    idle = run(python("torch_networks.py")).peak_megabytes
    for model in options.models or MODELS[:4]:
        ours = run([options.program, "bench", "step", model, "--seconds=0", "--device=cpu", "--quiet"])
        # Eager, and with the ordinary malloc, which gives memory back.
        theirs = run(python("torch_step.py", json.dumps(job_of(model, options))), given="0\n")
        note = f"importing PyTorch takes {idle:.0f}"
        yield cost_row(f"`{model}`, peak memory", "MB", ours.peak_megabytes, theirs.peak_megabytes, "PyTorch", 3, note)


def threads(options: Namespace) -> Iterator[Row]:
    """`video` on two threads against one"""
    if options.threads < 2:
        raise SystemExit("the part `threads` needs two cores")

    def ms_per_step(count: int) -> float:
        job = job_of("video", options)._replace(threads=count)
        return Limbic(options.program, job).time(options.seconds).ms_per_step

    two, one = medians_in_turn(options.rounds, partial(ms_per_step, 2), partial(ms_per_step, 1))
    yield cost_row("`video` step, two threads", "ms", two, one, "one thread", 1.7)


def gemm(options: Namespace) -> Iterator[Row]:
    """square matrix products against the machine's ceiling, beside oneDNN and Eigen"""
    results = options.scratch / "gemm.json"
    for side in (512, 1024, 2048):
        command = [options.program.with_name("limbic_bench"), f"matmul {side}x{side}", f"--benchmark_out={results}"]
        command += ["--benchmark_filter=/forward/[^p]", f"--benchmark_min_time={options.seconds / 2}"]
        run([*command, f"--benchmark_repetitions={max(options.rounds, 2)}"])
        medians = [row for row in json.loads(results.read_text())["benchmarks"] if row["name"].endswith("_median")]
        rates = {row["name"].split("/")[2]: row["GFLOP/s"] for row in medians}
        ours, share = rates.pop("tuned"), medians[0]["ceiling"]
        note = ", ".join(f"{peer} {rate:.0f}" for peer, rate in rates.items())
        yield Row(f"GEMM, {side} squared", "GFLOP/s", ours, ours / share, "the ceiling", share, 0.85, note=note)
