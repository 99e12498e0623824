"""One compile at a time: plain, with -ftime-trace, and under ccprof with its trace written."""

import os
import statistics
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from . import measure
from .measure import Command, Cost, Options

WORKLOADS = measure.SOURCE_ROOT / "examples/workloads"
MODES = ("plain", "time-trace", "ccprof")
WITHOUT_TRACE = "ccprof without a trace"
# Cachegrind slows the compiler so much that this keeps about the events that 500 does without it.
CACHEGRIND_GRANULARITY_US = 12000
MEGABYTE = 1 << 20


def _command(options: Options, workload: str, level: str, mode: str, granularity: int) -> Command:
    compiler = [options.clang] if workload.endswith(".c") else [options.clangxx, "-std=c++20"]
    arguments = [*compiler, f"-{level}", "-I/usr/include/eigen3", "-c", str(WORKLOADS / workload)]
    if mode == "time-trace":
        return Command([*arguments, "-ftime-trace", f"-ftime-trace-granularity={granularity}"])
    if mode.startswith("ccprof"):
        variables = {"LD_PRELOAD": options.library, "CCPROF_GRANULARITY": str(granularity)}
        return Command(arguments, {**variables, "CCPROF_TRACE": "1" if mode == "ccprof" else "0"})
    return Command(arguments)


def _cases(options: Options) -> list[tuple[str, str]]:
    return [(workload, level) for workload in options.workloads for level in options.levels]


def _count(options: Options, workload: str, level: str, mode: str) -> int:
    command = _command(options, workload, level, mode, CACHEGRIND_GRANULARITY_US)
    with tempfile.TemporaryDirectory() as folder:
        count = measure.count_instructions(command, Path(folder))
        if mode.startswith("ccprof"):
            measure.require_whole(options, Path(folder) / "ccprof-out", frontend_ns=1, backend_ns=1)
        trace = b"".join(path.read_bytes() for path in Path(folder).rglob("*.json"))
        if mode in MODES[1:] and b"Total OptFunction" not in trace:
            raise SystemExit(f"{mode} did not see all of {workload}, so its cost means nothing")
        return count


def instructions(options: Options) -> None:
    """Instructions added to a compile."""
    rows = [["workload", "plain", "-ftime-trace", "with a trace", "at most 3%", "without", "at most 2%"]]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        pending = {
            case: [pool.submit(_count, options, *case, mode) for mode in (*MODES, WITHOUT_TRACE)]
            for case in _cases(options)
        }
        for (workload, level), counts in pending.items():
            plain, peer, *ours = (count.result() for count in counts)
            rows.append([f"{workload} -{level}", f"{plain / 1e9:.2f} G", f"{peer / plain - 1:+.1%}"])
            for count, most in zip(ours, (1.03, 1.02)):
                rows[-1] += [f"{count / plain - 1:+.1%}", measure.verdict(count <= most * plain) if workload.endswith(".cpp") else ""]
    measure.print_table(f"Instructions ({options.clang}, by cachegrind)", rows)


def _rounds(
    options: Options, workload: str, level: str, modes: tuple[str, ...] = MODES
) -> dict[str, list[Cost]]:
    costs: dict[str, list[Cost]] = {mode: [] for mode in modes}
    # A compile of milliseconds needs many more rounds to show a difference.
    for turn in range(options.rounds * (20 if workload.endswith(".c") else 1)):
        for mode in modes[turn % len(modes) :] + modes[: turn % len(modes)]:
            with tempfile.TemporaryDirectory() as folder:
                command = _command(options, workload, level, mode, 500)
                costs[mode].append(measure.run(command, Path(folder)))
                if mode.startswith("ccprof"):
                    measure.require_whole(options, Path(folder) / "ccprof-out", frontend_ns=1, backend_ns=1)
    return costs


def time_and_memory(options: Options) -> None:
    """CPU time and peak memory of a compile."""
    times = [["workload", "plain", "-ftime-trace", "ccprof"]]
    peaks = [["workload", "plain", "-ftime-trace", "ccprof", "within 3% or 8 MB"]]
    for workload, level in _cases(options):
        costs = _rounds(options, workload, level)
        plain = [cost.cpu_seconds for cost in costs["plain"]]
        ratios = [
            measure.spread([cost.cpu_seconds / base for cost, base in zip(costs[mode], plain)])
            for mode in MODES[1:]
        ]
        times.append([f"{workload} -{level}", f"{statistics.median(plain):.3f} s", *ratios])
        base, peer, ours = (
            statistics.median(cost.peak_bytes for cost in costs[mode]) / MEGABYTE for mode in MODES
        )
        met = measure.verdict(ours - base <= max(0.03 * base, 8))
        added = [f"{peer - base:+.1f} MB", f"{ours - base:+.1f} MB"]
        peaks.append([f"{workload} -{level}", f"{base:.0f} MB", *added, met])
    measure.print_table(f"CPU time over plain ({options.clang}, median and range of pairs)", times)
    measure.print_table(f"Peak memory ({options.clang})", peaks)


def tiny(options: Options) -> None:
    """CPU time added to the smallest compile."""
    modes = (*MODES, WITHOUT_TRACE)
    rows = [["", "plain", "-ftime-trace", *modes[2:], "at most 1 ms"]]
    for level in options.levels:
        costs = _rounds(options, "tiny.c", level, modes)
        plain = [1000 * cost.cpu_seconds for cost in costs["plain"]]
        added = [
            statistics.median(1000 * cost.cpu_seconds - base for cost, base in zip(costs[mode], plain))
            for mode in modes[1:]
        ]
        cells = [f"{statistics.median(plain):.1f} ms", *(f"{time:+.1f} ms" for time in added)]
        rows.append([f"tiny.c -{level}", *cells, measure.verdict(added[2] <= 1)])
    measure.print_table(f"CPU time added ({options.clang}, median of pairs)", rows)
