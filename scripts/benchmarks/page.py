"""The size of a small build's page; and the size and the speed of a large one's, in Chromium."""

import json
import os
import statistics
import subprocess
import tempfile
from pathlib import Path

from . import builds, measure, reports
from .measure import Command, Options

UNITS = 3000
# Each time runs until the frame that shows the view has been drawn.
STOPWATCH = """<script>(async () => {
  const drawn = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  while (document.querySelector("[aria-busy]")) await drawn();
  await drawn();
  const times = { "first paint": performance.now() };
  const visit = async (label, address) => {
    const start = performance.now();
    await new Promise((done) => { addEventListener("hashchange", done, { once: true }); location.hash = address; });
    await drawn();
    times[label] = Math.max(times[label] ?? 0, performance.now() - start);
  };
  for (const view of ["timeline", "flame", "map", "overview"]) await visit(view, view);
  await visit("timeline", addressOnTimeline(NAMES.ofRows.get(rowsOf("units")[0])));
  await visit("search", "search?for=m");
  for (const { key } of DATA.sections) {
    await visit("a table", `tables?section=${key}&sort=name`);
    const link = document.querySelector("td a");
    if (link) await visit("a name", link.hash);
  }
  console.log(`TIMES ${JSON.stringify(times)} END`);
})()</script>"""


def _milliseconds(page: Path) -> dict[str, float]:
    flags = "headless disable-gpu no-first-run disable-background-networking disable-component-update"
    flags += " enable-logging=stderr window-size=1280,1000" + " no-sandbox" * (os.geteuid() == 0)
    command = ["chromium", *(f"--{flag}" for flag in flags.split()), f"--user-data-dir={page.parent}/browser"]
    # The browser's own start is not the page's.
    start = page.with_name("start.html")
    start.write_text(f'<meta http-equiv="refresh" content="5; url={page.name}">')
    with subprocess.Popen(["timeout", "120", *command, start.as_uri()], stderr=subprocess.PIPE, text=True) as browser:
        line = next((line for line in browser.stderr or [] if "TIMES " in line), None)
        browser.terminate()
    if not line:
        raise SystemExit("the page did not show all its views")
    times: dict[str, float] = json.loads(line.split("TIMES ")[1].split(" END")[0])
    return times


def _megabytes_of_googletest(options: Options) -> float:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        builds.configure_googletest(options, folder)
        measure.run(Command([options.program, "record", "--", "ninja"]), folder)
        measure.require_whole(options, folder / "ccprof-out", compiles=len(list(folder.rglob("*.cc.o"))))
        measure.run(Command([options.program, "report", "-o", "page.html"]), folder)
        return (folder / "page.html").stat().st_size / 1e6


def page(options: Options) -> None:
    """Size of the pages of googletest and of 3,000 units, and the time to show each view."""
    small = _megabytes_of_googletest(options)
    measure.print_table("The page of googletest", [["", "is", "at most", ""], ["size", f"{small:.2f} MB", "1 MB", measure.verdict(small <= 1)]])
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name:
        folder = Path(name)
        reports.record_one(options, folder)
        reports.replicate(folder / "ccprof-out", folder / "many", range(UNITS))
        measure.require_whole(options, folder / "many", compiles=UNITS)
        measure.run(Command([options.program, "report", "many", "-o", "page.html"]), folder)
        markup = (folder / "page.html").read_bytes()
        (folder / "page.html").write_bytes(markup + STOPWATCH.encode())
        rounds = [_milliseconds(folder / "page.html") for _ in range(options.rounds)]
    megabytes = len(markup) / 1e6
    rows = [["", "is", "at most", ""], ["size", f"{megabytes:.1f} MB", "10 MB", measure.verdict(megabytes <= 10)]]
    for view in rounds[0]:
        time, most = statistics.median(times[view] for times in rounds), 1000 if view == "first paint" else 200
        rows.append([view, f"{time:.0f} ms", f"{most} ms", measure.verdict(time <= most)])
    measure.print_table(f"The page of {UNITS:,} replicas of one unit", rows)
