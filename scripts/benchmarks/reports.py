"""How `ccprof report` grows with the size of a build."""

import os
import shutil
import statistics
import struct
import subprocess
import tempfile
from pathlib import Path

from . import measure
from .measure import Command, Options

# Replicas differ in this name, and so in each template and function that mentions it.
MARK = "Item00000"
SOURCE = f"""
#include <algorithm>
#include <map>
#include <string>
#include <vector>
struct {MARK} {{ std::string name; int rank; }};
std::map<int, {MARK}> by_rank(std::vector<{MARK}> items) {{
    std::sort(items.begin(), items.end(), [](auto &a, auto &b) {{ return a.name < b.name; }});
    std::map<int, {MARK}> result;
    for (auto &item : items)
        result[item.rank] = item;
    return result;
}}
"""
# Offsets from docs/format.md.
UNIT_IMAGE, UNIT_START, UNIT_PACKED_SIZE, UNIT_HEADER_SIZE = 24, 40, 88, 96
LOG_SIZE, LOG_IMAGE, LOG_TIME = 8, 16, 24
JOB_SPACING_NS = 200_000_000
TRACE_COPIES = 100


def _zstd(data: bytes, *options: str) -> bytes:
    return subprocess.run(["zstd", "-q", *options], input=data, capture_output=True, check=True).stdout


def _shift(data: bytearray, offset: int, amount: int) -> None:
    (value,) = struct.unpack_from("<Q", data, offset)
    struct.pack_into("<Q", data, offset, (value + amount) % 2**64)


def record_one(options: Options, folder: Path) -> float:
    """Records the unit that `replicate` copies, and returns its CPU seconds."""
    (folder / f"{MARK}.cpp").write_text(SOURCE)
    (folder / "many").mkdir()
    compile_it = Command([options.clangxx, "-O2", "-c", f"{MARK}.cpp"], {"LD_PRELOAD": options.library})
    return measure.run(compile_it, folder).cpu_seconds


def replicate(recording: Path, folder: Path, indexes: range) -> None:
    (unit,) = (path.read_bytes() for path in recording.glob("*.ccunit"))
    (log,) = (path.read_bytes() for path in recording.glob("*.ccproc"))
    records = _zstd(unit[UNIT_HEADER_SIZE:], "-d")
    for index in indexes:
        mark = f"Item{index:05}".encode()
        packed = _zstd(records.replace(MARK.encode(), mark), "-1", f"--stream-size={len(records)}")
        header = bytearray(unit[:UNIT_HEADER_SIZE])
        _shift(header, UNIT_IMAGE, index)
        _shift(header, UNIT_START, index * JOB_SPACING_NS)
        struct.pack_into("<Q", header, UNIT_PACKED_SIZE, len(packed))
        (folder / f"{index}.ccunit").write_bytes(header + packed)

        copy = bytearray(log.replace(MARK.encode(), mark))
        offset = 0
        while offset < len(copy):
            _shift(copy, offset + LOG_IMAGE, index)
            _shift(copy, offset + LOG_TIME, index * JOB_SPACING_NS)
            offset += struct.unpack_from("<I", copy, offset + LOG_SIZE)[0]
        (folder / f"{index}.ccproc").write_bytes(copy)


def _median_cost(command: Command, folder: Path, rounds: int) -> measure.Cost:
    costs = [measure.run(command, folder) for _ in range(rounds)]
    return sorted(costs, key=lambda cost: cost.wall_seconds)[len(costs) // 2]


def scale(options: Options) -> None:
    """Time and memory of a report on 1,000 and on 10,000 units."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        unit_seconds = record_one(options, folder)
        costs = {}
        for indexes in (range(1000), range(1000, 10000)):
            replicate(folder / "ccprof-out", folder / "many", indexes)
            measure.require_whole(options, folder / "many", compiles=indexes.stop)
            report = Command([options.program, "report", "many"])
            costs[indexes.stop] = _median_cost(report, folder, min(options.rounds, 3))

    rows = [["units", "time", "of the build's CPU", "memory", "ratio", "at most 11, in 1 GB"]]
    for units, cost in costs.items():
        ratio = cost.wall_seconds / costs[1000].wall_seconds
        rows.append(
            [
                f"{units:,}",
                f"{cost.wall_seconds:.2f} s",
                f"{cost.wall_seconds / (units * unit_seconds):.3%}",
                f"{cost.peak_bytes >> 20} MB",
                f"{ratio:.1f}",
                measure.verdict(ratio <= 11 and cost.peak_bytes < 1e9) if units > 1000 else "",
            ]
        )
    measure.print_table("A report on replicas of one unit, each with names of its own", rows)


def traces(options: Options) -> None:
    """Speed of reading clang's own traces, on one core and on all."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "a.cpp").write_text(SOURCE)
        measure.run(Command([options.clangxx, "-O2", "-ftime-trace", "-c", "a.cpp"]), folder)
        for index in range(1, TRACE_COPIES):
            shutil.copy(folder / "a.json", folder / f"{index}.json")
        megabytes = (folder / "a.json").stat().st_size * TRACE_COPIES / 1e6
        measure.require_whole(options, folder, compiles=TRACE_COPIES)
        report = [options.program, "report", "."]
        one_core = ["taskset", "-c", str(min(os.sched_getaffinity(0))), *report]
        pairs = [
            [measure.run(Command(command), folder).wall_seconds for command in (one_core, report)]
            for _ in range(options.rounds)
        ]
    speeds = [f"{megabytes / statistics.median(side):.0f} MB/s" for side in zip(*pairs)]
    measure.print_table(
        f"Reading {TRACE_COPIES} traces from -ftime-trace",
        [
            ["", "one core", f"{len(os.sched_getaffinity(0))} cores", "speed-up"],
            ["report", *speeds, measure.spread([one / every for one, every in pairs])],
        ],
    )
