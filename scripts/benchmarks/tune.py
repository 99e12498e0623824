"""What `ccprof tune` says that it saves, beside a real clean build with its fixes."""

import os
import statistics
import tempfile
from pathlib import Path

from . import builds, measure
from .measure import Command, Options


def _build(folder: Path, *prefix: str) -> float:
    measure.run(Command(["ninja", "clean"]), folder)
    return measure.run(Command([*prefix, "ninja", f"-j{os.cpu_count()}"]), folder).cpu_seconds


def _row(options: Options, compiler: str, least: float, top: Path) -> list[str]:
    configure = ["cmake", "-GNinja", f"-S{builds.GOOGLETEST}", "-DCMAKE_BUILD_TYPE=Debug", "-Dgtest_build_samples=ON"]
    configure += [f"-DCMAKE_CXX_COMPILER={compiler}", "-DCMAKE_CXX_FLAGS=-w"]
    measure.run(Command([*configure, "-Bplain"]), top)
    _build(top / "plain", options.program, "record", "-o", str(top / "recording"), "--")
    outcome = measure.ask(options, "tune", top / "recording", "-o", top / "fixes")
    measure.run(Command([*configure, "-Btuned", f"-DCMAKE_PROJECT_INCLUDE={top}/fixes/tune.cmake"]), top)
    real = statistics.median(100 - 100 * _build(top / "tuned") / _build(top / "plain") for _ in range(options.rounds))
    for sample in (top / "tuned/googletest").glob("sample*_unittest"):
        measure.run(Command([str(sample)]), top)
    stated, used = outcome["saving_percent"], outcome["used_ns"] / outcome["cpu_ns"]
    return [
        compiler,
        *(f"{real:.0f}%", measure.verdict(real >= least)),
        *(f"{stated:.0f}%", measure.verdict(abs(stated - real) <= 8)),
        *(f"{used:.1f}", measure.verdict(used <= 4)),
    ]


def googletest(options: Options) -> None:
    """Stated and real savings of `ccprof tune` on a debug build of googletest with its samples."""
    rows = [["compiler", "real", "35%; GCC 20%", "stated", "within 8", "builds used", "at most 4"]]
    for compiler, least in ((options.clangxx, 35), (options.gcc, 20)):
        with tempfile.TemporaryDirectory() as folder:
            rows.append(_row(options, compiler, least, Path(folder)))
    measure.print_table("Less CPU time with tune.cmake", rows)
