"""GCC under ccprof, beside its own -ftime-report."""

import collections
import os
import re
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from . import builds, measure
from .compiles import CACHEGRIND_GRANULARITY_US, WORKLOADS
from .measure import Command, Options

# Each of GCC's timers, and the phases or passes of ours that it covers.
PHASES = {
    "phase parsing": ["Parse"],
    "phase lang. deferred": ["PerformPendingInstantiations"],
    "phase opt and generate": ["Backend less DebugFinish"],
    "phase last asm": ["DebugFinish"],
}
PASSES = {
    "backwards jump threading": ["ethread", "thread", "threadfull"],
    "combiner": ["combine"],
    "CPROP": ["cprop"],
    "CSE": ["cse1", "cse_local"],
    "dominator optimization": ["dom"],
    "expand": ["expand"],
    "final": ["final"],
    "forward prop": ["fwprop1", "fwprop2"],
    "garbage collection": ["garbage collection"],
    "integrated RA": ["ira"],
    "integration": ["integration"],
    "reload CSE regs": ["postreload"],
    "scheduling 2": ["sched2"],
    "tree CCP": ["ccp"],
    "tree CFG cleanup": ["tree CFG cleanup"],
    "tree DSE": ["dse"],
    "tree Early VRP": ["evrp"],
    "tree forward propagate": ["forwprop"],
    "tree FRE": ["fre"],
    "tree gimplify": ["gimplify"],
    "tree PRE": ["pre"],
    "tree PTA": ["tree PTA"],
    "tree VRP": ["vrp"],
    "variable tracking": ["vartrack"],
}


def _arguments(options: Options, workload: str, level: str) -> list[str]:
    return [options.gcc, "-std=c++20", f"-{level}", "-I/usr/include/eigen3", "-c", str(WORKLOADS / workload)]


def _count(options: Options, workload: str, level: str, mode: str) -> int:
    arguments = _arguments(options, workload, level) + ["-ftime-report"] * (mode == "time-report")
    variables = {"LD_PRELOAD": options.library, "CCPROF_TRACE": "0", "CCPROF_GRANULARITY": str(CACHEGRIND_GRANULARITY_US)}
    with tempfile.TemporaryDirectory() as folder:
        count = measure.count_instructions(Command(arguments, variables if mode == "ccprof" else {}), Path(folder))
        if mode == "ccprof":
            measure.require_whole(options, Path(folder) / "ccprof-out", frontend_ns=1, backend_ns=1)
        return count


def _named_share(options: Options, workload: str, level: str) -> float:
    with tempfile.TemporaryDirectory() as folder:
        measure.run(Command([options.program, "record", "--", *_arguments(options, workload, level)]), Path(folder))
        build = measure.ask(options, "report", "--section", "units", Path(folder) / "ccprof-out")["build"]
        return float(1 - build["unnamed_ns"] / build["unit_ns"])


def instructions(options: Options) -> None:
    """Instructions added to a compile by GCC, and how much of its time has a name."""
    cases = [(name, level) for name in options.workloads if name.endswith(".cpp") for level in options.levels]
    rows = [["workload", "plain", "-ftime-report", "ccprof", "at most 2%", "named", "at least 90%"]]
    named = {case: _named_share(options, *case) for case in cases}
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        pending = {case: [pool.submit(_count, options, *case, mode) for mode in ("plain", "time-report", "ccprof")] for case in cases}
        for case, counts in pending.items():
            plain, peer, ours = (count.result() for count in counts)
            costs = [f"{plain / 1e9:.2f} G", f"{peer / plain - 1:+.1%}", f"{ours / plain - 1:+.1%}", measure.verdict(ours <= 1.02 * plain)]
            rows.append([" -".join(case), *costs, f"{named[case]:.0%}", measure.verdict(named[case] >= 0.9)])
    measure.print_table(f"Instructions ({options.gcc}, by cachegrind)", rows)


def _timers(printed: str) -> collections.Counter[str]:
    """Wall nanoseconds of each timer, with those that it pushed. Wall time is the last before memory."""
    timers: collections.Counter[str] = collections.Counter()
    outer = ""
    for name, figures in re.findall(r"(?m)^ (\S.*?) *:(.*)", printed):
        outer = outer if name.startswith("`-") else name
        timers[outer] += round(float(re.findall(r"\d+\.\d+", figures)[-1]) * 1e9)
    return timers


def times(options: Options) -> None:
    """GCC's phases and its ten largest passes, beside -ftime-report's in the same compiles."""
    top = Path(builds.GOOGLETEST) / "googletest"
    command = [options.gcc, "-O2", "-g", "-ftime-report", "-ftime-report-details", f"-I{top}", f"-I{top}/include", "-c", f"{top}/src/gtest-all.cc"]
    theirs: collections.Counter[str] = collections.Counter()
    ours: collections.Counter[str] = collections.Counter()
    for _ in range(options.rounds):
        with tempfile.TemporaryDirectory() as folder:
            recorded = subprocess.run([options.program, "record", "--", *command], cwd=folder, capture_output=True, text=True, check=True)
            theirs += _timers(recorded.stderr)
            report = measure.ask(options, "report", Path(folder) / "ccprof-out")
        for row in report["phases"] + report["passes"]:
            ours[row["name"]] += row["total_ns"]
        ours["Backend less DebugFinish"] += report["build"]["backend_ns"]
    ours["Backend less DebugFinish"] -= ours["DebugFinish"]
    largest = sorted(PASSES, key=lambda timer: -theirs[timer])[:10]
    rows = [["timer", "-ftime-report", "ccprof", "ratio", "within 15%"]]
    for timer, names in [*PHASES.items(), *((timer, PASSES[timer]) for timer in largest)]:
        own = sum(ours[name] for name in names)
        seconds = [f"{ns / options.rounds / 1e9:.2f} s" for ns in (theirs[timer], own)]
        rows.append([timer, *seconds, f"{own / theirs[timer]:.2f}", measure.verdict(abs(own / theirs[timer] - 1) <= 0.15)])
    measure.print_table(f"Times in gtest-all.cc -O2 -g ({options.gcc})", rows)
