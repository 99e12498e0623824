"""How fast a counted program runs."""

import statistics
import tempfile
from pathlib import Path

from . import measure
from .measure import Command, Options

PROGRAMS = measure.SOURCE_ROOT / "examples/programs"


def counting(options: Options) -> None:
    """CPU time of programs built with --count, --coverage and -fprofile-instr-generate."""
    rows = [["", "plain", "--count", "--coverage", "-fprofile-instr-generate", "no slower than --coverage"]]
    for source in sorted(PROGRAMS.iterdir()):
        build = [options.clangxx if source.suffix == ".cpp" else options.clang, "-O2", str(source)]
        builds = [build, [options.program, "record", "--count", "--", *build], [*build, "--coverage"], [*build, "-fprofile-instr-generate"]]
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            for index, command in enumerate(builds):
                measure.run(Command([*command, "-o", f"program{index}"]), folder)
            rounds = [
                [measure.run(Command([str(folder / f"program{index}")]), folder).cpu_seconds for index in range(len(builds))]
                for _ in range(3 * options.rounds)
            ]
            if not any(folder.glob("*.cccount")):
                raise SystemExit(f"{source.name} was not counted, so its cost means nothing")
        ratios = [measure.spread([times[index] / times[0] for times in rounds]) for index in range(1, len(builds))]
        met = statistics.median(times[1] / times[2] for times in rounds) <= 1
        rows.append([source.name, f"{statistics.median(times[0] for times in rounds):.2f} s", *ratios, measure.verdict(met)])
    measure.print_table("CPU time at -O2, to the plain program's: median and range", rows)
