"""The release archive on glibc 2.28, with none of this system's libraries, and the conda package."""

import json
import re
import shutil

import pytest
import support
from support import CACHE, CLANG, ROOT

pytestmark = pytest.mark.skipif(not support.FULL, reason="scripts/test --full builds the packages")
SYSTEM = "/usr/lib/x86_64-linux-gnu"
SYSROOT = CACHE / "sysroot-2.28/x86_64-conda-linux-gnu/sysroot"
SOURCE = "template <int N> int fib() { if constexpr (N < 2) return N; else return fib<N - 1>() + fib<N - 2>(); }\nint main() { return fib<300>() == 1; }"
CRATE = 'pub fn words(text: &str) -> Vec<String> { text.split(\' \').map(|word| format!("{word:?}")).collect() }'


@pytest.fixture(scope="module")
def archive():
    return support.run([ROOT / "scripts/release"], ROOT).stdout.decode().strip()


@pytest.fixture(scope="module")
def old(archive, tmp_path_factory):
    """Runs a command where the only libraries are glibc 2.28, libgcc_s, and the zlib that rustc needs."""
    top = tmp_path_factory.mktemp("old")
    support.run(["tar", "-xf", archive, "--strip-components=1"], top)
    shutil.copytree(SYSROOT / "lib64", top / "system", symlinks=True)
    for name in ("libgcc_s.so.1", "libz.so.1"):
        shutil.copy(CACHE / "release/lib" / name, top / "system")
    script = f'mount --bind {top}/system {SYSTEM} && PATH={top}/bin LD_LIBRARY_PATH={SYSTEM} exec "$@"'
    run = lambda folder, *command, **options: support.run(["unshare", "--map-root-user", "--mount", "sh", "-c", script, "sh", *command], folder, **options)
    assert b"version 2.28" in run(top, f"{SYSTEM}/libc.so.6").stdout
    return run


@pytest.mark.parametrize(
    "command, glob, section, name",
    [
        (["clang-20/bin/clang", "-std=c++17", "-O2", "-c", "a.cpp"], "clang::Sema::InstantiateFunctionDefinition*", "template_sets", "fib<$>"),
        (["gcc-13/bin/x86_64-conda-linux-gnu-g++", "-std=c++17", "-O2", "-c", "a.cpp"], "cleanup_tree_cfg*", "template_sets", "fib<$>"),
        (["rust-1.94/bin/rustc", "-O", "--crate-type=lib", "--emit=obj", "a.rs"], "*rustc_hir_typeck::typeck*", "items", "a::words"),
    ],
    ids=["clang", "gcc", "rustc"],
)
def test_it_sees_inside_each_compiler(old, tmp_path, command, glob, section, name):
    support.write_files(tmp_path, {"a.cpp": SOURCE, "a.rs": CRATE})
    command = [CACHE / command[0], *command[1:]]
    old(tmp_path, *command)
    plain = (tmp_path / "a.o").read_bytes()
    (tmp_path / "a.o").unlink()
    old(tmp_path, "ccprof", "record", "--sample=1000", "--probe", glob, "--", *command)
    assert (tmp_path / "a.o").read_bytes() == plain
    report = json.loads(old(tmp_path, "ccprof", "report", "--format", "json").stdout)
    assert all("never fired" in warning for warning in report["warnings"]) and support.row(report, section, name)["total_ns"] > 0
    assert report["passes"] and report["functions"] and report["probes"][0]["count"] > 0
    assert any(row["total_ns"] > row["self_ns"] and row["name"][0] != "[" for row in report["samples"])
    for words in ("diff ccprof-out ccprof-out", "report -o a.html", "export --format sqlite -o a.db", "export --format chrome -o a.json.gz"):
        old(tmp_path, "ccprof", *words.split())


def test_it_counts_a_program_and_writes_a_trace(old, tmp_path):
    (tmp_path / "a.c").write_text("int main(int n, char **v) {\n  for (int i = 0; i < 40; i++)\n    n++;\n  return n == 0;\n}\n")
    compile_it = [CACHE / "clang-20/bin/clang", "-c", "a.c"]
    old(tmp_path, "ccprof", "record", "--count", "--traces", "--", *compile_it)
    support.run(["cc", f"--sysroot={SYSROOT}", f"-B{SYSROOT}/usr/lib64", f"-L{SYSROOT}/usr/lib64", "a.o"], tmp_path)
    old(tmp_path, "./a.out", env={"CCPROF_DIR": tmp_path / "ccprof-out"})
    assert support.only_trace(tmp_path / "ccprof-out").totals["OptFunction"]
    assert re.search(rb"40\b.*n\+\+", old(tmp_path, "ccprof", "report", "--source", "a.c").stdout)


def test_no_library_of_its_own_has_a_name_that_a_compiler_could_ask_for(archive):
    names = re.findall(r"[^/\n]+\.so\b.*", support.run(["tar", "-tf", archive], "/").stdout.decode())
    assert len(names) > 10 and all(name.startswith("libccprof") for name in names)


def test_the_conda_package(archive, tmp_path):
    build = [CACHE / "rattler-build/bin/rattler-build", "build", "-r", ROOT / "conda", "-c", "conda-forge", "--output-dir", "channel"]
    support.run(build, tmp_path, {"ARCHIVE": archive})
    support.run(["micromamba", "create", "-y", "-p", tmp_path / "prefix", "--override-channels", "-c", f"file://{tmp_path}/channel", "-c", "conda-forge", "ccprof"], tmp_path)
    program = tmp_path / "prefix/bin/ccprof"
    (package,) = (tmp_path / "prefix/conda-meta").glob("ccprof-*.json")
    assert support.run([program, "--version"], "/").stdout.decode().split() == package.name.split("-")[:2]
    support.run([program, "record", CLANG, "-O2", "-c", support.WORKLOADS / "tiny.c"], tmp_path)
    assert support.report(tmp_path)["units"][0]["backend_ns"] > 0 and support.warnings(tmp_path) == ""
