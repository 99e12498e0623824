"""The tree of processes: it is followed everywhere, and no program is the worse for it."""

import os
import resource
import shutil

import pytest
import support
from support import CLANG, record

TINY = support.WORKLOADS / "tiny.c"
WAYS = """execl execle execlp execv execve execvp execvpe execveat fexecve vfork null-environment
          posix_spawn posix_spawnp system popen""".split()


def build(folder, name, *flags, compiler="cc"):
    source = support.INPUTS / "launcher.c"
    support.run([compiler, "-D_GNU_SOURCE", *flags, source, "-o", name], folder)
    return folder / name


@pytest.fixture(scope="module")
def launcher(tmp_path_factory):
    return build(tmp_path_factory.mktemp("launcher"), "launcher")


def tree(folder):
    return [(row["parent"], row["name"]) for row in support.processes(folder)]


@pytest.mark.parametrize("way", WAYS)
def test_each_way_to_start_a_program_is_followed(tmp_path, launcher, way):
    assert record(tmp_path, launcher, way, "/bin/ls", "absent", check=False).returncode == 2
    _, child = support.processes(tmp_path)
    assert (child["parent"], child["command"]) == ("launcher", "/bin/ls absent")
    assert (child["status"], child["exit_code"], child["folder"]) == ("failed", 2, str(tmp_path))


@pytest.mark.parametrize("way", ["execl", "execle", "execlp", "execv", "execve"])
def test_each_way_to_wait_tells_of_a_killed_child(tmp_path, launcher, way):
    (tmp_path / "die").write_text("kill -9 $$")
    assert record(tmp_path, launcher, way, "/bin/sh", "die", check=False).returncode == 137
    assert support.processes(tmp_path)[1]["signal"] == 9


@pytest.mark.parametrize("flags, status", [([], 8), (["-DOLD_SPAWN"], 5)])
def test_each_version_of_posix_spawn_keeps_its_meaning(tmp_path, flags, status):
    """Only the old one gives a file without #! to the shell. 8 is ENOEXEC."""
    (tmp_path / "script").write_text("exit 5")
    (tmp_path / "script").chmod(0o755)
    command = [build(tmp_path, "launcher", *flags), "posix_spawn", "./script", "x"]
    assert support.run(command, tmp_path, check=False).returncode == status
    assert record(tmp_path, *command, check=False).returncode == status


def test_errno_and_the_environment_are_left_as_libc_leaves_them(tmp_path):
    source = support.INPUTS / "libc_manners.c"
    support.run(["cc", "-D_GNU_SOURCE", source, "-o", "manners"], tmp_path)
    result = support.preloaded(["./manners"], tmp_path)
    assert (result.stdout, result.stderr) == (b"unset\n", b"spawn: No such file or directory\n")


def test_times_and_memory_are_each_processs_own(tmp_path):
    hog = "import subprocess, time\nb = b'x' * (200 << 20)\nwhile time.process_time() < 0.5: pass\n"
    (tmp_path / "hog.py").write_text(hog + "subprocess.run(['sleep', '0.3'])")
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    record(tmp_path, "sh", "-c", "/usr/bin/python3 hog.py; true")
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    shell, python, sleep = support.processes(tmp_path)
    used_ns = (after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime) * 1e9
    assert python["cpu_ns"] >= 0.5e9 and shell["cpu_ns"] + python["cpu_ns"] + sleep["cpu_ns"] <= used_ns
    assert python["peak_rss_bytes"] > 200 << 20
    assert 0 < sleep["peak_rss_bytes"] < 20 << 20 and 0 < shell["peak_rss_bytes"] < 20 << 20
    assert shell["wall_ns"] > python["wall_ns"] > sleep["wall_ns"] >= 0.3e9
    totals = support.report(tmp_path)["build"]
    assert (totals["processes"], totals["wall_ns"]) == (3, shell["wall_ns"])
    assert totals["cpu_ns"] == shell["cpu_ns"] + python["cpu_ns"] + sleep["cpu_ns"]


def test_subshells_and_exec_add_no_processes(tmp_path):
    record(tmp_path, "bash", "-c", "(cd /; (env nice /bin/true; :); :) | cat; :")
    assert sorted(tree(tmp_path), key=str) == [("bash", "cat"), ("bash", "true"), (None, "bash")]


def test_a_bare_preload_gives_the_same_recording_in_one_folder(tmp_path):
    files = {"Makefile": "all:\n\t$(MAKE) -C sub\n", "sub/Makefile": f"all:\n\t{CLANG} -c a.c\n"}
    support.write_files(tmp_path, {**files, "sub/a.c": "int a;"})
    record(tmp_path, "make")
    recorded = tree(tmp_path), list(support.units(tmp_path))
    assert recorded == ([(None, "make"), ("make", "make"), ("make", CLANG)], ["sub/a.c"])

    shutil.rmtree(tmp_path / "ccprof-out")
    relative = os.path.relpath(support.LIBRARY, tmp_path)
    assert support.run(["make"], tmp_path, {"LD_PRELOAD": relative}).stderr == b""
    assert (tree(tmp_path), list(support.units(tmp_path))) == recorded
    assert not (tmp_path / "sub/ccprof-out").exists()


def test_a_step_can_choose_its_own_folder(tmp_path):
    record(tmp_path, "sh", "-c", f"CCPROF_DIR=own {CLANG} -c {TINY}; true")
    assert len(support.units(tmp_path, "own")) == 1


def test_the_builds_own_preload_stays_and_stays_first(tmp_path):
    source = '#include <stdio.h>\n__attribute__((constructor)) void hi(void) { puts("theirs"); }'
    support.run(["cc", "-shared", "-fPIC", "-xc", "-", "-o", "a.so"], tmp_path, input=source.encode())
    result = record(tmp_path, "sh", "-c", "LD_PRELOAD=./a.so printenv LD_PRELOAD; true")
    assert result.stdout.decode() == f"theirs\n./a.so:{os.path.realpath(support.LIBRARY)}\n"
    assert tree(tmp_path) == [(None, "sh"), ("sh", "printenv")]


def test_no_environment_variable_is_stored(tmp_path):
    record(tmp_path, "sh", "-c", f"{CLANG} {TINY}", env={"TOKEN": "hunter2"})
    stored = b"".join(support.files_in(tmp_path / "ccprof-out").values())
    exported = support.ccprof(tmp_path, "export", "--format", "chrome").stdout
    assert b"tiny.c" in stored and b"hunter2" not in stored + exported


def test_a_long_command_line_is_kept_whole(tmp_path):
    words = [f"word{i}" for i in range(50000)]
    record(tmp_path, "true", *words)
    assert support.processes(tmp_path)[0]["command"] == " ".join(["true", *words])


@pytest.mark.parametrize("lister", ["ldd", "ld.so --list"])
def test_the_loader_does_not_list_the_library(tmp_path, lister):
    listed = record(tmp_path, *lister.split(), "/bin/true").stdout
    assert b"libc.so" in listed and b"ccprof" not in listed


def test_a_static_program_is_listed_and_its_children_are_followed(tmp_path):
    source = b"""#include <unistd.h>
        #include <sys/wait.h>
        int main(int n, char **v) { if (!fork()) execv(v[1], v + 1); wait(0); return 3; }"""
    support.run(["cc", "-static", "-xc", "-", "-o", "static"], tmp_path, input=source)
    for first in ([], ["sh", "-c", '"$@"; exit', "sh"], ["make", "-sf", "/dev/stdin"]):
        command = ["./static", f"/usr/bin/{CLANG}", "-c", str(TINY)]
        makefile = f"all:\n\t{' '.join(command)}".encode()
        record(tmp_path, *first, *([] if "make" in first else command), input=makefile, check=False)
        static, compiler = support.processes(tmp_path)[-2:]
        assert (static["name"], static["exit_code"], compiler["parent"]) == ("static", 3, "static")
        assert len(support.units(tmp_path)) == 1


def test_an_exec_that_fails_leaves_no_process(tmp_path, launcher):
    static = build(tmp_path, "static", "-static")
    static.chmod(0o644)
    assert record(tmp_path, launcher, "execve", static, "x", check=False).returncode == 99
    assert tree(tmp_path) == [(None, "launcher")]


@pytest.mark.parametrize(
    "compiler, flags, warning",
    [
        ("cc", "-m32", "32-bit"),
        ("cc", "-m32 -static", None),
        ("cc", "-fsanitize=address", "AddressSanitizer"),
        ("cc", "-fsanitize=undefined", None),
        ("cc", "-fsanitize=leak", None),
        ("clang-14", "-fsanitize=address", None),
        ("clang-14", "-fsanitize=memory", None),
        ("clang-14", "-fsanitize=thread", None),
    ],
)
def test_unusual_programs_run_as_before(tmp_path, compiler, flags, warning):
    program = build(tmp_path, "program", *flags.split(), compiler=compiler)
    (tmp_path / "script").write_text(f"#!{program} execve\n")
    (tmp_path / "script").chmod(0o755)
    script = f"{program} execv /bin/echo a; {program} posix_spawn /bin/echo b; ./script; echo $?"
    # Old sanitizers fail at random where the kernel randomises more address bits than they expect.
    command = ["setarch", "-R", "sh", "-c", f"({script}) 2>&1"]
    assert record(tmp_path, *command).stdout == support.run(command, tmp_path).stdout == b"a\nb\n98\n"
    assert [name for _, name in tree(tmp_path)].count("program") >= 2
    warnings = support.report(tmp_path)["warnings"]
    assert [warning in said for said in warnings] == ([True] if warning else [])


def test_a_sanitized_program_runs_under_a_bare_preload(tmp_path):
    program = build(tmp_path, "program", "-fsanitize=address")
    result = support.run(
        ["setarch", "-R", "env", f"LD_PRELOAD={support.LIBRARY}", program, "execv", "/bin/echo", "a"], tmp_path
    )
    assert (result.stdout, result.stderr) == (b"a\n", b"")


def test_gccs_steps_are_one_unit_and_its_link_has_times_only(tmp_path):
    support.write_files(tmp_path, {"src/a.c": "int main(void) { return 0; }", "b.cpp": "int b;"})
    record(tmp_path, "sh", "-c", "gcc -MD -c src/a.c && g++ -pipe -c b.cpp && gcc a.o b.o -o app")
    units = support.units(tmp_path)
    assert {name: (unit["kind"], unit["tool"], unit["output"]) for name, unit in units.items()} == {
        "src/a.c": ("compile", "gcc", "a.o"),
        "b.cpp": ("compile", "g++", "b.o"),
        "app": ("link", "ld", "app"),
    }
    for unit in units.values():
        assert unit["status"] == "ok" and (unit["frontend_ns"] > 0) == (unit["work"] > 0) == (unit["kind"] == "compile")
        assert min(unit["wall_ns"], unit["cpu_ns"], unit["peak_rss_bytes"]) > 0
    assert {("gcc", "cc1"), ("gcc", "as"), ("collect2", "ld")} <= set(tree(tmp_path))


def test_a_failed_compile_is_a_failed_unit(tmp_path):
    support.write_files(tmp_path, {"a.c": "oops", "b.c": "oops"})
    record(tmp_path, "sh", "-c", f"gcc -c a.c; {CLANG} -c b.c", check=False)
    assert [unit["status"] for unit in support.units(tmp_path).values()] == ["failed"] * 2
    assert b"2 units did not succeed" in support.ccprof(tmp_path, "report").stdout


def test_an_assembly_file_is_a_unit(tmp_path):
    support.write_files(tmp_path, {"a.s": "nop\n"})
    record(tmp_path, CLANG, "-c", "a.s")
    assert list(support.units(tmp_path)) == ["a.s"] and support.report(tmp_path)["warnings"] == []


def test_a_process_that_outlives_the_recording_stops_writing(tmp_path):
    for name in ("begun", "go"):
        os.mkfifo(tmp_path / name)
    late = f"echo > begun; read line < go; {CLANG} -c {TINY}; touch finished"
    record(tmp_path, "sh", "-c", f"sh -c '{late}' >/dev/null 2>&1 & read line < begun")
    before = support.files_in(tmp_path / "ccprof-out")
    (tmp_path / "go").write_text("\n")
    support.wait_for((tmp_path / "finished").exists)
    assert (tmp_path / "tiny.o").exists()
    assert support.files_in(tmp_path / "ccprof-out") == before


@pytest.mark.parametrize(
    "client, remedy",
    [
        ("bazel build //...", "bazel shutdown"),
        ("buck2 build //...", "buck2 kill"),
        ("java org.gradle.wrapper.GradleWrapperMain assemble", "gradle --stop"),
        ("java org.gradle.wrapper.GradleWrapperMain --no-daemon", None),
    ],
)
def test_other_daemons_clients_are_known_by_name(tmp_path, client, remedy):
    name, *arguments = client.split()
    shutil.copy("/bin/true", tmp_path / name)
    record(tmp_path, f"./{name}", *arguments)
    assert [remedy in said for said in support.report(tmp_path)["warnings"]] == [True] * bool(remedy)
