"""Edits to cargo workspaces: what reports and `ccprof tune --goal edit` say of them, beside plain builds."""

import random
import re
import shlex
import shutil
import statistics
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, Sequence

from . import measure
from .measure import Command, Options

NO_DEBUG = "profile.dev.debug = 0"
UNNAMED = "in no phase"
SIGNATURE = re.compile(r"^ *(?:pub(?:\(\w+\))? )?fn \w+[^;{]*\{$", re.MULTILINE)


def _edit(folders: Sequence[Path], file: str, chance: random.Random) -> None:
    """Adds a line to a function, and not to the one that `tune` chose."""
    text = (folders[0] / file).read_text()
    end = chance.choice(list(SIGNATURE.finditer(text.partition("#[cfg(test)]\nmod ")[0]))).end()
    for folder in folders:
        (folder / file).write_text(f"{text[:end]}\nlet _ = {len(text)}_u64.leading_zeros();{text[end:]}")


def _times(build: Command, folders: Sequence[Path]) -> list[float]:
    """They are built at once, so that they meet the same machine."""
    with ThreadPoolExecutor(len(folders)) as pool:
        return list(pool.map(lambda folder: measure.run(build, folder).cpu_seconds, folders))


def _left(fix: Any) -> float:
    return float(fix["price"]["edit_ns"]["after"] / fix["price"]["edit_ns"]["before"])


def _compared(stated: float, real: float) -> list[str]:
    return [f"{stated:.0%}", f"{real:.0%}", measure.verdict(abs(stated - real) <= real / 3)]


def _row(options: Options, project: str, top: Path) -> list[str]:
    source, *settings = shlex.split(project)
    build = Command(["cargo", "build", "--offline", *settings])
    record = Command([options.program, "record", "-o", str(top / "recording"), "--", *build.arguments])
    plain, tuned = (Path(shutil.copytree(source, top / name, symlinks=True, ignore=shutil.ignore_patterns("target"))) for name in ("plain", "tuned"))
    measure.run(record, plain)
    outcome = measure.ask(options, "tune", top / "recording", "-o", top / "fixes", "--goal=edit")
    trades = [fix for fix in outcome["fixes"] if "command" in fix][:1]
    for command in [*outcome["commands"], *(fix["command"] for fix in trades)]:
        measure.run(Command(["sh", "-c", command]), tuned)
    measure.run(build, tuned)
    chance = random.Random(0)
    pairs, reports = [], []
    for edit in outcome["edits"]:
        _edit([plain, tuned], edit["file"], chance)
        with ThreadPoolExecutor(2) as pool:
            list(pool.map(measure.run, (record, build), (plain, tuned)))
        reports.append(measure.ask(options, "report", top / "recording"))
        _edit([plain, tuned], edit["file"], chance)
        pairs.append(_times(build, [plain, tuned]))
    parts = [{row["name"]: row["total_ns"] for row in report["rebuild"]} for report in reports]
    named = min(1 - part.get(UNNAMED, 0) / sum(part.values()) for part in parts)
    real = 1 - sum(after for _, after in pairs) / sum(before for before, _ in pairs)
    median = 1 - statistics.median(after for _, after in pairs) / statistics.median(before for before, _ in pairs)
    stated = 1 - (1 - outcome["edit_saving_percent"] / 100) * (_left(trades[0]) if trades else 1)
    debug_ns = sum(finding["saving_ns"] for report in reports for finding in report["findings"] if finding["rule"] == "debug-info")
    is_debug_alone = not outcome["commands"] and [fix["name"] for fix in trades] == [NO_DEBUG]
    return [
        Path(source).name,
        f"{named:.0%}",
        measure.verdict(named >= 0.9),
        *_compared(stated, real),
        *(_compared(debug_ns / sum(sum(part.values()) for part in parts), real)[::2] if is_debug_alone else ["", ""]),
        f"{statistics.median(before for before, _ in pairs):.2f} s",
        f"{median:.0%}",
        measure.verdict(median >= 0.3),
        f"{outcome['used_ns'] / outcome['cpu_ns']:.1f}",
        ", ".join(fix["name"] for fix in outcome["fixes"] if fix["status"] == "verified" and (not fix["is_trade"] or fix in trades)),
    ]


def edits(options: Options) -> None:
    """Edits to each cargo --project: their named share, and stated and real savings with the best trade."""
    rows = [["project", "named", "90%", "stated", "real", "within a third", "debug-info", "within a third", "median edit", "saved", "30%", "builds used", "fixes"]]
    for project in options.projects or [str(measure.SOURCE_ROOT / "examples/logscan")]:
        with tempfile.TemporaryDirectory() as folder:
            rows.append(_row(options, project, Path(folder)))
    measure.print_table("Edits that add a line to a function", rows)
