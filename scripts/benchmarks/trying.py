"""Whether `ccprof try` is as exact and as cheap as it should be, on real projects."""

import contextlib
import math
import os
import random
import shlex
import shutil
import statistics
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Callable, ContextManager, Iterator, Sequence

from . import measure
from .builds import GOOGLETEST
from .gate import competing_load
from .measure import Command, Options

NULL_CHANGES = 100
SIGN_TRIALS = 10
SIZES = [1, 5, 20, 60]
PLANTED_UNITS = 3
# A hundred changes that each reached more of the build would take hours.
WIDEST_NULL_CHANGE = 0.15
COMMENT = "\n/* Nothing. */\n"
# Nothing calls it, so the program stays the same; but every pass works on it.
FUNCTION = """__attribute__((used)) static int planted@(int *a, int n) {
    int sum = @;
    for (int i = 0; i < n; i++) { if (a[i] > sum) sum += a[i & @] / (n | 1); else a[i] = sum * (@ + 3); }
    return sum;
}
"""

Load = Callable[[], ContextManager[None]]


@dataclass
class Project:
    """A copy under git, with a recording of its clean build."""

    options: Options
    folder: Path
    build: list[str]
    seconds: float
    sources: list[str]  # The cheapest first.
    shares: dict[str, float]  # Of the build, that an edit to each file reaches.

    @contextlib.contextmanager
    def appended(self, files: Sequence[str], text: str) -> Iterator[None]:
        """The files get their times back too, so that no other unit is rebuilt."""
        before = [(path, path.read_bytes(), path.stat()) for path in map(self.folder.joinpath, files)]
        try:
            for path, old, _ in before:
                path.write_bytes(old + text.encode())
            yield
        finally:
            for path, old, status in before:
                path.write_bytes(old)
                os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))

    def tried(self, files: Sequence[str], text: str, load: Load = contextlib.nullcontext) -> Any:
        with self.appended(files, text), load(), contextlib.chdir(self.folder):
            outcome = measure.ask(self.options, "try")
        if outcome["program"] != "identical":
            raise SystemExit(f"{self.folder.name}: an edit to {files[0]} is {outcome['program']}: {outcome['differences'][:1]}")
        return outcome

    @property
    def middling_sources(self) -> list[str]:
        return self.sources[len(self.sources) // 2 :][:PLANTED_UNITS]

    def rebuild_seconds(self, text: str) -> float:
        with self.appended(self.middling_sources, text):
            return measure.run(Command(self.build), self.folder).cpu_seconds

    def rebuild_instructions(self, text: str) -> int:
        with self.appended(self.middling_sources, text):
            return measure.count_instructions(Command(self.build), self.folder)


def _functions(count: int) -> str:
    return "\n" + "".join(FUNCTION.replace("@", str(number)) for number in range(count))


@contextlib.contextmanager
def _project(options: Options, words: str) -> Iterator[Project]:
    source, *settings = shlex.split(words)
    with tempfile.TemporaryDirectory() as top:
        folder = Path(top).resolve() / Path(source).resolve().name
        shutil.copytree(source, folder, symlinks=True, ignore=shutil.ignore_patterns(".git"))
        commit = "git init -q && git add -A && git -c user.name=bench -c user.email=bench@example.com commit -qm base"
        measure.run(Command(["sh", "-c", commit]), folder)
        jobs = f"-j{len(os.sched_getaffinity(0))}"
        build = ["make", jobs, *settings]
        if (folder / "CMakeLists.txt").exists():
            build = ["ninja", jobs, "-Cbench-build"]
            measure.run(Command(["cmake", "-GNinja", "-Bbench-build", "-DCMAKE_BUILD_TYPE=Release", *settings]), folder)
        seconds = measure.run(Command([options.program, "record", "--", *build]), folder).cpu_seconds
        report = measure.ask(options, "report", folder / "ccprof-out")
        whole_ns = sum(unit["cpu_ns"] for unit in report["units"])
        files = [row for row in report["rebuild_costs"] if not row["name"].startswith(("/", "bench-build/"))]
        shares: dict[str, float] = {row["name"]: row["total_ns"] / whole_ns for row in files}
        sources = sorted({unit["name"] for unit in report["units"]} & set(shares), key=lambda name: shares[name])
        yield Project(options, folder, build, seconds, sources, shares)


def _projects(options: Options) -> Sequence[str]:
    return options.projects or [f"{GOOGLETEST} -DCMAKE_CXX_COMPILER={options.clangxx} -Dgtest_build_samples=ON"]


def _functions_for_a_percent(project: Project, whole_seconds: float) -> float:
    """In each of the middling sources."""
    count = 100
    return whole_seconds / 100 * count / (project.rebuild_seconds(_functions(count)) - project.rebuild_seconds(COMMENT))


def _figure(outcome: Any) -> str:
    return f"{outcome['change_percent']:+.2f} ±{outcome['margin_percent']:.2f}"


def _cost(project: Project, files: Sequence[str], load: Load, most: float) -> list[str]:
    outcome = project.tried(files, COMMENT, load)
    units = f"{outcome['method']['units']} units, {outcome['method']['timed_units']} timed"
    return [project.folder.name, units, _figure(outcome), *measure.against(outcome["method"]["cpu_ns"] / 1e9 / project.seconds, most)]


def _trial(options: Options, load: Load) -> None:
    generator = random.Random(0)
    nulls: list[Any] = []
    signs = [["project", "mean, %", "right sign", "called costlier", "nine in ten"]]
    costs = [["project", "reach", "change, %", "builds", "target"]]
    for words in _projects(options):
        with _project(options, words) as project:
            narrow = sorted(name for name, share in project.shares.items() if share <= WIDEST_NULL_CHANGE) or project.sources
            for _ in range(math.ceil(NULL_CHANGES / len(_projects(options)))):
                nulls.append(project.tried([generator.choice(narrow)], COMMENT, load))
            costs.append(_cost(project, project.sources[4::10] or project.sources[:1], load, 1 / 3))
            costs.append(_cost(project, project.sources, load, 1))
            text = _functions(max(round(_functions_for_a_percent(project, project.seconds)), 1))
            outcomes = [project.tried(project.middling_sources, text, load) for _ in range(SIGN_TRIALS)]
            right = sum(outcome["change_percent"] > 0 for outcome in outcomes)
            called = sum(outcome["verdict"] == "regressed" for outcome in outcomes)
            mean = statistics.mean(outcome["change_percent"] for outcome in outcomes)
            print(f"{project.folder.name} is done: its build takes {project.seconds:.1f} s", flush=True)
            signs.append([project.folder.name, f"{mean:+.2f}", str(right), str(called), measure.verdict(right >= 0.9 * SIGN_TRIALS)])
    held = sum(abs(outcome["delta_ns"]) <= outcome["margin_ns"] for outcome in nulls)
    largest = max(abs(outcome["change_percent"]) for outcome in nulls)
    # If profile/compare/noise.h is right, a margin is 1.96 deviations, and this is 1.
    noise = 1.96 * math.sqrt(statistics.mean((outcome["delta_ns"] / max(outcome["margin_ns"], 1)) ** 2 for outcome in nulls))
    measure.print_table(
        f"{len(nulls)} comments, each in one file",
        [
            ["figure", "value", "target"],
            ["the margin holds zero", str(held), f"{measure.verdict(held >= 0.93 * len(nulls))}: 93%"],
            ["the largest change, %", *measure.against(largest, 1)],
            ["called cheaper or costlier", str(sum(outcome["verdict"] != "unchanged" for outcome in nulls)), ""],
            ["noise, to that of the model", f"{noise:.2f}", ""],
        ],
    )
    measure.print_table(f"About 1% of the build, planted in {PLANTED_UNITS} sources, {SIGN_TRIALS} times", signs)
    measure.print_table("The CPU time of `try` to that of a clean build, for a comment in a tenth of the sources and in all", costs)


def trial(options: Options) -> None:
    """`ccprof try` on changes that cost nothing and on one of 1%, and what it costs."""
    _trial(options, contextlib.nullcontext)


def loaded_trial(options: Options) -> None:
    """The same beside other load."""
    generator = random.Random(0)
    _trial(options, lambda: competing_load(generator))


def _clean_seconds(project: Project) -> float:
    measure.run(Command([*project.build, "clean"]), project.folder)
    return measure.run(Command(project.build), project.folder).cpu_seconds


def sizes(options: Options) -> None:
    """`ccprof try` on changes of 1 to 60%, beside plain builds and instruction counts. It takes hundreds of builds' time."""
    rounds = max(options.rounds, 2)
    rows = [["project", "try, %", "plain builds, %", "instructions, %"]]
    for words in _projects(options):
        with _project(options, words) as project:
            whole = statistics.mean(_clean_seconds(project) for _ in range(rounds))
            count = _functions_for_a_percent(project, whole)
            instructions = project.rebuild_instructions(COMMENT)
            for size in SIZES:
                text = _functions(max(round(size * count), 1))
                outcome = project.tried(project.middling_sources, text)
                # The other units cost the same on both sides, and would only add noise.
                pairs = [(project.rebuild_seconds(COMMENT), project.rebuild_seconds(text)) for _ in range(rounds)]
                plain = [100 * (new - base) / whole for base, new in pairs]
                error = 2 * statistics.stdev(plain) / math.sqrt(rounds)
                share = statistics.mean(base for base, _ in pairs) / whole
                counted = 100 * share * (project.rebuild_instructions(text) / instructions - 1)
                rows.append([project.folder.name, _figure(outcome), f"{statistics.mean(plain):+.2f} ±{error:.2f}", f"{counted:+.2f}"])
    measure.print_table(f"Functions that are planted in {PLANTED_UNITS} sources; instructions are priced at those sources' own rate", rows)
