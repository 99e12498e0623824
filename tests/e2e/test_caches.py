"""Compiler caches: their compiles are seen or said to be missing, and counted objects stay out of them."""

import os
import shutil
import socket
import subprocess

import pytest
import support
from support import CLANG, record

TINY = support.WORKLOADS / "tiny.c"


@pytest.fixture
def sccache(tmp_path):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    variables = {"SCCACHE_DIR": tmp_path / "cache", "SCCACHE_SERVER_PORT": port}
    yield variables
    support.run(["sccache", "--stop-server"], tmp_path, variables, check=False)


def test_a_running_sccache_is_recognised(tmp_path, sccache):
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    assert support.start(["sccache", "--start-server"], tmp_path, sccache, **quiet).wait() == 0
    said = record(tmp_path, "sccache", CLANG, "-c", TINY, env=sccache).stderr
    assert b"run `sccache --stop-server`" in said


def test_an_sccache_that_the_build_starts_is_followed_until_the_end(tmp_path, sccache):
    said = record(tmp_path, "sccache", CLANG, "-c", TINY, env=sccache).stderr
    assert b"warning" not in said
    assert [unit["work"] > 0 for unit in support.units(tmp_path).values()] == [True]
    before = support.files_in(tmp_path / "ccprof-out")
    support.run(["sccache", CLANG, "-O2", "-c", TINY], tmp_path, sccache)
    assert support.files_in(tmp_path / "ccprof-out") == before


def is_counted(path):
    return b"ccprof_counters" in path.read_bytes()


@pytest.mark.parametrize("cache", ["sccache", "ccache"])
def test_a_cache_under_the_compilers_name_keeps_no_counted_object(tmp_path, sccache, cache):
    (tmp_path / "bin").mkdir()
    shutil.copy(shutil.which(cache), tmp_path / "bin" / CLANG)
    variables = {**sccache, "PATH": f"{tmp_path}/bin:{os.environ['PATH']}", "CCACHE_DIR": tmp_path / "cache"}
    command = [CLANG, "-c", TINY, "-o", "a.o"]
    for counted in (True, False, True):
        support.run(command, tmp_path, {**variables, **({"LD_PRELOAD": support.LIBRARY, "CCPROF_COUNT": 1} if counted else {})})
        assert is_counted(tmp_path / "a.o") == counted
    assert support.files_in(tmp_path / "cache")


def test_a_server_that_was_started_while_counting_adds_no_counters(tmp_path, sccache):
    variables = {**sccache, "LD_PRELOAD": support.LIBRARY, "CCPROF_COUNT": 1}
    assert support.start(["sccache", "--start-server"], tmp_path, variables, stdout=subprocess.DEVNULL).wait() == 0
    support.write_files(tmp_path, {"a.rs": "#[no_mangle] pub fn a() {}"})
    support.run(["sccache", CLANG, "-c", TINY, "-o", "a.o"], tmp_path, sccache)
    support.run("sccache rustc --crate-name a --crate-type lib --emit=link,dep-info --out-dir . a.rs".split(), tmp_path, sccache)
    assert not is_counted(tmp_path / "a.o") and not is_counted(tmp_path / "liba.rlib")
    assert "a compiler cache runs it" in support.warnings(tmp_path)


@pytest.mark.parametrize("command", [f"sccache {CLANG}", "clang"])
def test_a_static_sccache_is_named_as_the_cause(tmp_path, command):
    """No package has a static one, so this does what its client and its server do together."""
    source = f"""#include <stdlib.h>
        #include <string.h>
        #include <sys/wait.h>
        #include <unistd.h>
        int main(int n, char **v) {{
            v += !!strstr(v[0], "sccache");
            if (getenv("SCCACHE_START_SERVER") || unsetenv("LD_PRELOAD") || !fork()) execvp(v[0] = "{CLANG}", v);
            wait(0);
        }}"""
    support.compile_c(tmp_path, source, command.split()[0], "-static")
    said = record(tmp_path, *f"./{command} -c {TINY}".split()).stderr.decode()
    (warning,) = support.report(tmp_path)["warnings"]
    assert "sccache is linked statically and takes LD_PRELOAD" in warning and warning in said and "up to date" not in said
    assert (tmp_path / "tiny.o").exists() and support.units(tmp_path) == {}


def test_sccache_before_rustc_adds_no_units(tmp_path, sccache):
    support.write_files(tmp_path, {"Cargo.toml": '[package]\nname = "a"\nversion = "0.1.0"', "src/lib.rs": "pub fn a() {}"})
    record(tmp_path, "cargo", "build", "--offline", env={**sccache, "RUSTC_WRAPPER": "sccache", "CARGO_INCREMENTAL": 0})
    report = support.report(tmp_path)
    assert [(unit["name"], unit["output"][:17]) for unit in report["units"]] == [("a", "target/debug/deps")] and report["warnings"] == []


@pytest.mark.parametrize("compiler", [CLANG, "gcc"])
def test_text_that_ccache_has_preprocessed_goes_by_its_source(tmp_path, compiler):
    support.write_files(tmp_path, {"src/a.c": "int a;"})
    record(tmp_path, "ccache", compiler, "-c", "src/a.c", "-o", "b.o", env={"CCACHE_DIR": tmp_path / "cache", "CCACHE_NOCPP2": 1})
    assert any(row["command"].endswith(".i") or ".i " in row["command"] for row in support.processes(tmp_path))
    assert [(unit["name"], unit["output"]) for unit in support.report(tmp_path)["units"]] == [("src/a.c", "b.o")]


@pytest.mark.parametrize("cache", ["ccache", "sccache"])
def test_hits_and_misses_are_counted(tmp_path, cache, sccache):
    support.write_files(tmp_path, {f"{name}.c": f"int {name};" for name in "abc"})
    record(tmp_path, "sh", "-c", "".join(f"{cache} gcc -c {name}.c; " for name in "abcaa"), env={**sccache, "CCACHE_DIR": tmp_path / "cache"})
    hits, misses = (support.row(support.report(tmp_path), "caches", f"{cache} {answer}") for answer in ("hits", "misses"))
    assert (hits["count"], misses["count"]) == (2, 3) and hits["total_ns"] > 0 and misses["total_ns"] > misses["self_ns"]
