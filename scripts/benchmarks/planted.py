"""What the tests say of the checked-in recordings' times, held against times of this machine's."""

import collections
import os
import shutil
import subprocess
import sys
import tempfile
import xml.etree.ElementTree as xml
from pathlib import Path

from . import measure
from .measure import SOURCE_ROOT, Command, Options

# These are about a browser, or about the very files that are checked in.
NOT_OF_TIMES = ["test_page.py", "test_recordings.py"]
LARGEST_CRATES = {"regex", "regex_syntax", "serde", "serde_json"}


def _failures_by_file(options: Options, folder: Path) -> dict[str, dict[str, bool]]:
    variables = {"TEST_RECORDINGS": str(folder / "recordings"), "TEST_PREFIX": str(options.prefix)}
    measure.run(Command([str(SOURCE_ROOT / "scripts/record-samples"), "--prefix", str(options.prefix)], variables), folder)
    command = [sys.executable, "-m", "pytest", "-p", "no:cacheprovider", "-m", "recorded", f"--junitxml={folder}/results.xml"]
    command += [f"--ignore={name}" for name in NOT_OF_TIMES]
    result = subprocess.run(command, cwd=SOURCE_ROOT / "tests/e2e", env={**os.environ, **variables}, capture_output=True, text=True, check=False)
    if result.returncode > 1:
        raise SystemExit(result.stdout + result.stderr)
    files: dict[str, dict[str, bool]] = collections.defaultdict(dict)
    for case in xml.parse(folder / "results.xml").iter("testcase"):
        files[case.attrib["classname"]][case.attrib["name"]] = any(part.tag in ("failure", "error") for part in case)
    return files


def planted(options: Options) -> None:
    """The tests of findings and verdicts, on new recordings of each recipe in tests/recordings."""
    with tempfile.TemporaryDirectory() as name:
        files = _failures_by_file(options, Path(name))
    rows = [["tests", "hold", "all"]]
    for file, failures in files.items():
        missed = [test for test, has_failed in failures.items() if has_failed]
        rows.append([file, f"{len(failures) - len(missed)} of {len(failures)}", measure.verdict(not missed)])
        rows += [[f"  {test}", "", ""] for test in missed]
    measure.print_table("Planted causes, recorded just now", rows)


def ranks(options: Options) -> None:
    """Whether the known costs of a release build on regex and serde_json lead its report."""
    with tempfile.TemporaryDirectory() as name:
        project = Path(shutil.copytree(SOURCE_ROOT / "examples/logscan", Path(name) / "logscan"))
        measure.run(Command([options.program, "record", "--", "cargo", "build", "--release"]), project)
        measure.require_whole(options, project / "ccprof-out", crates=len(LARGEST_CRATES))
        report = measure.ask(options, "report", project / "ccprof-out")
    rows = [["", "rank", "at most", ""]]
    known = [*(("units", crate, len(LARGEST_CRATES)) for crate in sorted(LARGEST_CRATES)), ("items", "::CASE_FOLDING_SIMPLE", 20), ("passes", "InstCombinePass", 6)]
    for section, ending, most in known:
        rank = next(number for number, row in enumerate(report[section], 1) if row["name"].endswith(ending))
        rows.append([f"{section}: {ending}", str(rank), str(most), measure.verdict(rank <= most)])
    measure.print_table("examples/logscan", rows)
