"""rustc under ccprof, beside the profilers of a nightly compiler."""

import json
import shutil
import statistics
import subprocess
import tempfile
from pathlib import Path

from . import measure
from .measure import Command, Options

REGISTRY = Path("/usr/share/cargo/registry")
SELF_PROFILE = ["-Zself-profile=peer", "-Zself-profile-events=default,llvm"]
MODES = {"check": ["--emit=metadata"], "debug": ["-g"], "release": ["-O"]}
SHORTEST_PHASE_SECONDS = 0.01
ATTACH_PAIRS = 40


def _rustc(toolchain: str) -> str:
    """The compiler itself, and not rustup's proxy for it."""
    if not shutil.which("rustup"):
        return "rustc"
    found = subprocess.run(["rustup", "which", "--toolchain", toolchain, "rustc"], capture_output=True, text=True)
    return found.stdout.strip() or "rustc"


def _compile_regex_syntax(flags: list[str]) -> list[str]:
    (source,) = REGISTRY.glob("regex-syntax-*/src/lib.rs")
    crate = ["--crate-name=regex_syntax", "--crate-type=lib", "--edition=2018", "--cap-lints=allow"]
    return [_rustc("nightly"), *crate, *flags, str(source)]


def _size(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.iterdir() if path.is_file())


def _variables(options: Options, recorded: bool) -> dict[str, str]:
    """A machine without nightly gets its options from the compiler that it has."""
    preload = {"LD_PRELOAD": options.library, "CCPROF_TRACE": "0"}
    return {"RUSTC_BOOTSTRAP": "1", **(preload if recorded else {})}


def beside_self_profile(options: Options) -> None:
    """Instructions and bytes that ccprof and -Zself-profile add to a compile of regex-syntax."""
    rows = [["", "plain", "-Zself-profile", "ccprof", "ratio", "at most 1/3", "its bytes", "ours", "ratio", "at most 0.1"]]
    for mode, flags in MODES.items():
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            arguments = _compile_regex_syntax(flags)
            plain = Command(arguments, _variables(options, False))
            peer = Command([*arguments, *SELF_PROFILE], plain.variables)
            # This run also leaves the symbol search that a build's first rustc would.
            measure.run(Command(arguments, _variables(options, True)), folder)
            measure.run(peer, folder)
            measure.require_whole(options, folder / "ccprof-out", frontend_ns=1)
            their_bytes, our_bytes = _size(folder / "peer"), _size(folder / "ccprof-out")
            ours = Command(arguments, {**_variables(options, True), "CCPROF_GRANULARITY": "12000"})
            base, *counts = (measure.count_instructions(command, folder) for command in (plain, peer, ours))
        theirs, added = (count - base for count in counts)
        rows.append(
            [
                mode,
                f"{base / 1e9:.2f} G",
                f"{theirs / base:+.1%}",
                f"{added / base:+.1%}",
                f"{added / theirs:.2f}",
                measure.verdict(added <= theirs / 3),
                f"{their_bytes / 1e6:.1f} MB",
                f"{our_bytes / 1e6:.2f} MB",
                f"{our_bytes / their_bytes:.3f}",
                measure.verdict(our_bytes <= their_bytes / 10),
            ]
        )
    measure.print_table("Added to a compile of regex-syntax, beside -Zself-profile with its LLVM events", rows)


def phase_times(options: Options) -> None:
    """The times of rustc's phases, beside those of -Ztime-passes in the same run."""
    with tempfile.TemporaryDirectory() as name:
        arguments = _compile_regex_syntax(["-O", "-Ztime-passes", "-Ztime-passes-format=json"])
        variables = [f"{key}={value}" for key, value in {**_variables(options, True), "CCPROF_TRACE": "1"}.items()]
        printed = subprocess.run(["env", *variables, *arguments], cwd=name, capture_output=True, text=True, check=True)
        # Theirs are elapsed times, as only a timeline's are here.
        events = json.loads(next(Path(name).glob("ccprof-out/*.json")).read_text())["traceEvents"]
    totals = {event["name"].removeprefix("Total "): event["dur"] / 1e6 for event in events if event["name"].startswith("Total ")}
    entries = [json.loads(line.removeprefix("time: ")) for line in printed.stderr.splitlines()]
    theirs = {entry["pass"]: entry["time"] for entry in entries}
    rows = [["phase", "-Ztime-passes", "ccprof", "ratio", "within 5%"]]
    for phase, ours in totals.items():
        peer = theirs.get(phase, 0)
        if peer >= SHORTEST_PHASE_SECONDS:
            verdict = measure.verdict(abs(ours / peer - 1) <= 0.05)
            rows.append([phase, f"{peer:.3f} s", f"{ours:.3f} s", f"{ours / peer:.3f}", verdict])
    measure.print_table("The phases of a release compile of regex-syntax that take 10 ms or more", rows)


def attaching(options: Options) -> None:
    """CPU time that ccprof adds to a hello-world compile with stable rustc."""
    rows = [["", "plain", "added", "share", "under 2%, or 5 ms"]]
    for title, is_first in (("in a build", False), ("the first of a build", True)):
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            (folder / "hello.rs").write_text('fn main() { println!("Hello, world!"); }\n')
            # Without the link, whose processes are no part of attaching.
            arguments = [_rustc("stable"), "--emit=obj", "hello.rs"]
            sides = [Command(arguments, _variables(options, recorded)) for recorded in (False, True)]
            measure.run(sides[1], folder)
            measure.require_whole(options, folder / "ccprof-out", frontend_ns=1, backend_ns=1)
            pairs = []
            for _ in range(ATTACH_PAIRS * options.rounds):
                if is_first:
                    shutil.rmtree(folder / "ccprof-out")
                pairs.append([measure.run(side, folder).cpu_seconds for side in sides])
        plain = statistics.median(pair[0] for pair in pairs)
        added = statistics.median(recorded - bare for bare, recorded in pairs)
        verdict = measure.verdict(added < max(0.005, plain * 0.02))
        rows.append([title, f"{plain * 1e3:.1f} ms", f"{added * 1e3:.1f} ms", f"{added / plain:.1%}", "" if is_first else verdict])
    measure.print_table("A hello-world compile, median of pairs", rows)
