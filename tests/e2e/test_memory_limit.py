"""`ccprof record --memory-limit`. Jobs wait for each other through files, so that no test depends on timing."""

import json
import os
import re
import shutil
import signal
import subprocess
from pathlib import Path

import pytest
import support
from support import CCPROF, ccprof, report, run, wait_for, write_files

LIMIT = ["record", "--memory-limit", "400M", "--"]
# No job fits beside another.
TINY = ["record", "--memory-limit", "1M", "--"]
AWAIT = "await() { until [ -e $1 ]; do sleep 0.01; done; }\n"


@pytest.fixture(scope="module")
def scripted_job(tmp_path_factory):
    return support.compile_c(tmp_path_factory.mktemp("job"), (support.INPUTS / "scripted_job.c").read_text(), "job")


@pytest.fixture
def folder(tmp_path, scripted_job):
    """It has the scripted job under the names of tools."""
    for name in ("ld", "rustc"):
        shutil.copy(scripted_job, tmp_path / name)
    return tmp_path


def crowded(folder, command, plain=""):
    """A script in which the command is stopped as it reads `gate`, and is run again."""
    os.mkfifo(folder / "gate")
    (folder / "gate.plain").write_text(plain)
    return ["sh", "-c", f"{AWAIT}./ld -o older touch=began crowd=gate & await began; {command}; status=$?; wait; exit $status"]


def own_lines(result):
    return [line for line in result.stderr.splitlines(keepends=True) if not line.startswith(b"ccprof: ")]


def notes(folder):
    return (folder / "notes").read_text().split()


def wait_until_held(folder, count):
    wait_for(lambda: re.search(f"^{count} jobs? (is|are) held back", ccprof(folder, "top", check=False).stdout.decode()))


@pytest.mark.parametrize("size", ["", "8", "8X", "-1G", "0", "0G", "1K", "G", "1.2.3G", "8 G", "8GG", "1e3M", "9999999999T", "Auto"])
def test_a_senseless_size_is_refused_with_the_forms_that_are_taken(tmp_path, size):
    result = ccprof(tmp_path, "record", "--memory-limit", size, "--", "touch", "ran", check=False)
    assert result.returncode == 2 and all(form in result.stderr for form in (b"`auto`", b"900M", b"8G", f"`{size}`".encode()))
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("size, expected", [("900M", 900 << 20), ("1.5G", 3 << 29), ("2gb", 2 << 30), ("64MiB", 64 << 20), ("auto", None)])
def test_the_limit_is_in_the_report(folder, size, expected):
    ccprof(folder, "record", "--memory-limit", size, "--", "./ld", "-o", "a")
    build = report(folder)["build"]
    assert build["memory_limit_bytes"] == (expected or build["free_memory_bytes"]) and build["held_jobs"] == 0


COMPILES = {
    "clang": ("clang-19 -Wall -g -c a.c -o a.o", {"a.c": '#warning before\n#include "gate"\nint f(void) { int unused; return GATE; }\n'}, "#define GATE 1\n"),
    "gcc": ("gcc-12 -Wall -g -MD -c a.c -o a.o", {"a.c": '#warning before\n#include "gate"\nint f(void) { int unused; return GATE; }\n'}, "#define GATE 1\n"),
    "gcc -pipe, failing": ("gcc-12 -pipe -c a.c -o a.o", {"a.c": '#warning before\n#include "gate"\n'}, "#error after\n"),
    "ccache": ("CCACHE_DIR=../cache CCACHE_NODIRECT=1 ccache gcc-12 -c a.c -o a.o", {"a.c": '#warning before\n#include "gate"\n'}, "int gate;\n"),
    "rustc": ("rustc --error-format json --json artifacts --crate-type lib --emit dep-info,metadata,link a.rs", {"a.rs": 'fn unused() {}\ninclude!("gate");\n'}, "pub fn f() {}\n"),
    "a link inside rustc": ("rustc --error-format json --json artifacts --emit dep-info,link -Clink-arg=-Wl,--dynamic-list,gate a.rs", {"a.rs": "fn unused() {}\nfn main() {}\n"}, "{ main; };\n"),
}


@pytest.mark.parametrize("command, files, plain", COMPILES.values(), ids=COMPILES)
def test_a_compile_that_is_stopped_and_run_again_looks_like_one_run(tmp_path, scripted_job, command, files, plain):
    work, temporary = tmp_path / "work", tmp_path / "temporary"
    outcomes = []
    for is_limited in (False, True):
        for old in (work, temporary, tmp_path / "cache"):
            shutil.rmtree(old, ignore_errors=True)
        temporary.mkdir()
        write_files(work, files)
        shutil.copy(scripted_job, work / "ld")
        if is_limited:
            result = ccprof(work, "record", "-o", tmp_path / "out", *LIMIT[1:], *crowded(work, command, plain), check=False, env={"TMPDIR": temporary})
        else:
            write_files(work, {"gate": plain})
            result = run(["sh", "-c", command], work, check=False)
        left = {name: content for name, content in support.files_in(work).items() if name != "began"}
        left["folders"] = [path.name for path in work.iterdir() if path.is_dir()]
        outcomes.append((result.returncode, result.stdout, own_lines(result), left))
    assert outcomes[1] == outcomes[0] and outcomes[0][2]
    assert b"1 run was stopped and repeated" in result.stderr
    assert not [path for path in temporary.iterdir() if path.is_file()]

    answer = report(tmp_path, tmp_path / "out")
    (unit,) = (unit for unit in answer["units"] if unit["kind"] == "compile")
    assert unit["status"] == ("failed" if result.returncode else "ok") and unit["work"] > 0
    assert answer["build"]["stopped_runs"] == 1 and answer["build"]["stopped_cpu_ns"] > 0
    assert not [warning for warning in answer["warnings"] if "the build failed" not in warning]
    assert "killed" not in {process["status"] for process in support.processes(tmp_path, tmp_path / "out")}


@pytest.mark.parametrize("ending, status", [("exit=0", 0), ("exit=3", 3), ("raise=15", 143)])
def test_the_build_sees_one_output_and_the_last_status(folder, ending, status):
    command = f"./ld -o young note=run print=out say=err read=gate say=end {ending} >stdout 2>stderr"
    assert ccprof(folder, *LIMIT, *crowded(folder, f"({command})"), check=False).returncode == status
    assert notes(folder) == ["run", "run"]
    assert ((folder / "stdout").read_text(), (folder / "stderr").read_text()) == ("out\n", "err\nend\n")


def test_what_cargo_listens_to_comes_at_once_and_only_once(folder):
    command = "./rustc --json a.rs say=twice say=twice say=metadata await=heard read=gate say=twice 2>&1 | { for n in 1 2 3; do read line; echo $line; done >first; touch heard; cat >rest; }"
    ccprof(folder, *LIMIT, *crowded(folder, command))
    assert ((folder / "first").read_text(), (folder / "rest").read_text()) == ("twice\ntwice\nmetadata\n", "twice\n")


def test_a_stopped_job_gives_back_the_jobserver_its_tokens(folder):
    reading, writing = os.pipe()
    os.write(writing, b"+++")
    script = crowded(folder, f"./rustc a.rs token={reading} read=gate")
    ccprof(folder, *LIMIT, *script, env={"MAKEFLAGS": f"-j4 --jobserver-auth={reading},{writing}"}, pass_fds=(reading, writing))
    # The run that ended kept one.
    assert os.read(reading, 10) == b"++"


@pytest.mark.parametrize("young", ["./ld -o young - {}", "sh -c '(until [ -e over ]; do sleep 0.01; done; touch survived) & exec ./ld -o young {}'"],
                         ids=["it reads its input", "it has a shell's child"])
def test_a_job_that_cannot_be_repeated_is_never_the_one_to_stop(folder, young):
    steps = "note=young touch=young await=grown take=100 await=end"
    script = f"{AWAIT}./ld -o old note=old touch=old await=young take=280 touch=grown await=end & await old; {young.format(steps)}; wait; touch over"
    build = support.start([CCPROF, *LIMIT, "sh", "-c", script], folder)
    wait_until_held(folder, 1)
    (folder / "end").touch()
    assert build.wait(60) == 0 and sorted(notes(folder)) == ["old", "old", "young"]
    wait_for(lambda: "survived" not in young or (folder / "survived").exists())


def test_a_job_keeps_its_terminal_and_its_colours(tmp_path):
    write_files(tmp_path, {"a.c": "#warning mind\n"})
    shown = [support.Terminal([*before, "clang-19", "-c", "a.c"], tmp_path).read_until() for before in ([], [CCPROF, *LIMIT])]
    assert b"\x1b[" in shown[0] and shown[1].startswith(shown[0])


def test_remembered_peaks_keep_large_jobs_apart_and_let_small_ones_pass(folder):
    jobs = {"one": 200, "two": 200, "small": 1}
    for name, size in jobs.items():
        ccprof(folder, "record", "--", "./ld", "-o", name, f"take={size}")
    script = f"""{AWAIT}./ld -o one take=200 touch=began await=end note=one & await began
        ./ld -o two note=two take=200 & await held
        ./ld -o small note=small; touch end; wait"""
    build = support.start([CCPROF, *LIMIT, "sh", "-c", script], folder, stderr=subprocess.PIPE)
    wait_until_held(folder, 1)
    run(["sleep", "0.1"], folder)
    (folder / "held").touch()
    assert b"held back for" in build.communicate()[1]
    assert notes(folder) == ["small", "one", "two"]

    answer = report(folder)
    one, two = (support.row(answer, "units", name) for name in ("one", "two"))
    assert answer["build"]["stopped_runs"] == 0 and answer["build"]["peak_rss_bytes"] < 300 << 20
    assert two["held_ns"] > 100e6 and two["start_ns"] >= one["start_ns"] + one["wall_ns"]
    assert re.search(r"two \[link\] held back for [\d.]+ m?s for lack of memory", support.text_of(folder, "report", "--section", "units"))
    ccprof(folder, "export", "--format", "chrome", "-o", "trace.json")
    events = json.loads((folder / "trace.json").read_text())["traceEvents"]
    assert "two" in [event["args"]["detail"] for event in events if event.get("cat") == "held"]


def test_one_job_may_always_run_so_nested_builds_end(tmp_path):
    write_files(tmp_path, {
        "Makefile": "all: a b piped rust\na b:\n\t$(MAKE) -f inner.mk NAME=$@\n"
                    "piped:\n\tgcc-12 -E long.c | gcc-12 -xc -c - -o piped.o\nrust:\n\t+rustc main.rs -o rust\n.PHONY: a b piped rust\n",
        "inner.mk": "$(NAME).out: $(NAME)1.o $(NAME)2.o\n\t+gcc-12 -flto=jobserver -shared $^ -o $@\n%.o:\n\tgcc-12 -flto -Df=$* -c f.c -o $@\n",
        "f.c": "int f(void) { return 1; }\n",
        "long.c": "".join(f"int v{i};\n" for i in range(20000)),
        "main.rs": "fn main() {}\n",
    })
    result = ccprof(tmp_path, *TINY, "make", "-s", "-j8")
    assert not own_lines(result) and re.search(rb"needs .* by itself, which is more than the limit", result.stderr)
    assert all((tmp_path / name).exists() for name in ("a.out", "b.out", "piped.o", "rust"))
    assert {unit["status"] for unit in report(tmp_path)["units"]} == {"ok"}


@pytest.mark.parametrize("victim", [0, 1], ids=["the job", "its keeper"])
def test_a_holder_that_is_killed_frees_its_memory(folder, victim):
    script = f"{AWAIT}(./ld -o one touch=began await=never; echo $? >status) & await began; ./ld -o two note=two; wait"
    build = support.start([CCPROF, *TINY, "sh", "-c", script], folder)
    wait_until_held(folder, 1)
    job, keeper = map(int, (folder / "began").read_text().split())
    os.kill((job, keeper)[victim], signal.SIGKILL)
    assert build.wait(60) == 0 and notes(folder) == ["two"] and (folder / "status").read_text() == "137\n"
    wait_for(lambda: has_ended(job))


def has_ended(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] == "Z"
    except OSError:
        return True


def test_the_build_goes_on_if_the_recorder_is_killed(folder):
    script = f"{AWAIT}./ld -o one touch=began await=ran & await began; ./ld -o two touch=ran; wait; touch done"
    build = support.start([CCPROF, *TINY, "sh", "-c", script], folder)
    wait_until_held(folder, 1)
    build.kill()
    wait_for((folder / "done").exists)


def test_ctrl_c_ends_the_jobs_that_run_and_those_that_wait(folder):
    # GNU make's own status after Ctrl-C varies.
    script = " | ".join(f"./ld -o {name} note={name} await=never" for name in "abc")
    terminal = support.Terminal([CCPROF, *TINY, "sh", "-c", script], folder)
    wait_until_held(folder, 2)
    wait_for((folder / "notes").exists)
    terminal.type(b"\x03")
    terminal.read_until()
    assert terminal.process.wait() == -signal.SIGINT and len(notes(folder)) == 1
    wait_for(lambda: all(has_ended(process["pid"]) for process in support.processes(folder)))
    assert len(report(folder)["units"]) == 1


def test_without_the_option_no_job_has_a_keeper(folder):
    ccprof(folder, "record", "--", "sh", "-c", "./ld -o a touch=pids; echo $$ >shell", env={"CCPROF_JOB": "k"})
    assert (folder / "pids").read_text().split()[1] == (folder / "shell").read_text().strip()
