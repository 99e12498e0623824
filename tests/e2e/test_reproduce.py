"""`ccprof reproduce` writes a folder that shows a cost without the project."""

import os
import shutil

import pytest
from support import CLANG, FULL, PREFIX, ccprof, record, run, write_files

PROJECT = {
    "it's here/include/rounds.h": "#define ROUNDS COUNT\nint sink(int);\n",
    "it's here/slow.cpp": """
        #include "rounds.h"
        int idle(int x) { return x; }
        int grown(int x) {
        #pragma GCC unroll 700
            for (int i = 0; i < ROUNDS; i++) x += sink(x + i) * sink(x);
            return x;
        }
        int grown_too(int x) { return x; }
        """,
}
WITH_CCPROF = {"PATH": f"{PREFIX}/bin:{os.environ['PATH']}"}
WITHOUT_CCPROF = {"PATH": "/usr/bin:/bin"}


def recorded(tmp_path, compiler):
    write_files(tmp_path, PROJECT)
    project = tmp_path / "it's here"
    record(project, compiler, "-O2", "-Iinclude", "-D", "COUNT=700", "-Wall", "-MD", "-c", "slow.cpp", "-o", "slow.o")
    return project


@pytest.mark.parametrize("compiler", [CLANG.replace("clang", "clang++"), "g++-12"])
def test_the_folder_shows_the_cost_wherever_it_is_moved(tmp_path, compiler):
    project = recorded(tmp_path, compiler)
    result = ccprof(project, "reproduce", "grown", "-o", "out")
    assert b"The cost came back" in result.stdout and b"holds your source" in result.stderr
    folder = tmp_path / "moved $away"
    shutil.move(project / "out", folder)
    shutil.rmtree(project)
    script = (folder / "run.sh").read_text()
    assert " -O2 " in script and not any(word in script for word in ("-I", "-D", "-MD", "-Wall", "here"))
    assert (folder / "version.txt").read_text().splitlines()[0] in (folder / "README.md").read_text()
    before = sorted(folder.iterdir())
    run([folder / "run.sh"], "/")
    reduction = tmp_path / "reduction"
    for variables in (WITH_CCPROF, WITHOUT_CCPROF):
        run([folder / "interesting.sh"], "/", variables)
        for text in ("int grown(int x) { return x; }", "it does not compile"):
            write_files(reduction, {"source.ii": text})
            assert run([folder / "interesting.sh"], reduction, variables, check=False).returncode == 1
    assert sorted(folder.iterdir()) == before
    if "clang" in compiler:
        ir = (folder / "function.ll").read_text()
        assert "@_Z5growni(" in ir and "idle" not in ir
        run([folder / "interesting.sh", folder / "function.ll"], "/", WITH_CCPROF)


@pytest.mark.skipif(not FULL, reason="a reduction is slow")
def test_cvise_and_llvm_reduce_accept_the_script(tmp_path):
    project = recorded(tmp_path, "clang++-19")
    folder = tmp_path / "out"
    ccprof(project, "reproduce", "grown", "-o", folder)
    write_files(folder, {"lines.json": '{"first": [{"pass": "lines", "arg": "0"}], "main": [], "last": []}'})
    run(["cvise", "--pass-group-file", "lines.json", "./interesting.sh", "source.ii"], folder, WITH_CCPROF)
    assert "idle" not in (folder / "source.ii").read_text() and "unroll" in (folder / "source.ii").read_text()
    run(["llvm-reduce-19", "--delta-passes=attributes", "--test=./interesting.sh", "function.ll"], folder, WITH_CCPROF)
    assert len((folder / "reduced.ll").read_text()) < len((folder / "function.ll").read_text())


def test_a_crate_comes_with_its_sources_and_what_it_needs(tmp_path):
    project = tmp_path / "project"
    write_files(project, {
        "Cargo.toml": '[package]\nname = "top"\nversion = "1.0.0"\nedition = "2021"\n[dependencies]\nmid = { path = "mid" }\n',
        "src/lib.rs": 'pub mod slow;\npub const VERSION: &str = env!("CARGO_PKG_VERSION");',
        "src/slow.rs": "#[no_mangle] pub fn grown(mut x: u32) -> u32 {" + "x = x.wrapping_mul(mid::step(x));" * 600 + "x }",
        "mid/Cargo.toml": '[package]\nname = "mid"\nversion = "1.0.0"\nedition = "2021"\n[dependencies]\nlow = { path = "../low" }\n',
        "mid/src/lib.rs": "pub use low::step;",
        "low/Cargo.toml": '[package]\nname = "low"\nversion = "1.0.0"\n',
        "low/src/lib.rs": "#[inline(never)] pub fn step(x: u32) -> u32 { x + 1 }",
    })
    record(project, "cargo", "build", "--release", "--offline")
    assert b"The cost came back" in ccprof(project, "reproduce", "grown", "-o", tmp_path / "out").stdout
    shutil.rmtree(project)
    run([tmp_path / "out/run.sh"], "/")
    assert any("@grown(" in path.read_text() for path in (tmp_path / "out").glob("*.ll"))


def test_what_cannot_be_reproduced_is_refused_and_leaves_nothing(tmp_path):
    project = recorded(tmp_path, CLANG)

    def refusal(*arguments):
        result = ccprof(project, "reproduce", *arguments, check=False)
        assert result.returncode == 2 and not (project / "out").exists()
        return result.stderr.decode()

    assert "grown_too" in refusal("grow", "-o", "out") and "matches `absent`" in refusal("absent", "-o", "out")
    assert "is not empty" in refusal("grown", "-o", "include") and "-o" in refusal("grown")
    for log in (project / "ccprof-out").glob("*.cc*"):
        log.chmod(0o666)
    assert "give --trust" in refusal("grown", "-o", "out")
    ccprof(project, "reproduce", "slow.cpp", "-o", "whole", "--trust")
    (project / "include/rounds.h").write_text("")
    assert "`include/rounds.h` has changed" in refusal("grown", "-o", "out", "--trust")
