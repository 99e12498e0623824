"""A trial of `ccprof diff` as a CI gate, with a load that differs from build to build."""

import contextlib
import functools
import itertools
import random
import statistics
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Iterator, Sequence

from . import gate_trial, measure, pull_requests
from .gate_projects import CXX, GCC, RUST, Plant, Project
from .measure import Command, Options

IDENTICAL_BUILDS = 11
PLUGIN_SHARE = 0.03
SLOWDOWNS = [0.02, 0.015, 0.0125]
NOTHING = Plant("nothing", "")
# Each runs in bursts, so that the load also differs within a build.
COMPETITOR = """
import random, sys, time
memory = bytearray(int(sys.argv[1]))
while True:
    until = time.time() + random.uniform(0.1, 1.5)
    while time.time() < until:
        bytes(memory)
    time.sleep(random.uniform(0, 0.4))
"""


@contextlib.contextmanager
def competing_load(generator: random.Random) -> Iterator[None]:
    sizes = [generator.choice([64, 200 << 20]) for _ in range(generator.randint(0, 3))]
    competitors = [subprocess.Popen([sys.executable, "-c", COMPETITOR, str(size)]) for size in sizes]
    try:
        yield
    finally:
        for competitor in competitors:
            competitor.kill()
            competitor.wait()


@dataclass(frozen=True)
class Outcome:
    failed: bool
    is_conclusive: bool
    first_cause: str
    percent: float
    fails_by_wall_time: bool


class Trial:
    """Builds one project, each time in a checkout of its own."""

    def __init__(self, options: Options, project: Project, folder: Path) -> None:
        self.options, self.project, self.folder = options, project, folder
        self.generator = random.Random(project.name)
        self.variables = {"CXX": options.gcc if project is GCC else options.clangxx, "PLUGIN": str(folder / "slow.so"), "SLOW_PASS_ROUNDS": "1000"}

    def build(self, plant: Plant = NOTHING, comment: str = "") -> Path:
        checkout = Path(tempfile.mkdtemp(dir=self.folder, prefix=plant.title.replace(" ", "_").replace(",", "")))
        for name, text in self.project.files.items():
            (checkout / name).parent.mkdir(parents=True, exist_ok=True)
            text = text.replace(*plant.edits.get(name, ("", "")))
            (checkout / name).write_text((comment if "// end" in self.project.files[name] else "") + text)
        command = [self.options.program, "record", "--", *self.project.command]
        with competing_load(self.generator):
            measure.run(Command(command, {**self.variables, **plant.variables}), checkout)
        return checkout / "ccprof-out"

    def compare(self, base: Path, new: Path, limit: int) -> Outcome:
        diff = measure.ask(self.options, "diff", base, new, "--fail-over", limit, statuses=(0, 1))
        first = diff["causes"][0]["name"] if diff["causes"] else ""
        slower = diff["new"]["wall_ns"] > diff["base"]["wall_ns"] * (1 + limit / 100)
        return Outcome(not diff["passed"], diff["conclusive"], first, diff["change_percent"], slower)

    def add_plugin(self) -> None:
        """Makes the plugin's pass take its share of the build."""
        flags = subprocess.check_output([self.options.clang.replace("clang", "llvm-config"), "--cxxflags"], text=True)
        source = measure.SOURCE_ROOT / "tests/inputs/slow_pass.cpp"
        measure.run(Command([self.options.clangxx, *flags.split(), "-O2", "-shared", "-fPIC", str(source), "-o", "slow.so"]), self.folder)
        shares = []
        for _ in range(3):
            base = self.build()
            slow = self.build(self.slowed(10))
            shares.append(self.compare(base, slow, 1).percent / 100 / 10)
        self.variables["SLOW_PASS_ROUNDS"] = str(round(1000 * PLUGIN_SHARE / statistics.median(shares)))

    def slowed(self, by_factor: float) -> Plant:
        rounds = round(int(self.variables["SLOW_PASS_ROUNDS"]) * (1 + by_factor))
        return Plant("a pass that slows", "SlowPass", variables={"SLOW_PASS_ROUNDS": str(rounds)})


def _of(count: int, outcomes: Sequence[Outcome]) -> str:
    return f"{count} of {len(outcomes)}"


def _try_harmless(trial: Trial, title: str, pairs: Sequence[tuple[Path, Path]], limit: int) -> list[str]:
    outcomes = [trial.compare(base, new, limit) for base, new in pairs]
    alarms = sum(outcome.failed for outcome in outcomes)
    return [
        f"{trial.project.name}: {title}",
        f"{limit}%",
        _of(alarms, outcomes),
        _of(sum(not outcome.is_conclusive for outcome in outcomes), outcomes),
        f"{max(abs(outcome.percent) for outcome in outcomes):.2f}%",
        measure.verdict(alarms == 0),
        _of(sum(outcome.fails_by_wall_time for outcome in outcomes), outcomes),
    ]


def _try_plant(trial: Trial, plant: Plant, title: str, bases: Sequence[Path], limit: int) -> list[str]:
    builds = [trial.build(plant) for _ in range(min(trial.options.rounds, 3))]
    outcomes = [trial.compare(base, new, limit) for base in bases for new in builds]
    caught = sum(outcome.failed for outcome in outcomes)
    named = sum(plant.culprit in outcome.first_cause for outcome in outcomes)
    percents = [outcome.percent for outcome in outcomes]
    return [
        f"{trial.project.name}: {title}",
        f"{limit}%",
        f"{statistics.median(percents):.1f}% ({min(percents):.1f}-{max(percents):.1f})",
        _of(caught, outcomes),
        _of(named, outcomes),
        measure.verdict(caught >= 0.95 * len(outcomes) and named >= 0.9 * len(outcomes)),
        _of(sum(outcome.fails_by_wall_time for outcome in outcomes), outcomes),
    ]


def run_trial(options: Options, folder: Path) -> None:
    harmless = [["change", "gate", "false alarms", "cannot tell", "largest estimate", "none", "by wall time"]]
    planted = [["plant", "gate", "estimate", "caught", "named first", "95% and 90%", "by wall time"]]
    for project in (CXX, GCC, RUST):
        trial = Trial(options, project, folder)
        plants = list(project.plants)
        if project is CXX:
            trial.add_plugin()
            plants.append(trial.slowed(0.12 / PLUGIN_SHARE))
        bases = [trial.build() for _ in range(IDENTICAL_BUILDS)]
        commented = [trial.build(comment="// A new comment.\n" * lines) for lines in (1, 7, 40)]
        for limit in (5, 1):
            harmless.append(_try_harmless(trial, "none", [(a, b) for a in bases for b in bases if a != b], limit))
            harmless.append(_try_harmless(trial, "comments", list(itertools.product(bases, commented)), limit))
        planted += [_try_plant(trial, plant, plant.title, bases, 5) for plant in plants]
        for share in SLOWDOWNS if project is CXX else []:
            plant = trial.slowed(share / PLUGIN_SHARE)
            planted.append(_try_plant(trial, plant, f"{plant.title} by {share:.2%}", bases, 1))
    measure.print_table("Changes that cost nothing, in pairs of builds under different loads", harmless)
    measure.print_table("Planted regressions", planted)


def gate(options: Options) -> None:
    """False alarms and catches of `ccprof diff`: on real projects, and unless --project is given on planted regressions."""
    projects = [pull_requests.series_of(options, words) for words in pull_requests.projects(options)]
    gate_trial.run(options, projects, functools.partial(competing_load, random.Random(0)))
    if not options.projects:
        with tempfile.TemporaryDirectory() as name:
            run_trial(options, Path(name))
