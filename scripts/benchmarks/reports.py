"""How `ccprof report` grows with the size of a build."""

import ctypes
import dataclasses
import json
import shlex
import shutil
import statistics
import struct
import tempfile
from pathlib import Path
from typing import Callable

from . import builds, measure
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
TRACE_COPIES = 4
CHROMIUM_UNITS = 50_000
LARGEST_BASELINE = 100e6
ZSTD = ctypes.CDLL("libzstd.so.1")


def unpack(packed: bytes) -> bytes:
    size = ZSTD.ZSTD_getFrameContentSize(packed, ctypes.c_size_t(len(packed)))
    records = ctypes.create_string_buffer(size)
    ZSTD.ZSTD_decompress(records, ctypes.c_size_t(size), packed, ctypes.c_size_t(len(packed)))
    return records.raw


def pack(records: bytes) -> bytes:
    packed = ctypes.create_string_buffer(len(records))
    size = ZSTD.ZSTD_compress(packed, ctypes.c_size_t(len(records)), records, ctypes.c_size_t(len(records)), 1)
    return packed.raw[:size]


def _shift(data: bytearray, offset: int, amount: int) -> None:
    (value,) = struct.unpack_from("<Q", data, offset)
    struct.pack_into("<Q", data, offset, (value + amount) % 2**64)


def record_one(options: Options, folder: Path) -> None:
    """Records the unit that `replicate` copies."""
    (folder / f"{MARK}.cpp").write_text(SOURCE)
    (folder / "many").mkdir()
    compile_it = Command([options.clangxx, "-O2", "-c", f"{MARK}.cpp"], {"LD_PRELOAD": options.library})
    measure.run(compile_it, folder)


def replica_of_log(log: bytes, index: int) -> bytes:
    copy = bytearray(log.replace(MARK.encode(), f"Item{index:05}".encode()))
    offset = 0
    while offset < len(copy):
        _shift(copy, offset + LOG_IMAGE, index)
        _shift(copy, offset + LOG_TIME, index * JOB_SPACING_NS)
        offset += struct.unpack_from("<I", copy, offset + LOG_SIZE)[0]
    return bytes(copy)


def replicate(recording: Path, folder: Path, indexes: range, mark_of: Callable[[int], int] = int) -> None:
    (unit,) = (path.read_bytes() for path in recording.glob("*.ccunit"))
    (log,) = (path.read_bytes() for path in recording.glob("*.ccproc"))
    records = unpack(unit[UNIT_HEADER_SIZE:])
    for index in indexes:
        own, mark = (f"Item{number:05}".encode() for number in (index, mark_of(index)))
        packed = pack(records.replace(MARK.encode(), mark).replace(mark + b".", own + b"."))
        header = bytearray(unit[:UNIT_HEADER_SIZE])
        _shift(header, UNIT_IMAGE, index)
        _shift(header, UNIT_START, index * JOB_SPACING_NS)
        struct.pack_into("<Q", header, UNIT_PACKED_SIZE, len(packed))
        (folder / f"{index}.ccunit").write_bytes(header + packed)
        (folder / f"{index}.ccproc").write_bytes(replica_of_log(log, index))


def _median_cost(command: Command, folder: Path, rounds: int) -> measure.Cost:
    costs = [measure.run(command, folder) for _ in range(rounds)]
    return sorted(costs, key=lambda cost: cost.wall_seconds)[len(costs) // 2]


def _report_costs(options: Options, counts: list[int]) -> list[measure.Cost]:
    costs = []
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        record_one(options, folder)
        for first, count in zip([0, *counts], counts):
            replicate(folder / "ccprof-out", folder / "many", range(first, count))
            measure.require_whole(options, folder / "many", compiles=count)
            costs.append(_median_cost(Command([options.program, "report", "many"]), folder, min(options.rounds, 3)))
    return costs


def scale(options: Options) -> None:
    """Time and memory of a report on 10,000 units, beside 1,000 and beside --released."""
    small, large = _report_costs(options, [1000, 10000])
    peers = [("1,000 units", small, 11.0, 11.0)]
    if options.released:
        (released,) = _report_costs(dataclasses.replace(options, prefix=options.released), [10000])
        peers.append(("released", released, 3 / 8.5, 1.0))
    rows = [["", "time", "ours to that", "", "memory", "ours to that", ""]]
    rows.append(["10,000 units", f"{large.wall_seconds:.2f} s", "", "", f"{large.peak_bytes >> 20} MB", "", ""])
    for label, peer, most_time, most_memory in peers:
        time, memory = large.wall_seconds / peer.wall_seconds, large.peak_bytes / peer.peak_bytes
        rows.append([label, f"{peer.wall_seconds:.2f} s", *measure.against(time, most_time), f"{peer.peak_bytes >> 20} MB", *measure.against(memory, most_memory)])
    measure.print_table("A report on replicas of one unit, each with names of its own", rows)


def _step_rows(options: Options, folder: Path, steps: dict[str, str]) -> list[list[str]]:
    rows = [["", "time", "writes", "", "memory", ""]]
    for label, words in steps.items():
        cost = measure.run(Command([options.program, *shlex.split(words)]), folder)
        size = (folder / words.split()[-1]).stat().st_size if " -o " in words else 0
        rows.append([label, f"{cost.wall_seconds:.1f} s", f"{size / 1e6:.1f} MB" if size else ""])
        rows[-1].append(measure.verdict(size <= LARGEST_BASELINE) if "--section baseline" in words else "")
        rows[-1] += [f"{cost.peak_bytes >> 20} MB", measure.verdict(cost.peak_bytes <= (1e9 if words.startswith("diff") else 2e9))]
    return rows


def vast(options: Options) -> None:
    """Memory of each command on 50,000 units."""
    steps = {
        "report": "report many",
        "save": "report many -o saved.json",
        "save the baseline": "report saved.json --section baseline -o baseline.json",
        "diff with the recording": "diff baseline.json many",
        "diff of two saved": "diff baseline.json baseline.json",
        "page": "report many -o page.html",
        "page of the saved": "report saved.json -o saved.html",
    }
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        record_one(options, folder)
        replicate(folder / "ccprof-out", folder / "many", range(CHROMIUM_UNITS))
        rows = _step_rows(options, folder, steps)
        measure.require_whole(options, folder / "saved.json", compiles=CHROMIUM_UNITS)
    measure.print_table(f"{CHROMIUM_UNITS:,} replicas of one unit", rows)


def large(options: Options) -> None:
    """Each command on a recording of your own, which --project names."""
    for recording in options.projects:
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            (folder / "many").symlink_to(Path(recording).resolve())
            measure.run(Command([options.program, "report", "many", "--section", "headers", "-o", "headers.json"]), folder)
            header = json.loads((folder / "headers.json").read_text())["headers"][0]["name"]
            steps = {
                "report": "report many",
                "why": f"why {shlex.quote(header)} many",
                "page": "report many -o page.html",
                "save the baseline": "report many --section baseline -o baseline.json",
                "diff with the recording": "diff baseline.json many",
            }
            measure.print_table(recording, _step_rows(options, folder, steps))


def _beside_analyzer(options: Options, folder: Path, profile: str, traces: str, most: float) -> list[str]:
    """The peer gathers the traces in one run, and analyses them in another."""
    sides = [[[options.program, "report", profile]]]
    if options.analyzer:
        sides.append([[options.analyzer, "--all", traces, "all.bin"], [options.analyzer, "--analyze", "all.bin"]])
    rounds = [
        [sum(measure.run(Command(command), folder).wall_seconds for command in side) for side in sides]
        for _ in range(3 * options.rounds)
    ]
    times = [f"{1000 * statistics.median(side):.0f} ms" for side in zip(*rounds)]
    if not options.analyzer:
        return [*times, "needs --analyzer", "", ""]
    return [*times, *measure.against(statistics.median(ours / peer for ours, peer in rounds), most)]


def traces(options: Options) -> None:
    """Time of a report on googletest, and on many of clang's own traces, beside --analyzer."""
    with tempfile.TemporaryDirectory() as ours, tempfile.TemporaryDirectory() as peers:
        folder, traced = Path(ours), Path(peers)
        builds.configure_googletest(options, folder)
        measure.run(Command([options.program, "record", "--", "ninja"]), folder)
        builds.configure_googletest(options, traced, "-ftime-trace")
        measure.run(Command(["ninja"]), traced)
        files = list(traced.glob("google*/**/*.cc.json"))
        for copy in range(TRACE_COPIES):
            (folder / f"traces/{copy}").mkdir(parents=True)
            for index, path in enumerate(files):
                shutil.copy(path, folder / f"traces/{copy}/{index}.json")
        measure.require_whole(options, folder / "ccprof-out", compiles=len(files))
        measure.require_whole(options, folder / "traces", compiles=TRACE_COPIES * len(files))
        megabytes = TRACE_COPIES * sum(path.stat().st_size for path in files) / 1e6
        rows = [
            ["", "ccprof", "ClangBuildAnalyzer", "ratio", ""],
            ["googletest's recording", *_beside_analyzer(options, folder, "ccprof-out", "traces/0", 1 / 2)],
            [f"{TRACE_COPIES * len(files)} traces, {megabytes:.0f} MB", *_beside_analyzer(options, folder, "traces", "traces", 1 / 2)],
        ]
    measure.print_table("Wall time of a report (medians)", rows)
