"""What the `includes` section says that a line would save, beside what removing it does."""

import functools
import json
import shlex
import shutil
import statistics
import tempfile
from pathlib import Path
from typing import Any

from . import builds, measure
from .measure import Command, Options

ROWS = 10
MOST_TRIED = 60


def _includes(options: Options, folder: Path, *command: str) -> Any:
    measure.run(Command([options.program, "record", "--", *command]), folder)
    return measure.ask(options, "report", folder / "ccprof-out")


@functools.cache
def _whole_count(command: tuple[str, ...], folder: Path) -> int:
    """Most lines save less than CPU time varies, so instructions are counted."""
    return measure.count_instructions(Command(command), folder)


def _try_line(options: Options, folder: Path, row: Any, sources: list[str], compile_it: list[str]) -> list[str] | None:
    """Both shares are of one unit that has the line: the source that holds it, or else the first."""
    path = folder / row["file"]
    source = str(path) if str(path) in sources else sources[0]
    command = [*compile_it, "-fsyntax-only", source]
    whole = path.read_bytes()
    lines = whole.split(b"\n")
    lines[row["line"] - 1] = b""
    try:
        path.write_bytes(b"\n".join(lines))
        measure.run(Command(command), folder)
        without = measure.count_instructions(Command(command), folder)
    except SystemExit:
        return None
    finally:
        path.write_bytes(whole)
    stated = []
    for _ in range(3):
        report = _includes(options, folder, *compile_it, "-c", source, "-o", "trial.o")
        same = [r for r in report["includes"] if (r["file"], r["line"]) == (row["file"], row["line"])]
        stated.append(sum(r["saving_ns"] for r in same) / report["build"]["frontend_ns"])
    said, measured = statistics.median(stated), 1 - without / _whole_count(tuple(command), folder)
    place = f"{path.name}:{row['line']} {Path(row['name']).name}"
    return [place, f"{said:.1%}", f"{measured:.1%}", measure.verdict(abs(said - measured) <= measured / 3)]


def includes(options: Options) -> None:
    """Stated and measured savings of googletest's best `#include` lines."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        shutil.copytree(builds.GOOGLETEST, folder / "source")
        builds.configure_googletest(options, folder, sources=folder / "source")
        best = _includes(options, folder, "ninja")["includes"]
        commands = json.loads((folder / "compile_commands.json").read_text())
        sources = sorted((entry["file"] for entry in commands), key=lambda path: "unittest" not in path)
        flags = {word for entry in commands for word in shlex.split(entry["command"]) if word.startswith("-I")}
        rows = [["line", "stated", "measured", "within a third"]]
        broken = 0
        for row in [row for row in best if not row["units_using"]][:MOST_TRIED]:
            if len(rows) <= ROWS:
                result = _try_line(options, folder, row, sources, [options.clangxx, "-w", *sorted(flags)])
                rows += [result] if result else []
                broken += not result
    measure.print_table(f"Savings in a unit's front end; {broken} more lines could not go", rows)
