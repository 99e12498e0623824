"""A finding's line pays, its cost is real, and its commands can be run."""

import re
import shlex

import pytest
import support
from support import CLANG, ccprof


def test_the_line_of_a_finding_is_never_an_include_that_a_guard_skips(tmp_path):
    files = {f"s{i}.cpp": f'#include "heavy.h"\n#include "late.h"\nint f{i}() {{ return 1; }}\n' for i in range(5)}
    support.write_files(tmp_path, {**files, "heavy.h": "#pragma once\n#include <regex>\n", "late.h": '#include "heavy.h"\n#include <regex>\n'})
    support.record(tmp_path, CLANG, "-c", *files)
    report = support.report(tmp_path)
    paying = {(line["file"], line["line"]): line["total_ns"] for line in report["includes"]}
    findings = [finding for finding in report["findings"] if finding["kind"] == "header"]
    assert findings and paying["late.h", 2] == 0
    for finding in findings:
        assert "line" not in finding or paying[finding["file"], finding["line"]] >= finding["line_ns"] > 0


def test_a_header_that_each_source_includes_itself_gets_no_line(tmp_path):
    files = {f"s{i}.cpp": "#include <regex>\n" for i in range(5)}
    support.write_files(tmp_path, files)
    support.record(tmp_path, CLANG, "-c", *files)
    (finding,) = [finding for finding in support.report(tmp_path)["findings"] if finding["name"].endswith("/regex")]
    assert "line" not in finding and "file" not in finding


def test_a_compile_that_crashes_costs_what_it_used(tmp_path):
    support.write_files(tmp_path, {"a.cpp": "int f() {\n#pragma clang __debug crash\n}\n", "slow": "#!/bin/sh\nsleep 1\n"})
    (tmp_path / "slow").chmod(0o755)
    support.record(tmp_path, CLANG, "-fno-crash-diagnostics", "-c", "a.cpp", env={"LLVM_SYMBOLIZER_PATH": tmp_path / "slow"}, check=False)
    (unit,) = support.report(tmp_path)["units"]
    assert unit["wall_ns"] > 1e9 and unit["busy_ns"] == pytest.approx(unit["cpu_ns"] + unit["waiting_ns"], abs=1000) and unit["frontend_ns"] <= unit["busy_ns"]


@pytest.mark.parametrize("profile", ["my traces", "my recording"])
@pytest.mark.parametrize("flags", [["-O0"], ["-O2"]])
def test_each_command_in_a_report_works_as_it_is_printed(tmp_path, profile, flags):
    files = {f"s{i}.cpp": "#include <sstream>\n" for i in range(2)} | {"stl.cpp": "".join(f"int f{i}(int n) {{ while (n % {i + 2}) n = n * 3 + 1; return n; }}\n" for i in range(1500 if flags == ["-O0"] else 300))}
    support.write_files(tmp_path / "my traces", files)
    ccprof(tmp_path / "my traces", "record", "-o", "../my recording", CLANG, *flags, "-ftime-trace", "-c", *files)
    advice = " ".join(finding["advice"] for finding in support.report(tmp_path, profile)["findings"])
    commands = [shlex.split(command) for command in re.findall(r"`ccprof ([^`]*)`", advice) if not command.startswith("record")]
    assert commands and ("ccprof tune" in support.text_of(tmp_path, "report", profile)) == (profile == "my recording")
    for command in commands:
        assert b"There are no" not in ccprof(tmp_path, *command, *(["--budget", "0"] if command[0] == "tune" else [])).stdout
