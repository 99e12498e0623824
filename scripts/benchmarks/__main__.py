"""Chooses the sections, and runs them."""

import argparse
from pathlib import Path
from typing import Callable

from . import builds, compiles, counting, edits, gate, gcc, growth, hosts, margins, memory, page, paired, planted, rebuilds, reports, rust, savings, trying, tune
from .measure import Options

SECTIONS: dict[str, Callable[[Options], None]] = {
    "cpu": paired.compiles,
    "cpu-build": paired.build,
    "instructions": compiles.instructions,
    "compiles": compiles.peak_memory,
    "gcc": gcc.instructions,
    "gcc-times": gcc.times,
    "growth": growth.growth,
    "build": builds.googletest,
    "processes": builds.short_processes,
    "rebuilds": rebuilds.rebuilds,
    "memory": memory.memory,
    "savings": savings.includes,
    "tune": tune.all_fixes,
    "rewrites": tune.rewrites,
    "edits": edits.edits,
    "scale": reports.scale,
    "vast": reports.vast,
    "large": reports.large,
    "traces": reports.traces,
    "page": page.page,
    "rust": rust.beside_self_profile,
    "phases": rust.phase_times,
    "attach": rust.attaching,
    "gate": gate.gate,
    "margins": margins.margins,
    "try": trying.trial,
    "try-loaded": trying.loaded_trial,
    "try-sizes": trying.sizes,
    "planted": planted.planted,
    "ranks": planted.ranks,
    "link": hosts.link,
    "sampling": hosts.sampling,
    "counting": counting.counting,
}


def main() -> None:
    workloads = sorted(path.name for path in compiles.WORKLOADS.iterdir())
    parser = argparse.ArgumentParser(
        prog="scripts/bench",
        description="Measures ccprof beside its peers.",
        epilog="sections:\n"
        + "\n".join(f"  {name:14}{section.__doc__}" for name, section in SECTIONS.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("sections", nargs="*", metavar="SECTION", help="default: all")
    parser.add_argument("--prefix", type=Path, required=True, help="the ccprof to measure")
    parser.add_argument("--clang", default="clang-22", help="default: %(default)s")
    parser.add_argument("--gcc", default="g++", help="default: %(default)s")
    parser.add_argument("--analyzer", type=Path, metavar="PATH", help="a ClangBuildAnalyzer, for `traces`")
    parser.add_argument("--released", type=Path, metavar="PREFIX", help="an older ccprof, for `scale`")
    parser.add_argument(
        "--project",
        action="append",
        metavar="'FOLDER [SETTING...]'",
        help="clean sources for `try` and `tune`, with words for their build tool, or for `gate`, with CC, CPPFLAGS and SOURCES; a recording for `large`; default: googletest",
    )
    parser.add_argument("--rounds", type=int, default=5, help="timed pairs; default: %(default)s")
    parser.add_argument("--workload", action="append", choices=workloads, help="default: all")
    parser.add_argument("--level", action="append", choices=["O0", "O2"], help="default: both")
    arguments = parser.parse_args()
    for name in arguments.sections:
        if name not in SECTIONS:
            parser.error(f"no section is called {name!r}")
    if arguments.rounds < 1:
        parser.error("--rounds must be at least 1")

    options = Options(
        prefix=arguments.prefix,
        clang=arguments.clang,
        gcc=arguments.gcc,
        rounds=arguments.rounds,
        workloads=arguments.workload or workloads,
        levels=arguments.level or ["O0", "O2"],
        analyzer=arguments.analyzer and str(arguments.analyzer.resolve()),
        released=arguments.released and arguments.released.resolve(),
        projects=arguments.project or (),
    )
    for name in arguments.sections or SECTIONS:
        SECTIONS[name](options)


main()
