"""A finding's line pays, its cost is real, and its commands can be run. test_rules.py has each rule's own case."""

import re
import shlex
import shutil

import pytest
import recordings
import support
from support import CLANG, ccprof, row

REPORTED = [name for name in recordings.RECIPES if not name.startswith("changes/")]


def findings_of(folder, kind):
    return [finding for finding in support.report(folder)["findings"] if finding["kind"] == kind]


@pytest.mark.parametrize("name", REPORTED)
def test_findings_go_by_their_savings_and_point_into_the_users_files(recorded, name):
    costs = [finding for finding in support.report(recorded / name)["findings"] if finding["kind"] not in ("schedule", "edit", "unfinished", "memory")]
    savings = [finding["saving_ns"] for finding in costs if not finding["saving_is_guess"]]
    assert all(later * 0.8 <= earlier for earlier, later in zip(savings, savings[1:]))
    assert [finding for finding in costs if re.match("/|(../)?vendor/", finding.get("file", ""))] == []


def test_the_line_of_a_finding_is_never_an_include_that_a_guard_skips(recorded):
    folder = recorded / "cxx/skipped-include"
    paying = {(line["file"], line["line"]): line["total_ns"] for line in support.report(folder)["includes"]}
    (finding,) = findings_of(folder, "header")
    assert paying["late.h", 2] == 0 and paying[finding["file"], finding["line"]] >= finding["line_ns"] > 0


def test_a_header_that_each_source_includes_itself_gets_no_line(recorded):
    (finding,) = findings_of(recorded / "cxx/parallel", "header")
    assert finding["name"].endswith("/map") and "line" not in finding and "file" not in finding


def test_an_include_that_the_sources_use_is_not_said_to_be_needless(recorded):
    (finding,) = findings_of(recorded / "cxx/used-include", "header")
    assert finding["advice"].startswith("Precompile") and 0 < finding["saving_ns"] < finding["total_ns"]


def test_advice_that_was_followed_is_not_given_again(recorded):
    findings = support.report(recorded / "cxx/pch-instantiated")["findings"]
    assert findings and "-fpch-instantiate-templates" not in str(findings)


def test_system_headers_that_are_one_finding_have_none_of_their_own(recorded):
    (together,) = findings_of(recorded / "cxx/system-headers", "headers")
    assert together["total_ns"] > together["of_ns"] / 2 and findings_of(recorded / "cxx/system-headers", "header") == []


def test_a_slow_assertion_at_a_headers_end_is_not_charged_to_the_next(recorded):
    report = support.report(recorded / "cxx/shared-assertion")
    cost = row(report, "findings", "static_assert")["total_ns"]
    assert row(report, "headers", "slow.h")["self_ns"] >= cost > 4 * row(report, "headers", "innocent.h")["total_ns"]


def test_a_compile_that_crashes_costs_what_it_used(tmp_path):
    support.write_files(tmp_path, {"a.cpp": "int f() {\n#pragma clang __debug crash\n}\n", "slow": "#!/bin/sh\nsleep 1\n"})
    (tmp_path / "slow").chmod(0o755)
    support.record(tmp_path, CLANG, "-fno-crash-diagnostics", "-c", "a.cpp", env={"LLVM_SYMBOLIZER_PATH": tmp_path / "slow"}, check=False)
    (unit,) = support.report(tmp_path)["units"]
    assert unit["wall_ns"] > 1e9 and unit["busy_ns"] == pytest.approx(unit["cpu_ns"] + unit["waiting_ns"], abs=1000) and unit["frontend_ns"] <= unit["busy_ns"]


def commands_in(folder, profile):
    advice = " ".join(finding["advice"] for finding in support.report(folder, profile)["findings"])
    return re.findall(r"`(ccprof [^`]*)`", advice)


def test_each_question_in_a_finding_has_an_answer_as_a_shell_reads_it(recorded, tmp_path):
    asked = []
    for name, profile in [*((name, "ccprof-out") for name in REPORTED), ("cxx/traced-front", "traces"), ("cxx/traced-back", "traces")]:
        folder = shutil.copytree(recorded / name / profile, tmp_path / name / f"my {profile}")
        for command in commands_in(folder.parent, folder.name):
            assert profile != "traces" or "tune" not in command
            if re.match("ccprof (why .|report)", command):
                answer = support.run(["sh", "-c", command], folder.parent, {"PATH": f"{support.PREFIX}/bin:/bin"}).stdout
                assert answer and b"There are no" not in answer, (name, command)
                asked.append(command)
    assert {"ccprof why 'model (build script)' 'my ccprof-out'", "ccprof report 'my traces' --section functions", "ccprof report 'my traces' --section phases"} <= set(asked)


def test_the_command_that_tries_a_fix_is_given_the_recording(recorded, tmp_path):
    shutil.copytree(recorded / "cxx/used-include/ccprof-out", tmp_path / "my recording")
    (command,) = commands_in(tmp_path, "my recording")
    refusal = ccprof(tmp_path, *shlex.split(command)[1:], check=False)
    assert refusal.stderr.startswith(b"ccprof: my recording: does not say who recorded it")
