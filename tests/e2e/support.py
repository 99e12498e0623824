"""What the end-to-end tests share: the installed ccprof, the compilers, and reading traces."""

import collections
import fcntl
import json
import os
import pty
import re
import select
import shutil
import signal
import struct
import subprocess
import termios
import time
from pathlib import Path

from recordings import RECIPES, write_files

ROOT = Path(__file__).resolve().parents[2]
INPUTS = ROOT / "tests/inputs"
WORKLOADS = ROOT / "examples/workloads"
PREFIX = Path(os.environ.get("TEST_PREFIX", ROOT / "build/stage"))
LIBRARY = str(PREFIX / "lib/libccprof.so")
CCPROF = str(PREFIX / "bin/ccprof")
FULL = os.environ.get("TEST_FULL") == "1"
CLANGS = os.environ.get("TEST_CLANGS", "clang-14 clang-16 clang-19 clang-22").split()
# For behaviour that does not depend on the version.
CLANG = "clang-19"
GCCS = os.environ.get("TEST_GCCS", "g++-11 g++-12").split()
RUSTCS = os.environ.get("TEST_RUSTCS", "rustc").split()
CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "ccprof"
# LTO compiles the standard library again, which is too slow for every version in a quick run.
LTO_RUSTCS = RUSTCS if FULL else RUSTCS[:1]
# With it, what a test looks for is listed however fast the machine is. Unlike at 0, details are printed late, as by default.
FINE = {"CCPROF_GRANULARITY": 1}


def spread(compilers, cases):
    """Each case on each compiler with --full; or else on one, in turn."""
    if FULL:
        return [(compiler, case) for compiler in compilers for case in dict.fromkeys(cases)]
    return [(compilers[-1 - number % len(compilers)], case) for number, case in enumerate(cases)]


def clean_environment(**variables):
    inherited = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith("CCPROF_") and name not in ("LD_PRELOAD", "MAKEFLAGS", "NO_COLOR")
    }
    return {**inherited, **{name: str(value) for name, value in variables.items()}}


def run(command, cwd, env=None, check=True, **options):
    result = subprocess.run(
        [str(word) for word in command],
        cwd=cwd,
        env=clean_environment(**(env or {})),
        capture_output=True,
        timeout=600,
        **options,
    )
    assert not check or result.returncode == 0, result.stderr
    return result


def preloaded(command, cwd, env=None, **options):
    return run(command, cwd, {"LD_PRELOAD": LIBRARY, **(env or {})}, **options)


def ccprof(cwd, *arguments, **options):
    return run([CCPROF, *arguments], cwd, **options)


def record(cwd, *command, **options):
    return ccprof(cwd, "record", "--", *command, **options)


def record_afresh(folder, recipe, env=None):
    """Follows a recipe, or the one of that name. Returns the folder that the build ran in."""
    recipe = RECIPES[recipe] if isinstance(recipe, str) else recipe
    folder.mkdir(parents=True, exist_ok=True)
    write_files(folder, recipe.files)
    run(["sh", "-c", recipe.script], folder, {"PATH": f"{PREFIX}/bin:{os.environ['PATH']}", **(env or {})})
    return folder / recipe.folder


def why(cwd, name, *arguments):
    return json.loads(ccprof(cwd, "why", name, *arguments, "--format", "json").stdout)


def report(cwd, *arguments):
    return json.loads(ccprof(cwd, "report", "--format", "json", *arguments).stdout)


def units(cwd, *arguments):
    return {unit["name"]: unit for unit in report(cwd, *arguments)["units"]}


def processes(cwd, *arguments):
    """In the order in which they started, each with its parent's name."""
    rows = report(cwd, "--section", "processes", "--show-values", *arguments)["processes"]
    names = {row["id"]: row["name"] for row in rows}
    rows.sort(key=lambda row: row["start_ns"])
    return [{**row, "parent": names.get(row["parent"])} for row in rows]


def start(command, cwd, env=None, **options):
    arguments = [str(word) for word in command]
    return subprocess.Popen(arguments, cwd=cwd, env=clean_environment(**(env or {})), **options)


def wait_for(probe):
    """Returns the probe's first true result."""
    deadline = time.monotonic() + 60
    while not (result := probe()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return result


def stop_when_top_shows(folder, pattern):
    """Leaves a compiler stopped at a moment of which `ccprof top` shows that. Returns its pid."""

    def look():
        shown = ccprof(folder, "top", check=False).stdout.decode()
        return re.search(pattern, shown) and int(re.search(r"MB +(\d+)", shown)[1])

    def look_again_at_rest():
        pid = wait_for(look)
        os.kill(pid, signal.SIGSTOP)
        wait_for(lambda: Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] == "T")
        return look() or os.kill(pid, signal.SIGCONT)

    return wait_for(look_again_at_rest)


class Terminal:
    """Runs a command with a terminal of its own."""

    def __init__(self, command, cwd, columns=100, env=None):
        self.screen, device = pty.openpty()
        fcntl.ioctl(device, termios.TIOCSWINSZ, struct.pack("4H", 24, columns, 0, 0))
        self.process = start(
            command,
            cwd,
            {"TERM": "xterm", **(env or {})},
            stdin=device,
            stdout=device,
            stderr=device,
            start_new_session=True,
            preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),
        )
        os.close(device)
        self.shown = b""

    def read_until(self, text=None):
        """Without a text, reads until the command has ended."""
        while text is None or text not in self.shown:
            assert select.select([self.screen], [], [], 120)[0], self.shown
            try:
                self.shown += os.read(self.screen, 65536)
            except OSError:
                assert text is None, self.shown
                break
        return self.shown

    def type(self, keys):
        os.write(self.screen, keys)


def compile_c(folder, source, name, *flags, compiler="cc"):
    run([compiler, "-D_GNU_SOURCE", "-xc", "-", "-o", name, *flags], folder, input=source.encode())
    return folder / name


def warnings(folder, *arguments):
    return "\n".join(report(folder, *arguments)["warnings"])


def major_version(clang):
    return int(run([clang, "-dumpversion"], "/").stdout.split(b".")[0])


def rust_version(rustc):
    """As in 1.95."""
    return int(run([rustc, "-V"], "/").stdout.split(b".")[1])


def row(report, section, name):
    (found,) = [row for row in report[section] if row["name"] == name]
    return found


def text_of(folder, *arguments, **options):
    return " ".join(ccprof(folder, *arguments, **options).stdout.decode().split())


def files_in(folder):
    return {
        str(path.relative_to(folder)): path.read_bytes()
        for path in folder.rglob("*")
        if path.is_file()
    }


def assert_unharmed(tmp_path, files, command, env=None, ignore=(), **options):
    """Runs the command with and without the preload, in the same folder, and compares all that it
    leaves. Returns the recording's folder and the result."""
    work, recording = tmp_path / "work", tmp_path / "recording"
    outcomes = []
    for preload in (False, True):
        shutil.rmtree(work, ignore_errors=True)
        work.mkdir()
        write_files(work, files)
        variables = {"LD_PRELOAD": LIBRARY, "CCPROF_DIR": recording, **(env or {})}
        result = run(command, work, variables if preload else {}, check=False, **options)
        left = {
            name: b"" if name.endswith(tuple(ignore)) else content
            for name, content in files_in(work).items()
        }
        outcomes.append((result.returncode, result.stdout, result.stderr, left))
    assert outcomes[1] == outcomes[0]
    return recording, result


class Trace:
    def __init__(self, path):
        self.path = Path(path)
        self.document = json.loads(self.path.read_bytes().decode("utf-8"))
        # Whether a compile is ever blocked is up to the disk.
        self.events = [event for event in self.document["traceEvents"] if not event["name"].endswith("(waiting)")]
        for event in self.events:
            event["detail"] = event.get("args", {}).get("detail", "")
        self.spans = [
            event
            for event in self.events
            if event["ph"] in ("X", "b") and not event["name"].startswith("Total ")
        ]
        self.totals = {
            event["name"][len("Total ") :]: event
            for event in self.events
            if event["name"].startswith("Total ")
        }
        self.notes = [event["detail"] for event in self.events if event["name"] == "ccprof note"]

    def named(self, name):
        return [event for event in self.spans if event["name"] == name]

    def details(self, name):
        return [event["detail"] for event in self.named(name)]

    def assert_nested(self):
        """What Perfetto asks of the complete events on each row."""
        rows = collections.defaultdict(list)
        for event in self.events:
            if event["ph"] == "X":
                assert isinstance(event["ts"], int) and isinstance(event["dur"], int)
                assert event["ts"] >= 0 and event["dur"] >= 0
                rows[event["pid"], event["tid"]].append((event["ts"], event["ts"] + event["dur"]))
        for spans in rows.values():
            ends = []
            for start, end in sorted(spans, key=lambda span: (span[0], -span[1])):
                while ends and ends[-1] <= start:
                    ends.pop()
                assert not ends or end <= ends[-1]
                ends.append(end)


def contains(outer, inner):
    return outer["ts"] <= inner["ts"] and inner["ts"] + inner["dur"] <= outer["ts"] + outer["dur"]


def traces_in(folder):
    return [Trace(path) for path in sorted(Path(folder).glob("*.json"))]


def only_trace(folder):
    (trace,) = traces_in(folder)
    return trace
