"""What ccprof says of edits and of cores, beside what ninja does."""

import random
import re
import shutil
import statistics
import subprocess
import tempfile
from pathlib import Path

from . import builds, measure
from .measure import Command, Options

FILES = 20


def _compiles_after_touch(folder: Path, path: Path) -> set[str]:
    times = path.stat()
    path.touch()
    commands = subprocess.run(["ninja", "-n", "-v"], cwd=folder, capture_output=True, text=True, check=True).stdout
    subprocess.run(["touch", "-d", f"@{times.st_mtime_ns // 10**9}", path], check=True)
    return set(re.findall(r" -c (\S+)", commands))


def rebuilds(options: Options) -> None:
    """The compiles that a touch reruns, and the wall time on two cores, for googletest recorded at -j1."""
    with tempfile.TemporaryDirectory() as name:
        sources, folder = Path(shutil.copytree(builds.GOOGLETEST, Path(name) / "sources")), Path(name) / "build"
        folder.mkdir()
        builds.configure_googletest(options, folder, sources=sources)
        measure.run(Command([options.program, "record", "--", "ninja", "-j1"]), folder)
        recording = folder / "ccprof-out"
        report = measure.ask(options, "report", "--section", "rebuild_costs", recording)
        exact = 0
        for cost in random.Random(0).sample(sorted(report["rebuild_costs"], key=lambda row: str(row["name"])), FILES):
            stated = {row["name"] for row in measure.ask(options, "why", cost["name"], recording)["reruns"]}
            exact += {unit for unit in stated if unit.endswith(".cc")} == _compiles_after_touch(folder, folder / cost["name"])
        ratios = []
        for _ in range(options.rounds):
            measure.run(Command(["ninja", "clean"]), folder)
            ratios.append(report["build"]["wall_ns_by_cores"]["2"] / 1e9 / measure.run(Command(["ninja", "-j2"]), folder).wall_seconds)
    measure.print_table(
        "googletest",
        [
            ["", "measured", "target", ""],
            ["files whose compiles are exactly ninja's", str(exact), str(FILES), measure.verdict(exact == FILES)],
            ["predicted wall time at -j2, to real", measure.spread(ratios), "0.85 to 1.15", measure.verdict(abs(statistics.median(ratios) - 1) <= 0.15)],
        ],
    )
