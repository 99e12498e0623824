"""Runs commands, and counts what they cost."""

import json
import os
import re
import statistics
import subprocess
import tempfile
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Sequence

SOURCE_ROOT = Path(__file__).resolve().parents[2]


@dataclass(frozen=True)
class Options:
    """What the command line chose."""

    prefix: Path
    clang: str
    gcc: str
    rounds: int
    workloads: Sequence[str]
    levels: Sequence[str]
    analyzer: str | None = None
    released: Path | None = None
    projects: Sequence[str] = ()

    @property
    def program(self) -> str:
        return str(self.prefix / "bin/ccprof")

    @property
    def library(self) -> str:
        return str(self.prefix / "lib/libccprof.so")

    @property
    def clangxx(self) -> str:
        return re.sub(r"clang(?!.*clang)", "clang++", self.clang)


@dataclass(frozen=True)
class Command:
    arguments: Sequence[str]
    variables: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Cost:
    wall_seconds: float
    cpu_seconds: float
    peak_bytes: int


def run(command: Command, folder: Path) -> Cost:
    """Runs the command, which must succeed. The cost includes its children's."""
    with tempfile.TemporaryFile() as output:
        start = time.perf_counter()
        process = subprocess.Popen(
            command.arguments,
            cwd=folder,
            env={**os.environ, **command.variables},
            stdout=output,
            stderr=output,
        )
        _, status, usage = os.wait4(process.pid, 0)
        wall = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode != 0:
            output.seek(0)
            raise SystemExit(f"{' '.join(command.arguments)} failed:\n{output.read().decode()}")
    return Cost(wall, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024)


def rustc_itself() -> str:
    """The compiler, and not rustup's proxy for it."""
    return subprocess.check_output(["rustc", "--print", "sysroot"], text=True).strip() + "/bin/rustc"


def count_instructions(command: Command, folder: Path) -> int:
    """Counts the instructions of the command's processes, with cachegrind."""
    with tempfile.TemporaryDirectory() as counts:
        valgrind = ["valgrind", "--tool=cachegrind", "--cache-sim=no", "--trace-children=yes"]
        arguments = [*valgrind, f"--cachegrind-out-file={counts}/%p", *command.arguments]
        run(Command(arguments, command.variables), folder)
        summaries = (path.read_text().rsplit("summary:", 1)[1] for path in Path(counts).iterdir())
        return sum(int(summary.split()[0]) for summary in summaries)


def ask(options: Options, *arguments: object, statuses: Sequence[int] = (0,)) -> Any:
    """What a command of ccprof answers in JSON."""
    command = [options.program, *map(str, arguments), "--format", "json"]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode not in statuses:
        raise SystemExit(result.stderr)
    return json.loads(result.stdout)


def require_whole(options: Options, folder: Path, **least: int) -> None:
    """Recording nothing is cheap, so a cost counts only if the report has no warning, and
    each named figure of its build is at least this large."""
    report = ask(options, "report", "--section", "tools", folder)
    build = report["build"]
    gaps = [f"{key} is {build[key]}, under {value}" for key, value in least.items() if build[key] < value]
    if gaps := gaps + report["warnings"]:
        raise SystemExit(f"{folder} is not whole, so its cost means nothing: {gaps[0]}")


def spread(ratios: Sequence[float]) -> str:
    """The median of paired ratios, and their range."""
    return f"{statistics.median(ratios):.3f} ({min(ratios):.2f}-{max(ratios):.2f})"


def verdict(met: bool) -> str:
    return "met" if met else "MISSED"


def against(ratio: float, most: float) -> list[str]:
    """Two cells: the ratio, and how it stands to its target."""
    return [f"{ratio:.2f}", f"{verdict(ratio <= most)}: at most {most:.2f}"]


def print_table(title: str, rows: Sequence[Sequence[str]]) -> None:
    """The first row holds the headings."""
    widths = [max(map(len, column)) for column in zip(*rows)]
    print(f"\n{title}")
    for first, *rest in rows:
        cells = [cell.rjust(width) for cell, width in zip(rest, widths[1:])]
        print("  " + "  ".join([first.ljust(widths[0]), *cells]), flush=True)
