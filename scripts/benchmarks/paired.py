"""The CPU time that ccprof adds. All sides run at once on one core, where they take turns every few milliseconds and so meet the same
neighbours, caches and clock speed. A second plain side is the control."""

import os
import statistics
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Callable, Sequence

from . import builds, measure
from .compiles import WORKLOADS
from .measure import Command, Cost, Options

SIDES = ("plain", "control", "peer", "ccprof")
ROUNDS_OF_TINY = 12
REGISTRY = Path("/usr/share/cargo/registry")


@dataclass(frozen=True)
class Work:
    name: str
    arguments: Sequence[str]
    peer: str  # The compiler's own flag.
    target: float  # In percent; or for a tiny compile, in milliseconds.
    is_tiny: bool = False
    prepare: Callable[[Path, str], None] | None = None  # It takes the folder, and the flags that the side adds.


def _run_side(options: Options, work: Work, side: str, folder: Path) -> Cost:
    variables = {"RUSTC_BOOTSTRAP": "1"}
    if side == "ccprof":
        variables |= {"LD_PRELOAD": options.library, "CCPROF_TRACE": "0"}
    flags = [work.peer] if side == "peer" and not work.prepare else []
    return measure.run(Command([*work.arguments, *flags], variables), folder)


def _round(options: Options, work: Work, turn: int) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as top, ThreadPoolExecutor(len(SIDES)) as pool:
        order = SIDES[turn % len(SIDES) :] + SIDES[: turn % len(SIDES)]
        for side in order:
            (Path(top) / side).mkdir()
            if work.prepare:
                work.prepare(Path(top) / side, work.peer if side == "peer" else "")
        running = {side: pool.submit(_run_side, options, work, side, Path(top) / side) for side in order}
        seconds = {side: cost.result().cpu_seconds for side, cost in running.items()}
        measure.require_whole(options, Path(top) / "ccprof/ccprof-out", frontend_ns=1, backend_ns=1)
    return seconds


def _row(options: Options, work: Work) -> list[str]:
    rounds = [_round(options, work, turn) for turn in range(options.rounds * (ROUNDS_OF_TINY if work.is_tiny else 1))]

    def added(side: str) -> float:
        return statistics.median(1000 * (each[side] - each["plain"]) if work.is_tiny else 100 * (each[side] / each["plain"] - 1) for each in rounds)

    unit = " ms" if work.is_tiny else "%"
    figures = [f"{added(side):+.1f}{unit}" for side in SIDES[1:]]
    target = f"{measure.verdict(added('ccprof') <= work.target)}: at most {work.target}{unit}"
    return [work.name, f"{statistics.median(each['plain'] for each in rounds):.3f} s", *figures, target]


def _print(options: Options, works: Sequence[Work]) -> None:
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {max(cores)})
    try:
        rows = [_row(options, work) for work in works]
    finally:
        os.sched_setaffinity(0, cores)
    measure.print_table("CPU time added (all at once on one core, median of rounds)", [["", "plain", "control", "peer", "ccprof", ""], *rows])


def compiles(options: Options) -> None:
    """CPU time added to a compile, beside the compiler's own profiler."""
    stl, ranges, tiny = (["-c", str(WORKLOADS / name)] for name in ("stl.cpp", "ranges.cpp", "tiny.c"))
    (crate,) = REGISTRY.glob("regex-syntax-*/src/lib.rs")
    rustc = [measure.rustc_itself(), "--crate-name=regex_syntax", "--crate-type=lib", "--edition=2018", "--cap-lints=allow", "-g", str(crate)]
    _print(
        options,
        [
            Work(f"{options.clang} stl.cpp -O2", [options.clangxx, "-std=c++20", "-O2", *stl], "-ftime-trace", 2.5),
            Work(f"{options.clang} ranges.cpp -O0", [options.clangxx, "-std=c++20", *ranges], "-ftime-trace", 2.5),
            Work(f"{options.gcc} stl.cpp -O2", [options.gcc, "-std=c++20", "-O2", *stl], "-ftime-report", 2),
            Work("rustc regex-syntax -g", rustc, "-Zself-profile", 2.5),
            Work(f"{options.clang} tiny.c", [options.clang, *tiny], "-ftime-trace", 1.5, is_tiny=True),
            Work(f"{options.gcc} tiny.c", [options.gcc, "-xc", *tiny], "-ftime-report", 1.5, is_tiny=True),
        ],
    )


def build(options: Options) -> None:
    """CPU time added to a clean build of googletest, beside -ftime-trace."""
    _print(options, [Work("googletest", ["ninja", "-j1"], "-ftime-trace", 2.5, prepare=lambda folder, flags: builds.configure_googletest(options, folder, flags))])
