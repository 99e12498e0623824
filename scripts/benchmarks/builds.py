"""Whole builds under `ccprof record`."""

import os
import statistics
import tempfile
from pathlib import Path

from . import measure
from .measure import Command, Options

GOOGLETEST = "/usr/src/googletest"
SHORT_PROCESSES = 1500


def configure_googletest(options: Options, folder: Path, flags: str = "", sources: Path = Path(GOOGLETEST)) -> None:
    """Sets up a release build of the libraries and their samples."""
    settings = {
        "CMAKE_BUILD_TYPE": "Release",
        "CMAKE_C_COMPILER": options.clang,
        "CMAKE_CXX_COMPILER": options.clangxx,
        "CMAKE_CXX_FLAGS": f"-w {flags}",
        "CMAKE_EXPORT_COMPILE_COMMANDS": "ON",
        "gtest_build_samples": "ON",
    }
    definitions = [f"-D{name}={value}" for name, value in settings.items()]
    measure.run(Command(["cmake", "-GNinja", *definitions, str(sources)]), folder)


def _size(paths: list[Path]) -> int:
    return sum(path.stat().st_size for path in paths)


def googletest(options: Options) -> None:
    """CPU time and bytes written, for a clean build of googletest."""
    ninja = ["ninja", f"-j{os.cpu_count()}"]
    commands = [Command(ninja), Command([options.program, "record", "--", *ninja])]
    with tempfile.TemporaryDirectory() as ours, tempfile.TemporaryDirectory() as peers:
        folder, traced = Path(ours), Path(peers)
        configure_googletest(options, folder)
        pairs = []
        for turn in range(options.rounds):
            seconds = [0.0, 0.0]
            for side in (turn % 2, 1 - turn % 2):
                measure.run(Command(["ninja", "clean"]), folder)
                seconds[side] = measure.run(commands[side], folder).cpu_seconds
            pairs.append(seconds)
        measure.require_whole(options, folder / "ccprof-out", compiles=len(list(folder.rglob("*.cc.o"))))
        configure_googletest(options, traced, "-ftime-trace")
        measure.run(commands[0], traced)
        our_bytes = _size(list((folder / "ccprof-out").iterdir()))
        peer_bytes = _size(list(traced.glob("google*/**/*.cc.json")))

    ratios = [recorded / plain for plain, recorded in pairs]
    measure.print_table(
        f"A clean build of googletest ({options.clang}, median and range of pairs)",
        [
            ["", "peer", "ccprof", "ratio", "target", ""],
            [
                "CPU time, to plain",
                *(f"{statistics.median(side):.1f} s" for side in zip(*pairs)),
                measure.spread(ratios),
                "1.03",
                measure.verdict(statistics.median(ratios) <= 1.03),
            ],
            [
                "bytes, to -ftime-trace",
                *(f"{size / 1e6:.2f} MB" for size in (peer_bytes, our_bytes)),
                f"{our_bytes / peer_bytes:.3f}",
                "0.25",
                measure.verdict(our_bytes < peer_bytes / 4),
            ],
        ],
    )


def short_processes(options: Options) -> None:
    """Wall time of a shell loop of short processes."""
    loop = ["sh", "-c", f"i=0; while [ $i -lt {SHORT_PROCESSES} ]; do /bin/true; i=$((i+1)); done"]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        measure.run(Command(["cc", "-shared", "-xc", "/dev/null", "-o", "empty.so"]), folder)
        commands = [
            Command(loop, {"LD_PRELOAD": str(folder / "empty.so")}),
            Command([options.program, "record", "--", *loop]),
        ]
        pairs = [
            [measure.run(command, folder).wall_seconds for command in commands]
            for _ in range(options.rounds * 3)
        ]
        measure.require_whole(options, folder / "ccprof-out", processes=SHORT_PROCESSES)
    ratios = [recorded / empty for empty, recorded in pairs]
    measure.print_table(
        f"{SHORT_PROCESSES} short processes (median and range of pairs)",
        [
            ["", "empty preload", "ccprof", "ratio", "at most 1.2"],
            [
                "wall time",
                *(f"{statistics.median(side):.2f} s" for side in zip(*pairs)),
                measure.spread(ratios),
                measure.verdict(statistics.median(ratios) <= 1.2),
            ],
        ],
    )
