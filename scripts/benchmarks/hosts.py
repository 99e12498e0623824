"""The cost of recording a link, and of sampling."""

import statistics
import tempfile
from pathlib import Path

from . import measure
from .compiles import WORKLOADS
from .measure import Command, Options


def link(options: Options) -> None:
    """Instructions that ccprof and --time-trace add to an LTO link with lld."""
    rows = [["", "plain", "--time-trace", "ccprof", "ratio", "at most 0.5"]]
    for lto in ("full", "thin"):
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            source = str(WORKLOADS / "stl.cpp")
            measure.run(Command([options.clangxx, "-O2", "-fPIC", f"-flto={lto}", "-c", source]), folder)
            linker = [options.clang.replace("clang", "ld.lld"), "--threads=1", "-shared", "stl.o"]
            # Cachegrind slows the linker, so this keeps about the events that the default would.
            peer = Command([*linker, "--time-trace", "--time-trace-granularity=12000"])
            ours = Command(linker, {"LD_PRELOAD": options.library, "CCPROF_GRANULARITY": "12000"})
            base, *counts = (measure.count_instructions(command, folder) for command in (Command(linker), peer, ours))
            measure.require_whole(options, folder / "ccprof-out", backend_ns=1)
        theirs, added = (count - base for count in counts)
        shares = [f"{count / base:+.1%}" for count in (theirs, added)]
        rows.append([lto, f"{base / 1e9:.2f} G", *shares, f"{added / theirs:.2f}", measure.verdict(added <= theirs / 2)])
    measure.print_table("Added to a link of stl.cpp, with the trace written", rows)


def sampling(options: Options) -> None:
    """CPU time that --sample adds to a recorded compile."""
    compiles = {
        "clang": [options.clangxx, "-O2", "-c", str(WORKLOADS / "stl.cpp")],
        "rustc": ["rustc", "-O", str(measure.SOURCE_ROOT / "tests/inputs/generics.rs")],
    }
    rows = [["", "recorded", "sampled, to that", "under 1.05"]]
    for title, arguments in compiles.items():
        sides = [Command([options.program, "record", *option.split(), "--", *arguments]) for option in ("", "--sample")]
        pairs = []
        with tempfile.TemporaryDirectory() as name:
            for turn in range(options.rounds * 2):
                seconds = {side: measure.run(sides[side], Path(name)).cpu_seconds for side in (turn % 2, 1 - turn % 2)}
                pairs.append((seconds[0], seconds[1]))
            measure.run(sides[1], Path(name))
            measure.require_whole(options, Path(name) / "ccprof-out", backend_ns=1)
            if not any(Path(name).glob("ccprof-out/*.ccsamp")):
                raise SystemExit(f"{title} was not sampled, so its cost means nothing")
        ratios = [sampled / plain for plain, sampled in pairs]
        recorded = statistics.median(plain for plain, _ in pairs)
        rows.append([title, f"{recorded:.2f} s", measure.spread(ratios), measure.verdict(statistics.median(ratios) < 1.05)])
    measure.print_table("CPU time at the default rate, median and range of pairs", rows)
