"""A real project's build is the same under ccprof."""

import re
import shutil

import pytest
import support
from recordings.rust.recipes import WORKSPACE
from support import CCPROF, CLANG, ROOT

CLANGXX = CLANG.replace("clang", "clang++")
CMAKE = f"cmake -GNinja -DCMAKE_C_COMPILER={CLANG} -DCMAKE_CXX_COMPILER={CLANGXX} -DCMAKE_CXX_FLAGS=-w"
# A quick run builds these in place of the real ones.
SMALL = {
    "CMakeLists.txt": "cmake_minimum_required(VERSION 3.20)\nproject(small C CXX)\nadd_library(parts a.cpp b.cpp c.c)\n"
    "add_executable(app main.cpp)\ntarget_link_libraries(app parts)\nenable_testing()\nadd_test(runs app)\n",
    **{f"{name}.cpp": f"#include <vector>\nint {name}() {{ return std::vector<int>(3)[1]; }}" for name in "ab"},
    "c.c": "int c;",
    "main.cpp": "int a(), b();\nint main() { return a() + b(); }",
}

# How to configure, build and test each; the files that it makes; and the fewest units.
PROJECTS = {
    "small": (f"{CMAKE} ../small && ninja && ctest -Q", r"\.(o|a|ninja)$|^app$", 5),
    "small cargo": ("cp -r ../crates/. . && cargo test --offline -q --workspace --tests | sed 's/finished in.*//'", r"\.(rlib|rmeta|so)$|my_app-\w+$", 4),
    "ccprof": (f"{ROOT}/configure CC={CLANG} CFLAGS=-O0 && make -j2 && make check", r"\.(o|a|so|bin|h|trs)$|^ccprof$|Makefile$", 150),
    "googletest": (
        f"{CMAKE} -Dgtest_build_samples=ON /usr/src/googletest"
        " && ninja sample1_unittest && googletest/sample1_unittest --gtest_print_time=0",
        r"\.(o|a|ninja)$|unittest$",
        5,
    ),
    "cargo": (f"cp -r {ROOT}/examples/logscan/. . && cargo build --offline && cargo test --offline -q | sed 's/finished in.*//'", r"\.(rlib|rmeta|so)$|logscan(-\w+)?$", 10),
}


@pytest.mark.parametrize("project", PROJECTS if support.FULL else ["small", "small cargo"])
def test_configuring_building_and_testing_give_the_same_results(tmp_path, project):
    script, products, fewest_units = PROJECTS[project]
    support.write_files(tmp_path / "small", SMALL)
    support.write_files(tmp_path / "crates", {**WORKSPACE, "Cargo.toml": WORKSPACE["Cargo.toml"] + "[workspace]\n"})

    def outcome(*prefix):
        shutil.rmtree(tmp_path / "work", ignore_errors=True)
        (tmp_path / "work").mkdir()
        # An incremental build draws random names.
        result = support.run([*prefix, "sh", "-c", script], tmp_path / "work", {"CARGO_INCREMENTAL": 0})
        said = sorted(re.sub(rb"\[\d+/\d+\]|\([\d.]+s\)", b"", result.stdout).splitlines())
        return said, {name: content for name, content in support.files_in(tmp_path / "work").items() if re.search(products, name)}

    plain = outcome()
    recorders = {name: [CCPROF, "record", "-o", tmp_path / name, "--"] for name in ("alone", "outer", "inner")}
    assert len(plain[1]) >= fewest_units
    assert outcome(*recorders["outer"], *recorders["inner"]) == plain
    assert len(support.report(tmp_path, "inner")["units"]) >= fewest_units
    if support.FULL:
        assert outcome(*recorders["alone"]) == plain
        # Our own unit tests compile in folders with random names.
        alone, inner = (sorted(re.sub(r"ccprof-test-\w+", "", name) for name in support.units(tmp_path, side)) for side in ("alone", "inner"))
        assert alone == inner


@pytest.mark.parametrize("project", ["small", "/usr/src/googletest"] if support.FULL else ["small"])
def test_cmake_and_ninja(tmp_path, project):
    def objects():
        return {path: path.read_bytes() for path in tmp_path.glob("**/*.dir/**/*.o")}

    support.write_files(tmp_path / "small", SMALL)
    support.record(tmp_path, *CMAKE.split(), "-DCMAKE_BUILD_TYPE=Release", project)
    assert support.units(tmp_path) == {} and support.report(tmp_path)["build"]["processes"] > 20

    support.record(tmp_path, "ninja")
    recorded = objects()
    units = {name: unit for name, unit in support.units(tmp_path).items() if unit["kind"] == "compile"}
    assert len(units) == len(recorded) == 4 and support.report(tmp_path)["warnings"] == []
    support.ccprof(tmp_path, "export", "--format", "chrome", "-o", "timeline.json")
    timeline = support.Trace(tmp_path / "timeline.json")
    timeline.assert_nested()
    assert all(timeline.named(f"{unit['tool']} {name}") for name, unit in units.items())

    assert b"no work to do" in support.run(["ninja"], tmp_path).stdout
    support.run(["ninja", "clean"], tmp_path)
    support.run(["ninja"], tmp_path)
    assert objects() == recorded


def test_ccache_hits_across_recorded_and_plain_builds(tmp_path):
    def hits():
        printed = support.run(["ccache", "--print-stats"], tmp_path, variables).stdout.decode()
        return sum(int(line.split()[1]) for line in printed.splitlines() if "_cache_hit" in line)

    variables = {"CCACHE_DIR": tmp_path / "cache", "PATH": f"{tmp_path}:/usr/bin:/bin"}
    (tmp_path / CLANG).symlink_to("/usr/bin/ccache")
    support.write_files(tmp_path, {"a.c": "int a;", "b.c": "int b;"})
    support.record(tmp_path, CLANG, "-c", "a.c", env=variables)
    assert list(support.units(tmp_path)) == ["a.c"]
    support.run([CLANG, "-c", "a.c"], tmp_path, variables)
    support.run([CLANG, "-c", "b.c"], tmp_path, variables)
    support.record(tmp_path, CLANG, "-c", "b.c", env=variables)
    assert hits() == 2
    assert support.units(tmp_path) == {} and support.report(tmp_path)["warnings"] == []
    assert [row["name"] for row in support.processes(tmp_path)] == ["ccache"]
