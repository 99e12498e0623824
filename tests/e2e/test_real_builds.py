"""A real project's build is the same under ccprof."""

import support
from support import CLANG

CLANGXX = CLANG.replace("clang", "clang++")


def test_googletest_with_cmake_and_ninja(tmp_path):
    def objects():
        return {path: path.read_bytes() for path in tmp_path.glob("google*/**/*.o")}

    configure = ["cmake", "-GNinja", f"-DCMAKE_C_COMPILER={CLANG}", f"-DCMAKE_CXX_COMPILER={CLANGXX}"]
    configure += ["-DCMAKE_CXX_FLAGS=-w", f"-DCMAKE_BUILD_TYPE={'Release' if support.FULL else 'Debug'}"]
    support.record(tmp_path, *configure, "/usr/src/googletest")
    assert support.units(tmp_path) == {} and support.report(tmp_path)["build"]["processes"] > 20

    support.record(tmp_path, "ninja")
    recorded = objects()
    units = support.units(tmp_path)
    assert len(units) == len(recorded) == 4 and support.report(tmp_path)["warnings"] == []
    support.ccprof(tmp_path, "export", "--format", "chrome", "-o", "timeline.json")
    timeline = support.Trace(tmp_path / "timeline.json")
    timeline.assert_nested()
    assert all(timeline.named(f"{CLANGXX} {name}") for name in units)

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
