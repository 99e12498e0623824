"""What is said of wall time holds on a busy machine, and where nothing runs."""

import fcntl
import os
import re
import subprocess
import time
from pathlib import Path

import pytest
import support
from scripted import Process, compile_of, write_recording


def reported(folder, top, **options):
    return support.report(write_recording(folder, top, **options))


def of_kind(report, kind):
    return [finding for finding in report["findings"] if finding["kind"] == kind]


@pytest.mark.parametrize("load", [1, 7])
def test_a_serial_build_is_told_to_raise_j_under_any_load(tmp_path, load):
    jobs = [compile_of(f"s{i}", i * load, (i + 1) * load, 1) for i in range(4)]
    (finding,) = of_kind(reported(tmp_path, Process("make", 0, 4 * load, 0, jobs)), "schedule")
    assert "`-j2`" in finding["advice"] and "about 2.00 s in place of 4.00 s" in finding["advice"] and finding["saving_ns"] == 2e9


@pytest.mark.parametrize("load", [1, 7])
def test_a_step_of_a_chain_is_stated_in_the_same_time_as_the_chain(tmp_path, load):
    link = Process("ld a.o b.o -o app", 3 * load, 4 * load, 1)
    (finding,) = of_kind(reported(tmp_path, Process("make", 0, 4 * load, 0, [compile_of("a", 0, 3 * load, 3), compile_of("b", 0, 0.1 * load, 0.1), link])), "schedule")
    assert "2 commands has 4.00 s of work" in finding["summary"] and "`a.c`, at 3.00 s" in finding["advice"]


def test_a_build_tool_that_is_slow_to_start_its_jobs_makes_no_chain_of_them(tmp_path):
    jobs = [compile_of(f"s{i}", i // 8 * 3 + i % 8 * 0.2, i // 8 * 3 + i % 8 * 0.2 + 2.7, 0.2) for i in range(24)]
    report = reported(tmp_path, Process("make -j8", 0, 10.1, 0, jobs))
    assert len([step for step in report["critical_path"] if not step.get("is_gap")]) == 1
    assert report["build"]["wall_ns_by_cores"]["32"] == 0.2e9


def test_an_order_that_no_file_shows_is_called_a_guess(tmp_path):
    jobs = [compile_of("a", 0, 2, 2), compile_of("b", 0, 0.2, 0.2), compile_of("c", 2, 4, 2), compile_of("d", 2, 2.2, 0.2)]
    report = reported(tmp_path, Process("make -j2", 0, 4, 0, jobs))
    (finding,) = of_kind(report, "schedule")
    assert "seem to have waited" in finding["advice"] and finding["saving_is_guess"]
    assert len([step for step in report["critical_path"] if not step.get("is_gap")]) == 1 and report["build"]["wall_ns_by_cores"]["8"] == 4e9


@pytest.mark.parametrize("lock, said", [(("/src/target/.cargo-lock", 3.6), "`cargo` waited for the lock on `target/.cargo-lock`."), ((), "`cargo` waited.")])
def test_time_in_which_nothing_runs_is_the_first_finding(tmp_path, lock, said):
    jobs = [compile_of(f"s{i}", 3.6 + i // 2 * 0.15, 3.75 + i // 2 * 0.15, 0.15) for i in range(4)]
    report = reported(tmp_path, Process("sh build.sh", 0, 3.9, 0, [Process("cargo build", 0.001, 3.9, 0.05, jobs, lock=lock), Process("tee log", 0, 3.9, 0)]))
    first = report["findings"][0]
    assert first["kind"] == "stall" and first["summary"].endswith(said) and first["total_ns"] == pytest.approx(3.6e9, rel=0.02)
    assert of_kind(report, "schedule") == []


def test_a_build_tool_that_waits_for_a_core_has_not_stalled(tmp_path):
    report = reported(tmp_path, Process("meson compile", 0, 14, 1, [compile_of("a", 7, 14, 1)]))
    assert of_kind(report, "stall") == []


def test_the_lock_that_cargo_waits_for_is_recorded(tmp_path):
    support.write_files(tmp_path, {"Cargo.toml": '[package]\nname = "a"\nversion = "0.1.0"\nedition = "2021"\n', "src/lib.rs": ""})
    support.run(["cargo", "build", "--offline"], tmp_path)
    with open(tmp_path / "target/debug/.cargo-lock") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        process = support.start([support.CCPROF, "record", "cargo", "build", "--offline"], tmp_path, stderr=subprocess.PIPE)
        assert b"Blocking" in process.stderr.readline()
        support.wait_for(lambda: re.search(rf"-> FLOCK .*:{os.fstat(lock.fileno()).st_ino} ", Path("/proc/locks").read_text()))
        time.sleep(1)
    process.communicate()
    (log,) = tmp_path.glob("ccprof-out/*.ccproc")
    (waited_ns,) = re.findall(rb"/target/debug/\.cargo-lock\0(\w{16})\0", log.read_bytes())
    assert int(waited_ns, 16) >= 1e9
