"""`ccprof record --memory-limit` beside fixed numbers of jobs, and what a report says of planted causes.

Making a cgroup takes a privilege, so a watcher stands in for one: it kills the build once the anonymous memory and the
page tables of its processes pass the limit."""

import contextlib
import ctypes
import os
import random
import shutil
import signal
import statistics
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Callable, Sequence

from . import builds, measure
from .measure import SOURCE_ROOT, Command, Options

MB = 1 << 20
JOBS = 8
BUILDS_IN_A_ROUND = 4
SIMULATED_CORES = 32
# Of what the plain build takes, and of its largest job.
LIMIT_SHARE, LEAST_LIMIT = 0.6, 1.4
# Bytes in a second, for all cores. The watcher looks again before the build can reach its limit.
FASTEST_GROWTH = 4e9


@dataclass(frozen=True)
class Project:
    name: str
    prepare: Callable[[Path], object]
    build: Sequence[str]
    clean: Sequence[str]


@dataclass(frozen=True)
class Outcome:
    finished: bool
    seconds: float
    peak_bytes: int


def _googletest(compilers: Sequence[str], folder: Path) -> None:
    settings = [f"-DCMAKE_{language}_COMPILER={name}" for language, name in zip(("C", "CXX"), compilers)]
    measure.run(Command(["cmake", "-GNinja", *settings, "-DCMAKE_CXX_FLAGS=-w", "-Dgtest_build_samples=ON", builds.GOOGLETEST]), folder)


def _uneven(folder: Path) -> None:
    """One source in ten has a macro that needs twenty times the memory. They stand in a random order."""
    sizes = [20] * 12 + [1] * 108
    random.Random(1).shuffle(sizes)
    for number, size in enumerate(sizes):
        words = '"x" ' * size
        (folder / f"u{number}.c").write_text(f"#define TEN(x) x x x x x x x x x x\nconst char *f(void) {{ return TEN(TEN(TEN(TEN(TEN({words}))))); }}\n")
    (folder / "Makefile").write_text(f"all: {' '.join(f'u{number}.o' for number in range(len(sizes)))}\n")


def projects(options: Options) -> list[Project]:
    """Debug builds, as most are."""
    ninja = (["ninja"], ["ninja", "clean"])
    return [
        Project(f"googletest, {options.clang}", lambda folder: _googletest((options.clang, options.clangxx), folder), *ninja),
        Project(f"googletest, {options.gcc}", lambda folder: _googletest(("cc", options.gcc), folder), *ninja),
        Project("uneven jobs, made up, cc", _uneven, ["make", "-s"], ["sh", "-c", "rm -f *.o"]),
        Project("logscan, cargo", lambda folder: shutil.copytree(SOURCE_ROOT / "examples/logscan", folder, dirs_exist_ok=True),
                ["cargo", "build", "--offline", "--quiet"], ["cargo", "clean"]),
    ]


def _read(path: str) -> str:
    try:
        with open(path, encoding="ascii", errors="replace") as file:
            return file.read()
    except OSError:
        return ""


def _tree(pid: int) -> list[int]:
    try:
        threads = os.listdir(f"/proc/{pid}/task")
    except OSError:
        return []
    children = (int(word) for thread in threads for word in _read(f"/proc/{pid}/task/{thread}/children").split())
    return [pid, *(descendant for child in children for descendant in _tree(child))]


def _sum(pids: Sequence[int], name: str, labels: tuple[str, ...]) -> int:
    lines = (line for pid in pids for line in _read(f"/proc/{pid}/{name}").splitlines())
    return 1024 * sum(int(line.split()[1]) for line in lines if line.startswith(labels))


def _held(pids: Sequence[int], limit: float) -> int:
    """Forks share pages, which only the slower file counts once."""
    tables, most = _sum(pids, "status", ("VmPTE:",)), _sum(pids, "status", ("RssAnon:", "RssShmem:"))
    return tables + (most if tables + most <= limit else _sum(pids, "smaps_rollup", ("Pss_Anon:", "Pss_Shmem:")))


def watched(project: Project, folder: Path, before: Sequence[str], jobs: int, limit: float = float("inf")) -> Outcome:
    """A clean build. It gives way to the watcher, which would miss its peaks if it had to wait for a core."""
    measure.run(Command(project.clean), folder)
    start, peak = time.perf_counter(), 0
    with subprocess.Popen(["nice", *before, *project.build, f"-j{jobs}"], cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as build:
        while build.poll() is None:
            pids = _tree(build.pid)
            held = _held(pids, limit)
            peak = max(peak, held)
            if held > limit:
                for pid in pids:
                    with contextlib.suppress(ProcessLookupError):
                        os.kill(pid, signal.SIGKILL)
            time.sleep(min(max((limit - held) / FASTEST_GROWTH, 0.01), 0.05))
    return Outcome(build.returncode == 0 and peak <= limit, time.perf_counter() - start, peak)


@dataclass(frozen=True)
class Job:
    seconds: float
    bytes: int
    needs: frozenset[int]


class Claim(ctypes.Structure):
    """As in profile/record/admission.h."""

    _fields_ = [("expected", ctypes.c_uint64), ("held", ctypes.c_uint64), ("turn", ctypes.c_uint64), ("state", ctypes.c_int),
                ("is_repeatable", ctypes.c_bool), ("has_overtaken", ctypes.c_bool)]


def recorded_jobs(options: Options, recording: Path) -> list[Job]:
    """The build tool's commands, in its order. One needs those whose outputs it names."""
    rows = sorted(measure.ask(options, "report", recording, "--section", "processes", "--show-values")["processes"], key=lambda row: int(row["id"]))
    trees: dict[int, list[Any]] = {}
    owners: dict[int, int] = {}
    for row in rows[1:]:
        owners[row["id"]] = owners.get(row["parent"], row["id"])
        trees.setdefault(owners[row["id"]], []).append(row)
    writers: dict[str, int] = {}
    jobs = []
    for index, tree in enumerate(trees.values()):
        words = [word for row in tree for word in row["command"].split()]
        jobs.append(Job(sum(row["cpu_ns"] for row in tree) / 1e9, max(row["peak_rss_bytes"] for row in tree),
                        frozenset(writers[word] for word in words if word in writers)))
        writers |= {word: index for flag, word in zip(words, words[1:]) if flag in ("-o", "qc")}
    return jobs


def simulate(jobs: Sequence[Job], slots: int, admit: Callable[[list[Claim]], None], grows: bool) -> tuple[float, float]:
    """The wall time and the peak. A job has a core to itself, and either grows evenly to its peak or has that throughout."""
    now, peak, started = 0.0, 0.0, dict[int, float]()
    waiting, done, claims = list(range(len(jobs))), set[int](), dict[int, Claim]()
    while len(done) < len(jobs):
        for index in [index for index in waiting if jobs[index].needs <= done][: slots - len(claims)]:
            waiting.remove(index)
            claims[index] = Claim(expected=jobs[index].bytes)
        admit(list(claims.values()))
        started |= {index: now for index, claim in claims.items() if claim.state and index not in started}
        now, ended = min((start + jobs[index].seconds, index) for index, start in started.items())
        peak = max(peak, sum(jobs[index].bytes * ((now - start) / (jobs[index].seconds or 1) if grows else 1) for index, start in started.items()))
        del started[ended], claims[ended]
        done.add(ended)
    return now, peak


def simulated_times(jobs: Sequence[Job], scratch: Path, grows: bool) -> tuple[int, float, float]:
    """The best safe -j and its time, and the time under ccprof's own rules of admission."""
    measure.run(Command(["cc", "-shared", "-fPIC", f"-I{SOURCE_ROOT}", str(SOURCE_ROOT / "profile/record/admission.c"), "-o", "admission.so"]), scratch)
    start_next = ctypes.CDLL(str(scratch / "admission.so")).admission_start_next
    start_next.restype = ctypes.c_size_t

    def within(room: float) -> Callable[[list[Claim]], None]:
        def admit(claims: list[Claim]) -> None:
            array = (Claim * len(claims))(*claims)
            while start_next(array, ctypes.c_size_t(len(claims)), ctypes.c_uint64(int(room))) < len(claims):
                pass
            for claim, decided in zip(claims, array):
                claim.state, claim.turn, claim.has_overtaken = decided.state, decided.turn, decided.has_overtaken
        return admit

    fixed = {slots: simulate(jobs, slots, within(2**62), grows) for slots in range(1, SIMULATED_CORES + 1)}
    room = max(LIMIT_SHARE * fixed[SIMULATED_CORES][1], LEAST_LIMIT * max(job.bytes for job in jobs))
    seconds, best = min((seconds, slots) for slots, (seconds, peak) in fixed.items() if peak <= room)
    return best, seconds, simulate(jobs, SIMULATED_CORES, within(room), grows)[0]


def cost_with_ample_memory(options: Options, project: Project, scratch: Path) -> list[float]:
    """Ratios of CPU time. Both sides run at once on one core."""
    core = str(min(os.sched_getaffinity(0)))
    folders = [scratch / "left", scratch / "right"]
    for folder in folders:
        folder.mkdir()
        project.prepare(folder)

    def build(folder: Path, limit: Sequence[str]) -> float:
        measure.run(Command(project.clean), folder)
        command = ["taskset", "-c", core, options.program, "record", "-o", f"{folder}-out", *limit, "--", *project.build, "-j2"]
        return measure.run(Command(command), folder).cpu_seconds

    with ThreadPoolExecutor(2) as pool:
        pairs = [list(pool.map(build, folders[:: 1 if turn % 2 else -1], [[], ["--memory-limit", "auto"]])) for turn in range(options.rounds)]
    return [limited / plain for plain, limited in pairs]


def limit(options: Options, project: Project) -> None:
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        folder, recording = scratch / "project", scratch / "recording"
        folder.mkdir()
        project.prepare(folder)
        record = [options.program, "record", "-o", str(recording)]
        plain = watched(project, folder, [*record, "--"], JOBS)
        reported = measure.ask(options, "report", recording, "--section", "units")["build"]["peak_rss_bytes"]
        jobs = recorded_jobs(options, recording)
        size = int(max(LIMIT_SHARE * plain.peak_bytes, LEAST_LIMIT * max(job.bytes for job in jobs))) // MB
        rows = [["", "result", "target", ""]]

        def add(what: str, result: str, target: str, met: bool) -> None:
            rows.append([what, result, target, measure.verdict(met)])

        rows.append(["peak in the report, to the watcher's", f"{reported / plain.peak_bytes:.2f}", "", ""])
        was_killed = not watched(project, folder, [], JOBS, size * MB).finished
        add(f"the plain build at -j{JOBS}", "killed" if was_killed else "finished", "killed", was_killed)

        times = {}
        for history in ("without", "with"):
            outcomes = []
            for _ in range(BUILDS_IN_A_ROUND * options.rounds):
                if history == "without":
                    shutil.rmtree(recording)
                outcomes.append(watched(project, folder, [*record, "--memory-limit", f"{size}M", "--"], JOBS, size * MB))
            finished = sum(outcome.finished for outcome in outcomes)
            add(f"builds that finish {history} history", f"{finished} of {len(outcomes)}", "all", finished == len(outcomes))
            times[history] = statistics.median(outcome.seconds for outcome in outcomes)

        safe: dict[int, float] = {}
        for count in range(1, JOBS):
            outcome = watched(project, folder, [*record, "--"], count, size * MB)
            if not outcome.finished or count > len(os.sched_getaffinity(0)) + 1:
                break
            safe[count] = outcome.seconds
        best = min(safe, key=safe.__getitem__)
        add(f"wall time with history, to -j{best}", f"{times['with'] / safe[best]:.2f}", "1.00", times["with"] <= safe[best])
        rows.append([f"wall time without history, to -j{best}", f"{times['without'] / safe[best]:.2f}", "", ""])
        # Crates overlap, and have threads.
        for grows in (False, True) if project.build[0] != "cargo" else ():
            best, fixed, ours = simulated_times(jobs, scratch, grows)
            add(f"simulated on {SIMULATED_CORES} cores, jobs {'growing evenly' if grows else 'at their peaks'}, to -j{best}", f"{ours / fixed:.2f}", "0.75", ours <= 0.75 * fixed)
        ratios = cost_with_ample_memory(options, project, scratch)
        add("CPU time with ample memory, to no limit", measure.spread(ratios), "1.01", statistics.median(ratios) <= 1.01)
    measure.print_table(f"{project.name}, under a watcher that kills it past {size} MB", rows)


def planted(options: Options) -> None:
    """The tests of fresh recordings know each planted cause."""
    tests = ["pytest-3", "-q", "-p", "no:cacheprovider", "-rA", "test_memory.py", "-k", "test_a_real_compiler_shows_it"]
    variables = {**os.environ, "TEST_FULL": "1", "TEST_PREFIX": str(options.prefix)}
    lines = subprocess.run(tests, cwd=SOURCE_ROOT / "tests/e2e", env=variables, capture_output=True, text=True, check=False).stdout.splitlines()
    named, missed = (sum(line.startswith(word) for line in lines) for word in ("PASSED", "FAILED"))
    measure.print_table("Builds with a planted cause of memory",
                        [["", "result", "target", ""], ["the first row names it", f"{named} of {named + missed}", "all", measure.verdict(named >= 5 and not missed)]])


def memory(options: Options) -> None:
    """Builds under --memory-limit, beside the best safe -j; and planted causes of memory."""
    for project in projects(options):
        limit(options, project)
    planted(options)
