"""A compile that hangs is named while it runs, and after it is killed."""

import os
import re
import signal
import subprocess

import pytest
import support
from support import CCPROF, CLANG

ENDLESS = """constexpr long spin(long turns = 0) {
    while (turns >= 0)
        turns++;
    return turns;
}
template <int N> struct Quick {};
Quick<1> quick;
"""
NO_LIMIT = "-fconstexpr-steps=2147483647"


@pytest.fixture
def hang(tmp_path):
    recorders = []

    def start(source, *flags, clang=CLANG, files=None):
        support.write_files(tmp_path, {"hang.cpp": source, **(files or {})})
        command = [CCPROF, "record", clang, "-std=c++20", NO_LIMIT, *flags, "-c", "hang.cpp"]
        recorders.append(
            support.start(
                command,
                tmp_path,
                stderr=subprocess.PIPE,
                start_new_session=True,
                preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
            )
        )
        return recorders[-1]

    yield start
    for recorder in recorders:
        if recorder.poll() is None:
            os.killpg(recorder.pid, signal.SIGKILL)


def top_once_it_shows(folder, text):
    def look():
        shown = support.ccprof(folder, "top", check=False).stdout.decode()
        return shown if re.search(text, shown) else None

    return support.wait_for(look)


def pid_in(shown):
    return int(re.search(r"MB +(\d+)", shown)[1])


def open_scopes(unit):
    return [(scope["name"], scope["detail"]) for scope in unit["open_scopes"]]


def test_an_endless_constant_is_named_live_and_after_sigkill(tmp_path, hang, clang):
    # Before 16 clang has no scope for an evaluation, so the class around it is all there is.
    old = support.major_version(clang) < 16
    source = "template <int N> struct Holder { char a[spin() + N]; };\nHolder<1> holder;"
    recorder = hang(ENDLESS + (source if old else "constexpr long forever = spin();"), clang=clang)
    expected = ("InstantiateClass", "Holder<1>") if old else ("EvaluateAsInitializer", "forever")
    shown = top_once_it_shows(tmp_path, r"\d\.\d\d s +" + "  ".join(expected))
    assert "hang.cpp" in shown and "\x1b" not in shown
    running = support.units(tmp_path)["hang.cpp"]
    assert running["status"] == "running" and expected in open_scopes(running)

    os.kill(pid_in(shown), signal.SIGKILL)
    assert recorder.wait() == -signal.SIGKILL
    assert f"hang.cpp did not finish: it was in {' '.join(expected)}" in recorder.stderr.read().decode()
    unit = support.units(tmp_path)["hang.cpp"]
    assert (unit["status"], unit["signal"]) == ("killed", 9)
    assert open_scopes(unit)[0][0] == "ExecuteCompiler" and expected in open_scopes(unit)
    assert 0 < unit["frontend_ns"] <= unit["cpu_ns"] + unit["waiting_ns"] and unit["peak_rss_bytes"] > 10 << 20
    assert b"InstantiateClass" in support.ccprof(tmp_path, "export", "--format", "folded").stdout
    assert "`hang.cpp` was killed after" in support.report(tmp_path)["findings"][0]["summary"]
    assert b"No compiler is running" in support.ccprof(tmp_path, "top", "--once").stdout


def test_a_function_that_hangs_the_check_of_its_own_body_is_named(tmp_path, hang):
    hang(ENDLESS.replace("long turns = 0) {", ") { long turns = 0;"))
    assert "hang.cpp" in top_once_it_shows(tmp_path, r" s +isPotentialConstantExpr  spin")


@pytest.mark.parametrize("fatal", [signal.SIGINT, signal.SIGKILL])
def test_the_template_and_header_outlive_a_signal_to_the_whole_build(tmp_path, hang, fatal):
    header = ENDLESS + "template <int N> struct Holder { char a[spin() + N]; };\nHolder<7> holder;"
    recorder = hang('#include "hang.h"\n', files={"hang.h": header})
    assert "in hang.h" in top_once_it_shows(tmp_path, r" s +InstantiateClass  Holder<7>")
    os.killpg(recorder.pid, fatal)
    assert recorder.wait() == -fatal
    support.wait_for(lambda: support.units(tmp_path)["hang.cpp"]["status"] == "killed")
    unit = support.units(tmp_path)["hang.cpp"]
    assert ("InstantiateClass", "Holder<7>") in open_scopes(unit)
    assert unit["open_header"] == "hang.h"


def test_the_pass_and_its_function_are_named(tmp_path, hang):
    source = """int enormous(int *a) {
        int sum = 0;
        #pragma clang loop unroll_count(400000)
        for (int i = 0; i < 400000; i++) { if (a[i] > sum) a[i + 1] = sum; sum += a[i] * i; }
        return sum;
    }"""
    recorder = hang(source, "-O2", "-mllvm", "-pragma-unroll-threshold=2000000000")
    os.kill(support.stop_when_top_shows(tmp_path, r"s +\w+Pass  .*enormous\(int\*\).*\s*\Z"), signal.SIGKILL)
    recorder.wait()
    name, detail = open_scopes(support.units(tmp_path)["hang.cpp"])[-1]
    assert name.endswith(("Pass", "Analysis")) and "enormous(int*)" in detail


@pytest.mark.parametrize("cc1", ["-fintegrated-cc1", "-fno-integrated-cc1"])
def test_a_crash_leaves_its_scopes(tmp_path, cc1):
    (tmp_path / "a.cpp").write_text("struct Doomed {\nint a;\n#pragma clang __debug crash\n};")
    variables = {"TMPDIR": tmp_path, "LLVM_DISABLE_SYMBOLIZATION": 1}
    support.ccprof(tmp_path, "record", "--granularity", "0", CLANG, cc1, "-c", "a.cpp", env=variables, check=False)
    (unit,) = support.units(tmp_path).values()
    assert unit["status"] in ("failed", "killed") and ("ParseClass", "Doomed") in open_scopes(unit)


def test_top_refreshes_in_place_on_a_terminal(tmp_path, hang):
    terminal = support.Terminal([CCPROF, "top"], tmp_path, columns=70)
    terminal.read_until(b"Waiting for a build")
    hang(ENDLESS + f"constexpr long {'long_name_' * 20} = spin();")
    terminal.read_until(b"long_name_long")
    terminal.type(b"q")
    shown = terminal.read_until().decode()
    assert terminal.process.wait() == 0
    assert shown.count("\x1b[H") >= 2 and shown.endswith("\x1b[?1049l")
    frames = re.sub(r"\x1b\[[?\d]*[A-Za-z]", "", shown.replace("\x1b[H", "\n"))
    assert max(map(len, frames.splitlines())) < 70


def test_a_compile_that_is_killed_along_with_its_parent_keeps_its_time(tmp_path):
    support.write_files(tmp_path, {"hang.cpp": ENDLESS + "constexpr long forever = spin();"})
    script = f"{CLANG} -std=c++20 {NO_LIMIT} -c hang.cpp & until {CCPROF} top | grep -q '[1-9]\\... s .*forever'; do sleep 0.2; done; kill -KILL 0"
    support.record(tmp_path, "setsid", "sh", "-c", script, check=False)
    unit = support.wait_for(lambda: [unit for unit in support.report(tmp_path)["units"] if unit["status"] == "killed"])[0]
    assert unit["open_scopes"][-1]["wall_ns"] >= 1e9
    assert any("CPU time and memory are missing" in warning for warning in support.report(tmp_path)["warnings"])
