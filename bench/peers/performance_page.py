"""Keeps the results of compare_all.py in performance.json, and makes the performance page's table and chart of them."""

import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from measuring import Row

BEGIN = "<!-- `make bench-peers` writes from here -->"
END = "<!-- to here -->"
NOT_AGAINST_PEERS = ("gemm", "threads", "growth")


class Result(NamedTuple):
    part: str
    machine: str
    row: Row


def write_whole(file: Path, text: str) -> None:
    temporary = file.with_name(file.name + ".new")
    temporary.write_text(text)
    temporary.replace(file)


def read_results(folder: Path) -> list[Result]:
    file = folder / "performance.json"
    entries = json.loads(file.read_text()) if file.exists() else []
    return [Result(entry.pop("part"), entry.pop("machine"), Row(**entry)) for entry in entries]


def store(folder: Path, result: Result, parts: Sequence[str]) -> None:
    """It replaces an earlier result for the same work."""
    by_work = {each.row.work: each for each in [*read_results(folder), result]}
    ordered = sorted(by_work.values(), key=lambda each: parts.index(each.part))
    lines = [json.dumps({"part": part, **row._asdict(), "machine": machine}) for part, machine, row in ordered]
    write_whole(folder / "performance.json", "[\n" + ",\n".join(lines) + "\n]\n")


def figure(value: float) -> str:
    return f"{value:.0f}" if value >= 100 else f"{value:#.3g}".rstrip(".")


def table_line(row: Row) -> str:
    is_share = row.target < 1
    ratio = f"{row.ratio:.0%}" if is_share else f"{figure(row.ratio)}x"
    target = f"{row.target:.0%}" if is_share else f"{'at most ' * row.at_most}{row.target:g}x"
    cells = [row.work, row.unit, figure(row.ours), figure(row.theirs), row.other, f"**{ratio}**"]
    return f"| {' | '.join([*cells, target + ('' if row.is_met() else ', missed'), row.note])} |"


def charted(results: Sequence[Result]) -> list[Row]:
    """The rows against peers. Of the other shapes, only the worst."""
    shapes = [row for part, _, row in results if part == "shapes"]
    worst = min(shapes, key=lambda row: row.ratio, default=None)
    rows = [row for part, _, row in results if part not in NOT_AGAINST_PEERS and (part != "shapes" or row is worst)]
    return [row._replace(work=f"worst other shape: {row.work}") if row is worst else row for row in rows]


def draw_chart(rows: Sequence[Row], file: Path) -> None:
    # Imported late, as this process's size is the floor of every peak memory that it measures.
    import matplotlib
    from matplotlib.figure import Figure

    matplotlib.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "limbic", "font.size": 9})
    chart = Figure(figsize=(9, 1 + 0.27 * len(rows)), layout="constrained")
    axes = chart.subplots()
    places = range(len(rows))
    colours = ["#2f6fb0" if row.is_met() else "#e08a2e" for row in rows]
    axes.barh(places, [row.ratio - 1 for row in rows], left=1, height=0.62, color=colours, zorder=2)
    axes.scatter([row.target for row in rows], places, marker="|", s=190, color="black", zorder=3)
    for place, row in enumerate(rows):
        axes.text(max(row.ratio, row.target) * 1.07, place, f"{figure(row.ratio)}x {row.other.strip('`')}", va="center")
    axes.set_xscale("log")
    ticks = [0.5, 1, 2, 3, 5, 10, 20, 50, 100, 200, 500]
    axes.set_xticks(ticks, [f"{tick:g}x" for tick in ticks])
    axes.set_xlim(
        min(1, *(0.9 * r.ratio if r.ratio < 1 else 1 for r in rows)), 3 * max(max(r.ratio, r.target) for r in rows)
    )
    axes.set_yticks(places, [row.work.replace("`", "") for row in rows])
    axes.set_ylim(len(rows) - 0.4, -0.6)
    axes.minorticks_off()
    axes.tick_params(length=0)
    axes.grid(axis="x", color="#e3e3e3")
    axes.set_frame_on(False)
    axes.set_xlabel("times as fast as the peer, or as small; a stroke marks the target, and orange misses it")
    chart.savefig(file, metadata={"Date": None, "Creator": None})


def write_page(folder: Path) -> str:
    """Replaces what lies between the markers in performance.md, or appends it. Returns the table."""
    results = read_results(folder)
    head = ["| work | unit | limbic | other | which is | ratio | target | note |", "|---|---|--:|--:|---|--:|---|---|"]
    machines = dict.fromkeys(result.machine for result in results)
    lines = [*head, *(table_line(result.row) for result in results), "", *(f"Measured on {m}." for m in machines)]
    table = "\n".join(lines)

    picture = ""
    if rows := charted(results):
        draw_chart(rows, folder / "performance.svg")
        picture = "![limbic's ratio to each peer, as in the table below](performance.svg)\n\n"
    page = folder / "performance.md"
    text = page.read_text() if page.exists() else "# Performance\n"
    block = f"{BEGIN}\n{picture}{table}\n{END}"
    text, count = re.subn(f"{re.escape(BEGIN)}.*?{re.escape(END)}", lambda _: block, text, flags=re.DOTALL)
    write_whole(page, text if count else f"{text}\n{block}\n")
    return table
