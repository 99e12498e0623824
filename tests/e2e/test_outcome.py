"""What ccprof says of a build that did not simply succeed."""

import csv
import fcntl
import io
import json
import os
import re
import signal
import subprocess

import pytest
import support
from support import CCPROF, CLANG, ccprof, record

COMPILE = f"{CLANG} -c {support.WORKLOADS / 'tiny.c'}"


def assert_said_first(folder, profile, status, words):
    def printed(*options):
        return ccprof(folder, "report", profile, *options).stdout.decode()

    assert words in printed().splitlines()[0] and words in printed("--section", "headers").splitlines()[0]
    report = json.loads(printed("--format", "json"))
    assert report["build"]["status"] == status and words in report["build"]["outcome"] and words in report["warnings"][0]
    first = next(csv.DictReader(io.StringIO(printed("--format", "csv"))))
    assert (first["section"], first["status"]) == ("build", status) and words in first["name"]


@pytest.mark.parametrize("ending, status, words", [("exit 3", "failed", "failed: `sh` exited with status 3"), ("kill -INT $$", "killed", "was interrupted")])
def test_a_build_that_did_not_succeed_says_so_first(tmp_path, ending, status, words):
    record(tmp_path, "sh", "-c", f"{COMPILE}; {ending}", check=False, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
    ccprof(tmp_path, "report", "-o", "saved.json")
    for profile in ("ccprof-out", "saved.json"):
        assert_said_first(tmp_path, profile, status, words)
    assert words.encode() in ccprof(tmp_path, "export", "--format", "chrome").stdout
    assert words.encode() in ccprof(tmp_path, "why", "Frontend").stderr


def test_a_build_that_is_still_running_says_so_first(tmp_path):
    with support.start([CCPROF, "record", "sh", "-c", f"{COMPILE}; touch ready; read line; true"], tmp_path, stdin=subprocess.PIPE):
        support.wait_for((tmp_path / "ready").exists)
        assert_said_first(tmp_path, "ccprof-out", "running", "is still running")
    assert support.report(tmp_path)["build"]["status"] == "ok" and "outcome" not in support.report(tmp_path)["build"]


def test_a_command_is_judged_by_its_last_run(tmp_path):
    for source, status in (("oops", "failed"), ("int a;", "ok")):
        (tmp_path / "a.c").write_text(source)
        ccprof(tmp_path, "record", "--append", "sh", "-c", f"{CLANG} -c a.c || exit", check=False)
        assert support.report(tmp_path)["build"]["status"] == status


def test_cargo_that_fails_at_once_is_not_taken_to_be_up_to_date(tmp_path):
    (tmp_path / "Cargo.toml").write_text("oops")
    for result in (record(tmp_path, "cargo", "build", check=False), ccprof(tmp_path, "diff", "ccprof-out", "ccprof-out", check=False)):
        assert b"the build failed: `cargo` exited with status 101" in result.stderr and b"up to date" not in result.stderr


SCONSTRUCT = "c = Configure(Environment())\nc.CheckLib('nope')\nc.CheckHeader('nope.h')\nc.Finish().Program('a.c')"


@pytest.mark.parametrize("build", ["echo 'int main(){}' | gcc -xc - -lnope; gcc -c a.c", "scons"])
def test_a_probe_that_fails_does_not_fail_the_build(tmp_path, build):
    support.write_files(tmp_path, {"a.c": "int main(void) { return 0; }", "SConstruct": SCONSTRUCT})
    record(tmp_path, "sh", "-c", build)
    assert "unchanged" in support.text_of(tmp_path, "diff", "ccprof-out", "ccprof-out")
    assert support.report(tmp_path)["build"]["status"] == "ok"


def test_appending_runs_that_overlap_raise_no_warning(tmp_path):
    for turn in range(10):
        folder = tmp_path / str(turn)
        folder.mkdir()
        command = [CCPROF, "record", "--append", "sh", "-c"]
        runs = [support.start([*command, script], folder, stdin=subprocess.PIPE, stderr=subprocess.PIPE) for script in (f"{COMPILE} -o a.o; read line", f"{COMPILE} -o b.o", f"{COMPILE} -o c.o")]
        for run in reversed(runs):
            said = run.communicate(b"\n")[1].decode()
            assert re.fullmatch(r"ccprof: recorded 1 unit .*\nccprof: to see .*\n", said), said
        assert len(support.report(folder)["units"]) == 3 and support.warnings(folder) == ""


@pytest.mark.parametrize("options", [[], ["--append"]])
def test_a_folder_that_another_run_has_begun_to_prepare_is_taken(tmp_path, options):
    support.write_files(tmp_path, {"ccprof-out/.gitignore": ""})
    said = ccprof(tmp_path, "record", *options, "--", *COMPILE.split()).stderr.decode()
    assert re.fullmatch(r"ccprof: recorded 1 unit .*\nccprof: to see .*\n", said), said


def test_an_appending_run_waits_until_the_old_recording_is_removed(tmp_path):
    # A trace without its unit, as a replacing run leaves it for a moment.
    trace = tmp_path / "ccprof-out/a.c.0123456789abcdef.json"
    support.write_files(tmp_path, {trace.relative_to(tmp_path): "{}"})
    folder = os.open(trace.parent, os.O_RDONLY)
    fcntl.flock(folder, fcntl.LOCK_EX)
    run = support.start([CCPROF, "record", "--append", "--", *COMPILE.split()], tmp_path, stderr=subprocess.PIPE)
    with pytest.raises(subprocess.TimeoutExpired):
        run.wait(0.5)
    trace.unlink()
    os.close(folder)
    assert b"recorded 1 unit" in run.communicate()[1]


def test_a_run_that_has_yet_to_log_its_command_is_no_damage(tmp_path):
    record(tmp_path, *COMPILE.split())
    (tmp_path / "ccprof-out/0123456789abcdef.ccproc").touch()
    assert support.warnings(tmp_path) == ""


@pytest.mark.parametrize("condition, status, words", [("true", 2, "did not finish within 1 s"), ('[ "$LD_PRELOAD" ]', 1, "running time differs")])
def test_doctor_gives_up_on_a_compiler_that_hangs(tmp_path, condition, status, words):
    (tmp_path / "cc").write_text(f"#!/bin/sh\nif {condition}; then sleep 300 & echo $! >{tmp_path}/pid; wait; fi\necho >output")
    (tmp_path / "cc").chmod(0o755)
    result = ccprof(tmp_path, "doctor", "--timeout", "1", "./cc", check=False)
    assert result.returncode == status and words in " ".join(result.stdout.decode().split())
    support.wait_for(lambda: support.run(["ps", "-ostat=", (tmp_path / "pid").read_text().strip()], "/", check=False).stdout[:1] in (b"", b"Z"))
