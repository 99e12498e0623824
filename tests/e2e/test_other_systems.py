"""Programs on another C library or loader, or as another user: unharmed, and recorded or said not to be."""

import json
import os
import re
import shutil
import tempfile
from pathlib import Path

import pytest
import support
from support import CLANG, assert_unharmed, ccprof, record

TINY = support.WORKLOADS / "tiny.c"
COMPILE = f"{shutil.which(CLANG)} -O2 -c {TINY}"
STATIC_PARENT = """#include <unistd.h>
    #include <sys/wait.h>
    int main(int n, char **v) { if (!fork()) execv(v[1], v + 1); wait(&n); return WEXITSTATUS(n); }"""
as_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root can become another user")


def sysroot(version):
    return support.CACHE / f"sysroot-{version}/x86_64-conda-linux-gnu/sysroot"


def build_on(version, folder, source, *flags):
    """The program has that glibc's loader."""
    root = sysroot(version)
    paths = [f"--sysroot={root}", f"-B{root}/usr/lib64", f"-L{root}/usr/lib64", f"-Wl,-rpath,{root}/lib64,--disable-new-dtags"]
    return support.compile_c(folder, source, "program", *paths, f"-Wl,--dynamic-linker={root}/lib64/ld-linux-x86-64.so.2", *flags)


def symbols(path, *options):
    return [line.split()[-2:] for line in support.run(["nm", "-D", *options, path], "/").stdout.decode().splitlines()]


def assert_loads_on_the_oldest_glibc(library):
    there = {name.partition("@")[0] for _, name in symbols(sysroot("2.17") / "lib64/libc.so.6", "--defined-only")}
    needed = {name for kind, name in symbols(library, "--undefined-only") if kind == "U"}
    assert "malloc" in needed and needed <= there
    assert not re.search(b"VERNEED|RELR", support.run(["readelf", "-d", library], "/").stdout)


def test_the_library_needs_nothing_that_the_oldest_glibc_lacks():
    assert_loads_on_the_oldest_glibc(support.LIBRARY)


def test_nor_does_one_that_is_built_on_a_new_glibc_with_a_distributions_flags(tmp_path):
    flags = f"CFLAGS=-O1 -D_FORTIFY_SOURCE=3 -fstack-protector-strong -isystem {sysroot('2.39')}/usr/include"
    support.run([support.ROOT / "configure", flags, "LDFLAGS=-Wl,-z,now,-z,pack-relative-relocs,--as-needed"], tmp_path)
    support.run(["make", "-j2", "libccprof.so"], tmp_path)
    assert_loads_on_the_oldest_glibc(tmp_path / "libccprof.so")


@pytest.mark.parametrize("version", ["2.17", "2.28", "2.39"])
@pytest.mark.parametrize("way", ["its own loader", "by hand", "a static parent"])
def test_a_program_on_another_glibc_runs_and_its_children_are_recorded(tmp_path, version, way):
    source = f'#include <stdlib.h>\n#include <unistd.h>\nint main(void) {{ return fork() ? wait(0), 7 : execl("/bin/sh", "sh", "-c", "{COMPILE}", NULL); }}'
    libraries = sysroot(version) / "lib64"
    before = {
        "its own loader": [],
        "by hand": [libraries / "ld-linux-x86-64.so.2", "--library-path", libraries],
        "a static parent": [support.compile_c(tmp_path, STATIC_PARENT, "static", "-static")],
    }[way]
    command = ["sh", "-c", '"$@"; echo $?', "sh", *before, build_on(version, tmp_path, source, "-w")]
    recording, result = assert_unharmed(tmp_path, {}, command, {"LD_BIND_NOW": 1, "CCPROF_SAMPLE": 50})
    report = support.report(recording, ".")
    assert (result.stdout, report["warnings"]) == (b"7\n", []) and report["units"][0]["backend_ns"] > 0


@pytest.mark.parametrize("version", ["2.17", "2.28"])
def test_threads_of_a_library_that_brings_the_old_libpthread_late(tmp_path, version):
    plugin = """#include <pthread.h>\n#include <signal.h>
        static void *work(void *mask) { return (void *)(long)(5 + pthread_sigmask(SIG_BLOCK, 0, mask)); }
        long run(void) { pthread_t t; sigset_t s; void *r = 0; if (!pthread_create(&t, 0, work, &s)) pthread_join(t, &r); return (long)r; }"""
    build_on(version, tmp_path, plugin, "-shared", "-fPIC", "-pthread").rename(tmp_path / "plugin.so")
    main = f'#include <dlfcn.h>\nint main(void) {{ return ((long (*)(void))dlsym(dlopen("{tmp_path}/plugin.so", RTLD_NOW), "run"))(); }}'
    assert assert_unharmed(tmp_path, {}, [build_on(version, tmp_path, main, "-ldl")])[1].returncode == 5


def test_a_clang_on_a_loader_of_its_own_is_seen_from_inside(tmp_path):
    loader = sysroot("2.39") / "lib64"
    record(tmp_path, loader / "ld-linux-x86-64.so.2", "--library-path", f"{loader}:/usr/lib/x86_64-linux-gnu", *COMPILE.split())
    report = support.report(tmp_path)
    assert report["units"][0]["backend_ns"] > 0 and report["warnings"] == []


def test_on_musl_it_stands_aside(tmp_path):
    source = '#include <stdio.h>\n#include <stdlib.h>\nint main(void) { printf("%d", system("exit 3")); return 4; }'
    program = support.compile_c(tmp_path, source, "program", compiler="musl-gcc")
    static = support.compile_c(tmp_path, STATIC_PARENT, "static", "-static")
    _, result = assert_unharmed(tmp_path, {}, [static, program])
    assert (result.returncode, result.stdout) == (4, b"768")
    assert b"uses another C library" in record(tmp_path, "sh", "-c", f"{program}; true").stderr


@pytest.fixture
def public():
    """A folder that any user can work in, with a copy of ccprof that any can run."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        folder.chmod(0o777)
        shutil.copytree(support.PREFIX, folder / "prefix")
        support.write_files(folder, {"a.c": "int a;", "b.c": "int b;"})
        yield folder


def record_publicly(folder, *arguments):
    return support.run([folder / "prefix/bin/ccprof", "record", *arguments], folder).stderr.decode()


NOBODY = "setpriv --reuid=65534 --regid=65534 --clear-groups"


@as_root
@pytest.mark.parametrize("become", ["sudo -u nobody", "runuser -u nobody --", NOBODY])
def test_compiles_by_another_user_are_recorded(public, become):
    record_publicly(public, "sh", "-c", f"{become} {CLANG} -c a.c && sudo -u daemon gcc -c b.c")
    units = support.units(public)
    assert set(units) == {"a.c", "b.c"} and units["a.c"]["work"] > 0 and support.warnings(public) == ""
    assert (public / "a.o").stat().st_uid == 65534
    assert support.run(["sudo", "-u", "bin", "touch", "ccprof-out/x"], public, check=False).returncode != 0


@as_root
@pytest.mark.parametrize("case, cause", [("folder", "another user (uid 65534)"), ("library", "could not be read there"), ("static", "another user (uid 65534)")])
def test_a_user_who_cannot_be_recorded_is_named_and_diff_refuses(public, tmp_path, case, cause):
    become = NOBODY
    if case == "static":
        become = support.compile_c(public, "#include <unistd.h>\nint main(int n, char **v) { return setuid(65534) || execvp(v[1], v + 1); }", "drop", "-static")
    (public / "prefix").chmod(0o700 if case == "library" else 0o755)
    folder = tmp_path / "out" if case == "folder" else public / "out"
    said = record_publicly(public, "-o", folder, "sh", "-c", f"{CLANG} -c b.c; {become} {CLANG} -c a.c 2>&1")
    assert cause in said and cause in support.warnings(folder, ".") and (public / "a.o").exists()
    assert cause in ccprof(folder, "diff", ".", ".", check=False).stderr.decode()


@as_root
def test_a_set_user_id_program_is_said_to_hide_what_it_runs(public):
    shutil.copy("/usr/bin/env", public / "raise")
    (public / "raise").chmod(0o4711)
    said = support.run([*NOBODY.split(), public / "prefix/bin/ccprof", "record", "sh", "-c", f"./raise {CLANG} -c a.c; true"], public).stderr
    assert b"raise: is set-user-ID" in said and b"up to date" not in said


@pytest.mark.parametrize("option", ["", "-R"])
def test_a_folder_that_turns_read_only_is_named_as_the_cause(public, option):
    script = f"{CLANG} -c a.c; chmod {option} a-w ccprof-out; {CLANG} -c b.c; true"
    become = NOBODY.split() if os.geteuid() == 0 else []
    said = support.run([*become, public / "prefix/bin/ccprof", "record", "sh", "-c", script], public).stderr.decode()
    support.run(["chmod", "-R", "u+w", "ccprof-out"], public)
    assert "became read-only" in said and "became read-only" in support.warnings(public) and "LLVM" not in said
    refusal = ccprof(public, "diff", "ccprof-out", "ccprof-out", check=False)
    assert refusal.returncode == 2 and b"became read-only" in refusal.stderr


def test_libibertys_headers_may_lie_as_on_red_hat(tmp_path):
    (tmp_path / "include").mkdir()
    for name in ("demangle.h", "libiberty.h", "ansidecl.h"):
        shutil.copy(f"/usr/include/libiberty/{name}", tmp_path / "include")
    users = [path for path in support.ROOT.glob("profile/**/*.c") if "util/libiberty.h" in path.read_text()]
    targets = "ccprof" if support.FULL else " ".join(str(path.relative_to(support.ROOT).with_suffix(".o")) for path in users)
    script = f"mount -t tmpfs none /usr/include/libiberty && {support.ROOT}/configure CFLAGS=-O0 CPPFLAGS=-I$PWD/include && make -j2 {targets}"
    assert users
    support.run(["unshare", "--map-root-user", "--mount", "sh", "-c", script], tmp_path)
    assert f"{tmp_path}/include/demangle.h" in "".join(path.read_text() for path in tmp_path.rglob("*.Po"))
    assert not support.FULL or b"area(int)" in support.run(["./ccprof", "report", "--section=functions", support.ROOT / "tests/samples/released-1/recording"], tmp_path).stdout


@pytest.mark.skipif(not support.FULL, reason="it builds all of ccprof again")
def test_a_ccprof_that_clang_built_records_each_compiler_unharmed(tmp_path):
    support.run(["sh", "-c", f"{support.ROOT}/configure CC={CLANG} --prefix=$PWD/prefix && make -j2 install"], tmp_path)
    library = tmp_path / "prefix/lib/libccprof.so"
    assert b"clang version" in support.run(["readelf", "-p", ".comment", library], "/").stdout
    files = {"a.cpp": "#include <map>\nint f(std::map<int, int> &m) { return m[1]; }", "a.rs": "pub fn f(n: u8) -> String { n.to_string() }"}
    for command in ([CLANG, "-O2", "-c", "a.cpp"], ["g++", "-O2", "-c", "a.cpp"], ["rustc", "-O", "--crate-type=lib", "a.rs"]):
        (tmp_path / command[0]).mkdir()
        recording, result = assert_unharmed(tmp_path / command[0], files, command, {"LD_PRELOAD": library, "CCPROF_GRANULARITY": 0})
        report = json.loads(support.run([tmp_path / "prefix/bin/ccprof", "report", "--format", "json", recording], "/").stdout)
        assert result.returncode == 0 and report["units"][0]["backend_ns"] > 0 and report["warnings"] == []
