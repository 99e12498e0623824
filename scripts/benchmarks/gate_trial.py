"""Holds the verdicts of `ccprof diff`, from one build a side, against the true cost of each change."""

import contextlib
import itertools
import os
import statistics
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Callable, ContextManager, Iterable, Sequence

from . import measure
from .measure import Command, Options

LIMIT = 5
PLAIN_BASES = 2
FLAGS = ("debug information", "a sanitizer")
FLAGS_MARGIN = 6
HARMLESS = "harmless"

Files = dict[str, str]
Load = Callable[[], ContextManager[None]]


@dataclass(frozen=True)
class Series:
    """One project, and changes to it."""

    title: str
    command: list[str]
    base: Files
    changes: dict[str, Files]
    harmless: Sequence[Files] = ()


@dataclass
class Recordings:
    """Those of one round ran at once, and give the truth. All others ran by themselves."""

    title: str
    rounds: list[dict[str, Path]] = field(default_factory=list)  # By change; the base is "".
    bases: list[Path] = field(default_factory=list)
    harmless: list[Path] = field(default_factory=list)
    changed: dict[str, list[Path]] = field(default_factory=dict)
    loaded: set[Path] = field(default_factory=set)


def _build(options: Options, folder: Path, series: Series, files: Files, pin: Sequence[str] = ()) -> Path:
    checkout = Path(tempfile.mkdtemp(dir=folder))
    for name, text in files.items():
        (checkout / name).parent.mkdir(parents=True, exist_ok=True)
        (checkout / name).write_text(text)
    measure.run(Command([*pin, options.program, "record", "--", *series.command]), checkout)
    return checkout / "ccprof-out"


def record(options: Options, folder: Path, series: Series, load: Load) -> Recordings:
    """Half of the builds that run by themselves do so beside the load."""
    made = Recordings(series.title)
    sides = {"": series.base, **series.changes}
    cores = sorted(os.sched_getaffinity(0))
    for number in range(max(options.rounds, 2)):
        # Builds that take turns on one core meet the same machine.
        pin = ["taskset", "-c", str(cores[number % len(cores)])]
        with ThreadPoolExecutor(len(sides)) as pool:
            made.rounds.append(dict(zip(sides, pool.map(lambda files: _build(options, folder, series, files, pin), sides.values()))))
        made.loaded.update(made.rounds[-1].values())
    states: list[Load] = [contextlib.nullcontext, load]
    for number, state in enumerate(states):
        wanted = [(made.changed.setdefault(title, []), files) for title, files in series.changes.items()]
        wanted = [(made.bases, series.base), *wanted, *[(made.bases, series.base)] * (PLAIN_BASES - 1)]
        for recordings, files in wanted + [(made.harmless, files) for files in series.harmless[number::2]]:
            with state():
                recordings.append(_build(options, folder, series, files))
            made.loaded.update(recordings[-1:] if state is load else [])
    return made


def _diff(options: Options, base: Path, new: Path) -> Any:
    return measure.ask(options, "diff", base, new, "--fail-over", LIMIT, statuses=(0, 1))


def _truth(options: Options, made: Recordings, title: str) -> tuple[float, float]:
    """The change in raw CPU time, and twice its standard error."""
    diffs = [_diff(options, sides[""], sides[title]) for sides in made.rounds]
    percents = [(diff["new"]["cpu_ns"] / diff["base"]["cpu_ns"] - 1) * 100 for diff in diffs]
    return statistics.mean(percents), 2 * statistics.stdev(percents) / len(percents) ** 0.5


@dataclass(frozen=True)
class Outcome:
    title: str
    truth: float
    is_loaded: bool
    diff: Any

    @property
    def holds(self) -> bool:
        return bool(abs(self.diff["change_percent"] - self.truth) <= self.diff["margin_percent"])

    @property
    def fails(self) -> bool:
        return not self.diff["passed"]


def _of(hits: Iterable[bool]) -> str:
    listed = list(hits)
    return f"{sum(listed)} of {len(listed)}"


def _row(outcomes: Sequence[Outcome], truth: str) -> list[str]:
    diffs = [outcome.diff for outcome in outcomes]
    stated = [diff["change_percent"] for diff in diffs]
    return [
        outcomes[0].title,
        truth,
        f"{min(stated):+.1f} to {max(stated):+.1f}",
        f"{statistics.median(diff['margin_percent'] for diff in diffs):.1f}",
        _of(outcome.holds for outcome in outcomes),
        _of(outcome.fails for outcome in outcomes),
        _of(not diff["conclusive"] for diff in diffs),
        statistics.mode(diff["causes"][0]["name"][-32:] if diff["causes"] else "" for diff in diffs),
    ]


def _judge_project(options: Options, made: Recordings) -> list[Outcome]:
    """Each build of a change is compared with each build of its base, so the comparisons share builds."""
    outcomes: list[Outcome] = []
    rows = [["change", "true, %", "stated", "margin", "holds", "fails", "unsure", "first cause"]]

    def add(title: str, pairs: Iterable[Sequence[Path]], truth: float, error: float) -> None:
        own = [Outcome(title, truth, not made.loaded.isdisjoint(pair), _diff(options, *pair)) for pair in pairs]
        rows.append(_row(own, f"{truth:+.1f} ±{error:.1f}"))
        outcomes.extend(own)

    for title, builds in made.changed.items():
        add(title, itertools.product(made.bases, builds), *_truth(options, made, title))
    add(HARMLESS, itertools.permutations([*made.bases, *made.harmless, *(sides[""] for sides in made.rounds[:2])], 2), 0, 0)
    measure.print_table(f"{made.title}, with a limit of {LIMIT}%", rows)
    return outcomes


def _sum_up(title: str, outcomes: Sequence[Outcome]) -> None:
    changes = [outcome for outcome in outcomes if outcome.title != HARMLESS]
    large = [outcome for outcome in changes if outcome.truth >= 2 * LIMIT]
    alarms = [outcome.fails for outcome in outcomes if outcome.title == HARMLESS]
    holds = [outcome.holds for outcome in changes]
    rows = [
        ["", "result", "target"],
        ["regressions of twice the limit that fail", _of(outcome.fails for outcome in large), f"{measure.verdict(all(outcome.fails for outcome in large))}: all"],
        ["  or that are called unsure", _of(outcome.fails or not outcome.diff["conclusive"] for outcome in large), ""],
        ["harmless pairs that fail", _of(alarms), f"{measure.verdict(not any(alarms))}: none"],
        ["margins that hold the truth", _of(holds), f"{measure.verdict(sum(holds) >= 0.9 * len(holds))}: 90%"],
    ]
    for flag in FLAGS:
        if margins := [outcome.diff["margin_percent"] for outcome in changes if outcome.title == flag]:
            rows.append([f"the median margin of {flag}", *measure.against(statistics.median(margins), FLAGS_MARGIN)])
    measure.print_table(title, rows)


def judge(options: Options, projects: Sequence[Recordings]) -> None:
    outcomes = [outcome for made in projects for outcome in _judge_project(options, made)]
    _sum_up("With no load added", [outcome for outcome in outcomes if not outcome.is_loaded])
    _sum_up("With a load on either side", [outcome for outcome in outcomes if outcome.is_loaded])


def run(options: Options, projects: Iterable[Series], load: Load) -> None:
    with tempfile.TemporaryDirectory() as folder:
        judge(options, [record(options, Path(folder), series, load) for series in projects])
