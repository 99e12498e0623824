"""Whether ten times the work takes ten times as much to record and to report."""

import statistics
import tempfile
from pathlib import Path
from typing import Callable

from . import measure
from .compiles import WORKLOADS
from .measure import Command, Cost, Options

INSTANCES = 1500
UNITS = 30


def _compile(options: Options, folder: Path, factor: int) -> list[str]:
    lines = ["template <int N> struct box { static int get(int n) { return n * N; } };"]
    lines += [f"int f{i}(int n) {{ return box<{i}>::get(n); }}" for i in range(INSTANCES * factor)]
    (folder / "a.cpp").write_text("\n".join(lines))
    return [options.clangxx, "-O1", "-c", "a.cpp"]


def _build(options: Options, folder: Path, factor: int) -> list[str]:
    for number in range(UNITS * factor):
        (folder / f"{number}.c").write_text((WORKLOADS / "tiny.c").read_text())
    return ["sh", "-c", f"for source in *.c; do {options.clang} -O1 -c $source; done"]


def _costs(options: Options, prepare: Callable[[Options, Path, int], list[str]], factor: int) -> list[Cost]:
    with tempfile.TemporaryDirectory() as name:
        plain = prepare(options, Path(name), factor)
        steps = (plain, [options.program, "record", "--traces", "--", *plain], [options.program, "report"])
        costs = [measure.run(Command(words), Path(name)) for words in steps]
        measure.require_whole(options, Path(name) / "ccprof-out", compiles=len(list(Path(name).glob("*.o"))))
        return costs


def growth(options: Options) -> None:
    """Time and memory for ten times the scopes, and for ten times the units."""
    rows = [["", "CPU time", "peak memory", "at most 11"]]
    for subject, prepare in (("scopes", _compile), ("units", _build)):
        rounds = [[_costs(options, prepare, factor) for factor in (1, 10)] for _ in range(options.rounds)]
        for step, verb in enumerate(("plain", "record", "report")):
            times = [large[step].cpu_seconds / small[step].cpu_seconds for small, large in rounds]
            peaks = [large[step].peak_bytes / small[step].peak_bytes for small, large in rounds]
            met = max(statistics.median(times), statistics.median(peaks)) <= 11
            verdict = "" if verb == "plain" else measure.verdict(met)
            rows.append([f"{subject}: {verb}", measure.spread(times), measure.spread(peaks), verdict])
    measure.print_table(f"Ten times the work, to once ({options.clang}, median and range)", rows)
