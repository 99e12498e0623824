"""Whether the margin of `ccprof diff` holds the true change."""

import contextlib
import os
import random
import statistics
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Optional

from . import measure
from .gate import competing_load
from .measure import Command, Options
from .real_changes import Change, cargo_changes, cxx_changes

LIMIT = 5
OLDER = {"clang": "clang++-16", "gcc": "g++-11"}


@dataclass
class Tally:
    comparisons: int = 0
    within: int = 0
    conclusive: int = 0
    wrong_signs: int = 0


def _build(options: Options, folder: Path, change: Change, side: int, core: Optional[int] = None) -> Path:
    checkout = Path(tempfile.mkdtemp(dir=folder))
    for name, text in (change.base, change.new)[side].items():
        (checkout / name).parent.mkdir(parents=True, exist_ok=True)
        (checkout / name).write_text(text)
    pin = [] if core is None else ["taskset", "-c", str(core)]
    measure.run(Command([*pin, options.program, "record", "--", *change.command], change.variables[side]), checkout)
    return checkout / "ccprof-out"


def _truth(options: Options, folder: Path, change: Change) -> tuple[float, float]:
    """The change in raw CPU time, and twice its standard error. Each pair of builds shares a core, and so meets the same machine."""
    cores = sorted(os.sched_getaffinity(0))

    def pair(number: int) -> float:
        with ThreadPoolExecutor(2) as pool:
            sides = pool.map(lambda side: _build(options, folder, change, side, cores[number % len(cores)]), (0, 1))
        diff = measure.ask(options, "diff", *sides)
        return float(diff["new"]["cpu_ns"] / diff["base"]["cpu_ns"] - 1) * 100

    with ThreadPoolExecutor(len(cores)) as pairs:
        percents = list(pairs.map(pair, range(max(options.rounds, 2))))
    return statistics.mean(percents), 2 * statistics.stdev(percents) / len(percents) ** 0.5


def _judge(tally: Tally, diff: Any, truth: float, error: float) -> str:
    estimate, margin = diff["whole_build_percent"], diff["whole_build_margin_percent"]
    is_within = abs(estimate - truth) <= margin
    is_wrong = diff["conclusive"] and diff["verdict"] != "unchanged" and diff["change_percent"] * truth < 0 and abs(truth) > error
    tally.comparisons += 1
    tally.within += is_within
    tally.conclusive += diff["conclusive"]
    tally.wrong_signs += is_wrong
    return f"{estimate:+.1f} ±{margin:.1f}{'' if diff['conclusive'] else '?'}{' WRONG SIGN' if is_wrong else '' if is_within else ' OUT'}"


def margins(options: Options) -> None:
    """`ccprof diff` on real kinds of change, beside the mean of several builds a side."""
    generator = random.Random(0)
    tallies = {"idle": Tally(), "loaded": Tally()}
    groups = {
        "clang": cxx_changes(options.clangxx, OLDER["clang"]),
        "GCC": cxx_changes(options.gcc, OLDER["gcc"]),
        "cargo": cargo_changes(),
    }
    for group, changes in groups.items():
        rows = [["change", "true, %", *tallies, "first cause"]]
        for change in changes:
            with tempfile.TemporaryDirectory() as name:
                truth, error = _truth(options, Path(name), change)
                row = [change.title, f"{truth:+.1f} ±{error:.1f}"]
                for state, tally in tallies.items():
                    sides = []
                    for side in (0, 1):
                        with competing_load(generator) if state == "loaded" else contextlib.nullcontext():
                            sides.append(_build(options, Path(name), change, side))
                    diff = measure.ask(options, "diff", *sides, "--fail-over", LIMIT, statuses=(0, 1))
                    row.append(_judge(tally, diff, truth, error))
                rows.append([*row, diff["causes"][0]["name"][-32:] if diff["causes"] else ""])
        measure.print_table(f"{group}; a ? is where it cannot tell if the change is within {LIMIT}%", rows)
    rows = [["machine", "comparisons", "within the margin", "conclusive", "wrong sign", "90%, and none"]]
    for state, tally in tallies.items():
        met = tally.within >= 0.9 * tally.comparisons and not tally.wrong_signs
        rows.append([state, *map(str, (tally.comparisons, tally.within, tally.conclusive, tally.wrong_signs)), measure.verdict(met)])
    measure.print_table("All changes", rows)
