"""What `ccprof tune` says that it saves, beside plain rebuilds with its patches."""

import os
import shlex
import shutil
import statistics
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Sequence

from . import builds, measure
from .measure import Command, Options


@dataclass(frozen=True)
class Recipe:
    configure: Sequence[str]
    build: Sequence[str]
    clean: Sequence[str]
    test: Sequence[str]


def _recipe(folder: Path, settings: Sequence[str]) -> Recipe:
    """Meson is taken if the first setting names it, since its projects often have CMake's files too."""
    jobs = f"-j{os.cpu_count()}"
    ninja = ["ninja", "-C", "b"]
    if settings and settings[0] == "meson":
        return Recipe(["meson", "setup", "b", *settings[1:]], [*ninja, jobs], [*ninja, "clean"], ["meson", "test", "-C", "b"])
    if (folder / "Cargo.toml").exists():
        return Recipe(["true"], ["cargo", "build", "--offline", *settings], ["cargo", "clean"], ["cargo", "test", "--offline", *settings])
    if (folder / "CMakeLists.txt").exists():
        return Recipe(["cmake", "-GNinja", "-Bb", *settings], [*ninja, jobs], [*ninja, "clean"], ["ctest", "--test-dir", "b"])
    return Recipe(["true"], ["make", jobs, *settings], ["make", "clean"], ["true"])


def _real_saving(recipe: Recipe, plain: Path, tuned: Path) -> float:
    """Both are built at once, so that they meet the same machine."""
    for folder in (plain, tuned):
        measure.run(Command(recipe.clean), folder)
    with ThreadPoolExecutor(2) as pool:
        before, after = pool.map(lambda folder: measure.run(Command(recipe.build), folder).cpu_seconds, (plain, tuned))
    return 100 - 100 * after / before


def _row(options: Options, project: str, only: Sequence[str], top: Path) -> tuple[float, float, list[str]]:
    source, *settings = shlex.split(project)
    recipe = _recipe(Path(source), settings)
    plain, tuned = (Path(shutil.copytree(source, top / name, symlinks=True)) for name in ("plain", "tuned"))
    for folder in (plain, tuned):
        measure.run(Command(recipe.configure), folder)
    measure.run(Command([options.program, "record", "-o", str(top / "recording"), "--", *recipe.build]), tuned)
    outcome = measure.ask(options, "tune", top / "recording", "-o", top / "fixes", *(f"--only={kind}" for kind in only))
    for command in outcome["commands"]:
        measure.run(Command(["sh", "-c", command]), tuned)
    measure.run(Command(recipe.build), tuned)
    measure.run(Command(recipe.test), tuned)
    rounds = options.rounds if outcome["commands"] else 0
    real = statistics.median([_real_saving(recipe, plain, tuned) for _ in range(rounds)] or [0.0])
    stated, edit = outcome["saving_percent"], outcome["edit_saving_percent"]
    kinds = sorted({fix["kind"] for fix in outcome["fixes"] if fix["status"] == "verified" and not fix["is_trade"]})
    figures = [f"{real:.1f}%", f"{stated:.1f}%", measure.verdict(abs(stated - real) <= 3), f"{edit:.0f}%"]
    return real, edit, [Path(source).name, *figures, f"{outcome['used_ns'] / outcome['cpu_ns']:.1f}", " ".join(kinds)]


def _table(options: Options, only: Sequence[str]) -> tuple[float, float]:
    """Prints a row for each project, and returns the median savings of a clean build and of an edit."""
    googletest = f"{builds.GOOGLETEST} -DCMAKE_BUILD_TYPE=Debug -Dgtest_build_samples=ON -DCMAKE_CXX_FLAGS=-w"
    results = []
    for project in options.projects or [f"{googletest} -DCMAKE_CXX_COMPILER={compiler}" for compiler in (options.clangxx, options.gcc)]:
        with tempfile.TemporaryDirectory() as folder:
            results.append(_row(options, project, only, Path(folder)))
    headings = ["project", "real", "stated", "within 3", "an edit", "builds used", "fixes"]
    measure.print_table("Less CPU time with the patches", [headings, *(row for _, _, row in results)])
    return statistics.median(real for real, _, _ in results), statistics.median(edit for _, edit, _ in results)


def all_fixes(options: Options) -> None:
    """Stated and real savings of `ccprof tune`, after which the project's tests must pass."""
    clean, _ = _table(options, [])
    print(f"Median saving: {clean:.0f}%; at least 45%: {measure.verdict(clean >= 45)}")


def rewrites(options: Options) -> None:
    """The same with edits to the sources alone."""
    clean, edit = _table(options, ["include", "forward", "outline", "extern"])
    print(f"Median saving: {clean:.0f}%; at least 15%: {measure.verdict(clean >= 15)}")
    print(f"Median saving of an edit: {edit:.0f}%; at least 25%: {measure.verdict(edit >= 25)}")
