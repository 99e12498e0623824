"""Whatever the system does, the build's result is the same, the recording opens, and a loss is told."""

import itertools
import random
import resource
import shutil
import time

import pytest
import support
from support import CLANG, INPUTS, PREFIX, assert_unharmed, ccprof

FILES = {"a.c": "int f(int n) { return n + 1; }", "a.rs": "pub fn f(n: u8) -> u8 { n + 1 }"}
EVERY_EVENT = {"CCPROF_GRANULARITY": 0}
COMPILES = {"clang": [CLANG, "-O2", "-c", "a.c"], "rustc": ["rustc", "-O", "--crate-type=lib", "a.rs"]}


def losses(recording):
    return "\n".join(support.report(recording, ".")["warnings"])


@pytest.fixture(scope="module")
def shim(tmp_path_factory):
    folder = tmp_path_factory.mktemp("shim")
    support.run(["cc", "-D_GNU_SOURCE", "-shared", "-fPIC", INPUTS / "fail_call.c", "-o", "fail.so"], folder)
    return folder / "fail.so"


@pytest.mark.parametrize("folder", ["/proc/absent/out", "/dev/null", "a.c/out", "x" * 5000])
def test_a_folder_that_cannot_be_written(tmp_path, folder):
    _, result = assert_unharmed(tmp_path, FILES, [CLANG, "-c", "a.c"], {"CCPROF_DIR": folder})
    assert result.returncode == 0


@pytest.mark.parametrize("kilobytes", [8, 64, 200])
def test_a_file_size_limit(tmp_path, kilobytes):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (kilobytes * 1024,) * 2)

    files = {"a.cpp": "#include <vector>\nint f() { return 1; }"}
    command = [CLANG, "-O2", "-c", "a.cpp"]
    recording, result = assert_unharmed(tmp_path, files, command, EVERY_EVENT, preexec_fn=limit)
    assert result.returncode == 0
    assert not list(recording.glob("*.ccpart")) and "File too large" in losses(recording)


@pytest.mark.parametrize(
    "fault, note",
    [
        ("disk-full", None),
        ("disk-fills", "recording stopped before the compile did: No space left on device"),
        ("code-is-read-only", "the code generator's passes are missing: the system forbids"),
    ],
)
def test_a_hostile_system(tmp_path, shim, clang, fault, note):
    variables = {"LD_PRELOAD": f"{shim} {support.LIBRARY}", "FAIL": fault, **EVERY_EVENT}
    files = {"a.cpp": "#include <vector>\nint f() { return std::vector<int>(3)[1]; }"}
    recording, result = assert_unharmed(tmp_path, files, [clang, "-O2", "-c", "a.cpp"], variables)
    assert result.returncode == 0
    if note:
        trace = support.only_trace(recording)
        trace.assert_nested()
        assert any(said.startswith(note) for said in trace.notes)
        assert not any("did not end" in said for said in trace.notes)
    else:
        assert "could not be recorded: No space left on device" in losses(recording)


@pytest.mark.parametrize(
    "compiler, function",
    [*itertools.product(COMPILES, ["mmap", "mprotect"]), *itertools.product(["clang"], ["malloc", "calloc", "realloc"])],
)
def test_each_call_fails_in_turn(tmp_path, shim, compiler, function):
    def results(variables):
        shutil.rmtree(tmp_path)
        support.write_files(tmp_path / "work", FILES)
        result = support.run(COMPILES[compiler], tmp_path / "work", variables)
        return result.stdout, result.stderr, support.files_in(tmp_path / "work")

    def record_failing(call):
        variables = {"LD_PRELOAD": f"{shim} {support.LIBRARY}", "CCPROF_DIR": tmp_path / "recording"}
        assert results({**variables, "FAIL": function, "FAIL_AT": call}) == plain, call
        report = support.report(tmp_path, "recording")
        return {row["name"] for section in ("units", "passes", "phases") for row in report[section]} - {"(waiting)"}, report["warnings"]

    plain = results({})
    whole, _ = record_failing(0)
    # Past the first few, one allocation for a name is like the next.
    for call in [*range(1, 60 if support.FULL else 24), 100, 300]:
        seen, warnings = record_failing(call)
        assert seen == whole or warnings, call
        if not (tmp_path / "failed").exists():
            break
    assert call > 1


@pytest.mark.parametrize("limit", [3, 4, 5, 6, 7])
def test_few_descriptors(tmp_path, limit):
    script = f"{CLANG} -c a.c -o first.o; ulimit -n {limit}; {CLANG} -O2 -c a.c; true"
    recording, _ = assert_unharmed(tmp_path, FILES, ["sh", "-c", script])
    units = support.report(recording, ".")["units"]
    assert len(units) == 2 or "Too many open files" in losses(recording)


@pytest.mark.parametrize("kilobytes", [16, 100, 300])
def test_a_disk_that_really_fills(tmp_path, kilobytes):
    support.write_files(tmp_path, {"a.cpp": "#include <vector>\nint f() { return std::vector<int>(3)[1]; }", "small/empty": ""})
    build = f"for n in 1 2 3; do {CLANG} -O2 -c a.cpp -o $n.o; done; for n in $(seq 100); do /bin/true; done"
    support.run([CLANG, "-O2", "-c", "a.cpp"], tmp_path)
    script = f"mount -t tmpfs -o size={kilobytes}k none small && {support.CCPROF} record -o small/out --granularity 0 sh -c '{build}' && cp -r small/out kept"
    result = support.run(["unshare", "--map-root-user", "--mount", "sh", "-c", script], tmp_path)
    assert {(tmp_path / f"{name}.o").read_bytes() for name in "a123"} == {(tmp_path / "a.o").read_bytes()}
    assert b"No space left on device" in result.stderr and "No space left on device" in losses(tmp_path / "kept")
    assert ccprof(tmp_path, "diff", "kept", "kept", check=False).returncode == 2


def test_a_folder_that_is_removed_in_the_middle_of_a_compile(tmp_path):
    files = {**FILES, "slow.cpp": '#include <vector>\n#include "gate"\nstd::vector<int> v(3);'}
    script = f'mkfifo gate; {CLANG} -O2 -c slow.cpp & (rm -rf "${{CCPROF_DIR-none}}"; echo) >gate; wait; rm gate; {CLANG} -c a.c'
    recording, result = assert_unharmed(tmp_path, files, ["sh", "-c", script], EVERY_EVENT)
    assert result.returncode == 0 and "removed during the build" in losses(recording)
    assert [unit["name"][-3:] for unit in support.report(recording, ".")["units"]] == ["a.c"]


def test_forks_while_threads_record(tmp_path):
    support.run(["g++", f"-I{PREFIX}/include", INPUTS / "forks_with_threads.cpp", f"-L{PREFIX}/lib", "-lccprof-api", "-o", "forks"], tmp_path)
    recording, result = assert_unharmed(tmp_path, {}, [tmp_path / "forks"])
    assert result.stdout == b"0 failures\n"
    totals = support.only_trace(recording).totals
    assert "parent" in totals and "child" not in totals


@pytest.mark.parametrize("compiler", COMPILES)
def test_sigkill_at_random_moments(tmp_path, compiler):
    support.write_files(tmp_path, FILES)
    # rustup's proxy would take the signal for the compiler.
    command = [support.run(["rustc", "--print=sysroot"], "/").stdout.decode().strip() + "/bin/rustc" if compiler == "rustc" else CLANG, *COMPILES[compiler][1:]]
    begun = time.monotonic()
    support.preloaded(command, tmp_path, EVERY_EVENT)
    whole_seconds = time.monotonic() - begun
    chance = random.Random(9)
    for turn in range(300 if support.FULL else 25):
        recording = tmp_path / str(turn)
        process = support.start(command, tmp_path, {"LD_PRELOAD": support.LIBRARY, "CCPROF_DIR": recording, **EVERY_EVENT})
        time.sleep(chance.uniform(0.2, 1) * whole_seconds)
        process.kill()
        status = process.wait()
        if any(path.stat().st_size for path in recording.glob("*.ccproc")):
            report = support.report(recording, ".")
            assert {unit["status"] for unit in report["units"]} <= ({"ok", "killed"} if status else {"ok"})
            assert all("the file is empty" in warning or warning.startswith("the build was") for warning in report["warnings"])
            assert all(trace.events for trace in support.traces_in(recording))


def test_a_hundred_compilers_at_once(tmp_path):
    support.write_files(tmp_path, FILES)
    support.run([CLANG, "-c", "a.c"], tmp_path)
    support.preloaded(["sh", "-c", f"for n in $(seq 100); do {CLANG} -c a.c -o $n.o & done; wait"], tmp_path)
    assert len({path.read_bytes() for path in tmp_path.glob("*.o")}) == 1
    outputs = {trace.spans[-1]["detail"] for trace in support.traces_in(tmp_path / "ccprof-out")}
    assert outputs == {f"{n}.o" for n in range(1, 101)}
    assert len(support.report(tmp_path)["units"]) == 100 and losses(tmp_path / "ccprof-out") == ""


def test_no_symbolic_link_in_the_folder_is_followed(tmp_path):
    support.write_files(tmp_path, {**FILES, "precious": "mine"})
    support.record(tmp_path, *COMPILES["rustc"])
    names = [path.name for path in tmp_path.glob("ccprof-out/*.ccfind")]
    assert names
    links = " ".join(f"ccprof-out/{name}" for name in [".gitignore", *names, *(name + ".ccpart" for name in names)])
    script = f"for link in {links} ccprof-out/*.ccproc; do ln -sf ../precious $link; done; rustc --crate-type=lib a.rs; {CLANG} -c a.c"
    support.record(tmp_path, "sh", "-c", script)
    assert (tmp_path / "precious").read_text() == "mine" and (tmp_path / "a.o").exists()


def test_a_cache_that_others_can_write_is_not_trusted(tmp_path):
    def phases_with_blank_cache(mode):
        for cache in tmp_path.glob("ccprof-out/*.ccfind"):
            cache.write_bytes(bytes(cache.stat().st_size))
            cache.chmod(mode)
        support.preloaded(COMPILES["rustc"], tmp_path)
        return {row["name"] for row in support.report(tmp_path)["phases"]}

    support.write_files(tmp_path, FILES)
    assert ["analysis" in phases_with_blank_cache(mode) for mode in (0, 0o644, 0o664, 0o646)] == [True, False, True, True]
