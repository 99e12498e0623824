"""One compile at a time: plain, with -ftime-trace, and under ccprof with its trace written."""

import os
import statistics
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from . import measure
from .measure import Command, Options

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


def _peak_megabytes(options: Options, workload: str, level: str, mode: str) -> float:
    peaks = []
    for _ in range(options.rounds):
        with tempfile.TemporaryDirectory() as folder:
            peaks.append(measure.run(_command(options, workload, level, mode, 500), Path(folder)).peak_bytes)
            if mode.startswith("ccprof"):
                measure.require_whole(options, Path(folder) / "ccprof-out", frontend_ns=1, backend_ns=1)
    return statistics.median(peaks) / MEGABYTE


def peak_memory(options: Options) -> None:
    """Peak memory added to a compile."""
    rows = [["workload", "plain", "-ftime-trace", "ccprof", "within 3% or 8 MB"]]
    for workload, level in _cases(options):
        base, peer, ours = (_peak_megabytes(options, workload, level, mode) for mode in MODES)
        met = measure.verdict(ours - base <= max(0.03 * base, 8))
        rows.append([f"{workload} -{level}", f"{base:.0f} MB", f"{peer - base:+.1f} MB", f"{ours - base:+.1f} MB", met])
    measure.print_table(f"Peak memory ({options.clang})", rows)
