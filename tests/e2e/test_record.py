"""`ccprof record` as a command: what it passes on, its folder, and its messages."""

import signal
import subprocess

import pytest
import support
from support import CCPROF, CLANG, ccprof, record

TINY = support.WORKLOADS / "tiny.c"
COMPILE = [CLANG, "-c", TINY]


def test_status_stdin_and_stdout_are_the_commands(tmp_path):
    result = record(tmp_path, "sh", "-c", "cat; echo oh >&2; exit 7", input=b"in", check=False)
    assert (result.returncode, result.stdout) == (7, b"in")
    assert result.stderr.startswith(b"oh\nccprof: recorded 0 units")
    assert result.stderr.endswith(b"the build failed: `sh` exited with status 7\n")
    assert b"ccprof: ccprof-out: no compiler ran (was the build up to date?)\n" in record(tmp_path, "true").stderr


def test_it_ends_by_saying_what_to_run_next(tmp_path):
    said = ccprof(tmp_path, "record", "-o", "my out", CLANG, TINY).stderr.decode().splitlines()
    assert said[0].startswith("ccprof: recorded 2 units (1 compile, 1 link) in ")
    assert said[1:] == ["ccprof: to see where the time went, run `ccprof report 'my out'`"]


def test_it_dies_of_the_commands_signal(tmp_path):
    assert record(tmp_path, "sh", "-c", "kill -USR1 $$", check=False).returncode == -signal.SIGUSR1
    (shell,) = support.processes(tmp_path)
    assert (shell["status"], shell["signal"]) == ("killed", signal.SIGUSR1)


@pytest.mark.parametrize("name", ["TERM", "INT", "HUP"])
def test_a_signal_reaches_the_command(tmp_path, name):
    script = f"trap 'exit 42' {name}; echo ready; while :; do sleep 0.1; done"
    recorder = support.start(
        [CCPROF, "record", "sh", "-c", script],
        tmp_path,
        stdout=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(getattr(signal, f"SIG{name}"), signal.SIG_DFL),
    )
    assert recorder.stdout.readline() == b"ready\n"
    recorder.send_signal(getattr(signal, f"SIG{name}"))
    assert recorder.wait(60) == 42


def test_the_command_inherits_the_same_signal_state_and_descriptors(tmp_path):
    def prepare():
        signal.signal(signal.SIGCHLD, signal.SIG_IGN)
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR2])

    for command in (["grep", "^Sig[BI]", "/proc/self/status"], ["ls", "/proc/self/fd"]):
        plain = support.run(command, tmp_path, preexec_fn=prepare)
        assert record(tmp_path, *command, preexec_fn=prepare).stdout == plain.stdout


def test_the_command_has_the_terminal_and_gets_ctrl_c_once(tmp_path):
    script = """if True:
        import signal, time
        caught = []
        signal.signal(signal.SIGINT, lambda *_: caught.append(1))
        print("got", input("name? "), flush=True)
        while not caught:
            time.sleep(0.01)
        time.sleep(0.5)
        raise SystemExit(40 + len(caught))"""
    terminal = support.Terminal([CCPROF, "record", "/usr/bin/python3", "-c", script], tmp_path)
    terminal.read_until(b"name? ")
    terminal.type(b"ann\n")
    terminal.read_until(b"got ann")
    terminal.type(b"\x03")
    terminal.read_until()
    assert terminal.process.wait() == 41


def test_a_new_recording_replaces_the_old_unless_it_appends(tmp_path):
    support.write_files(tmp_path, {"a.c": "int a;", "b.c": "int b;"})
    ccprof(tmp_path, "record", "--traces", CLANG, "-c", "a.c")
    assert len(support.traces_in(tmp_path / "ccprof-out")) == 1
    record(tmp_path, CLANG, "-c", "b.c")
    assert list(support.units(tmp_path)) == ["b.c"]
    assert support.traces_in(tmp_path / "ccprof-out") == []
    assert (tmp_path / "ccprof-out/.gitignore").read_text() == "*\n"

    ccprof(tmp_path, "record", "--append", CLANG, "-c", "a.c")
    assert sorted(support.units(tmp_path)) == ["a.c", "b.c"]


@pytest.mark.parametrize("command", [[CLANG, "-c"], ["gcc", "-c"], [CLANG], ["gcc"]])
def test_of_two_builds_of_one_output_the_latest_counts(tmp_path, command):
    support.write_files(tmp_path, {"a.c": "int main(void) { return 0; }"})
    record(tmp_path, *command, "a.c")
    first = support.report(tmp_path)
    ccprof(tmp_path, "record", "--append", "sh", "-c", f"sleep 0.01; {' '.join(command)} a.c")
    both = support.report(tmp_path)
    assert len(both["units"]) == len(first["units"])
    assert all(unit["start_ns"] > first["build"]["wall_ns"] for unit in both["units"])
    assert "only the latest" in both["warnings"][0]
    # The pause between the runs is no part of the build.
    roots = [row for row in support.processes(tmp_path) if not row["parent"]]
    assert both["build"]["wall_ns"] == sum(row["wall_ns"] for row in roots)


def test_the_granularity_and_traces_survive_a_cleared_environment(tmp_path):
    ccprof(tmp_path, "record", "--traces", "--granularity", "0", "env", "-i", f"/usr/bin/{CLANG}", "-c", TINY)
    trace = support.only_trace(tmp_path / "ccprof-out")
    assert {event["name"] for event in trace.spans} == set(trace.totals)


def test_a_folder_of_other_files_is_refused(tmp_path):
    files = {"src/a.c": "int a;", "src/data.0123456789abcdef.json": "{}"}
    support.write_files(tmp_path, files)
    result = ccprof(tmp_path, "record", "-o", "src", "touch", "ran", check=False)
    assert result.returncode == 2 and b"src: holds other files, such as" in result.stderr
    assert set(support.files_in(tmp_path)) == set(files)


def test_other_files_beside_a_recording_are_kept(tmp_path):
    record(tmp_path, *COMPILE)
    (tmp_path / "ccprof-out/notes.json").write_text("mine")
    assert b"`notes.json`" in record(tmp_path, "true").stderr
    assert (tmp_path / "ccprof-out/notes.json").read_text() == "mine"
    assert support.units(tmp_path) == {}


@pytest.mark.parametrize(
    "arguments, status, message",
    [
        ([], 2, "no command to record"),
        (["--", "no-such-command"], 127, "no-such-command: command not found"),
        (["--", "./tiny.o"], 126, "./tiny.o: Permission denied"),
        (["--granularity", "1ms", "true"], 2, "--granularity takes a whole number"),
        (["--granularity"], 2, "--granularity needs a value"),
        (["--fast", "true"], 2, "unknown option --fast"),
        (["-o", "tiny.o", "true"], 2, "tiny.o: cannot record there: Not a directory"),
        (["-o", "/proc/absent", "true"], 2, "/proc/absent: cannot record there"),
    ],
)
def test_a_mistake_is_named_and_costs_nothing(tmp_path, arguments, status, message):
    record(tmp_path, *COMPILE)
    before = support.files_in(tmp_path)
    result = ccprof(tmp_path, "record", *arguments, check=False)
    assert result.returncode == status and message in result.stderr.decode()
    assert support.files_in(tmp_path) == before


def test_a_build_that_removes_the_folder_goes_on_being_recorded(tmp_path):
    result = record(tmp_path, "sh", "-c", f"rm -r ccprof-out; {CLANG} -c {TINY}")
    assert b"ccprof-out was removed during the build" in result.stderr
    assert [unit["status"] for unit in support.units(tmp_path).values()] == ["ok"]


def test_a_build_can_remove_and_make_the_folder_around_the_recording(tmp_path):
    script = f"rm -r build && mkdir build && {CLANG} -c {TINY}"
    ccprof(tmp_path, "record", "-o", "build/out", "sh", "-c", script)
    assert len(support.units(tmp_path, "build/out")) == 1


def test_one_recording_inside_another(tmp_path):
    assert b"kept what it ran in its own folder" in record(tmp_path, CCPROF, "record", "-o", "inner", *COMPILE).stderr
    assert len(support.units(tmp_path, "inner")) == 1
    assert b"adds to its recording" in record(tmp_path, CCPROF, "record", *COMPILE).stderr
    assert len(support.units(tmp_path)) == 1 and support.report(tmp_path)["warnings"] == []


@pytest.mark.parametrize("arguments, hint", [(["--sample", "200", "--", "true"], b"`--sample=200`"), (["CC=clang", "make"], b"`sh -c"), ([CLANG, "-c", "-xc", "/etc/passwd"], b"1 of them failed")])
def test_common_slips_get_a_hint(tmp_path, arguments, hint):
    assert hint in ccprof(tmp_path, "record", *arguments, check=False).stderr
