"""One table of costs is behind every answer, and one clock."""

import json
import random
import re

import pytest
import support
from support import CLANG, ccprof, row, text_of, why

SECTIONS = {"place": ["places"], "header": ["headers"], "template": ["template_sets"], "function": ["functions", "function_sets"]}


def random_project(chance):
    """Headers that include each other, templates that ask for each other, and functions of any size."""
    files = {}
    for i in range(5):
        includes = [f'#include "h{j}.h"\n' for j in range(i) if chance.random() < 0.4]
        includes += [f"#include <{name}>\n" for name in ("map", "string", "sstream") if chance.random() < 0.2]
        classes = [f"struct S{i}_{j} {{ int f() {{ return {j}; }} }};\n" for j in range(chance.randrange(1500))]
        inner = f"T{chance.randrange(i)}<D / 2, I>::size" if i else "1"
        includes += [f'#include "h{inner[1]}.h"\n'] if i else []
        template = f"template <int D, int I> struct T{i} {{ static const int size = T{i}<D - 1, 2 * I>::size + T{i}<D - 1, 2 * I + 1>::size + {inner}; }};\n"
        template += f"template <int I> struct T{i}<0, I> {{ static const int size = 1; }};\n"
        files[f"h{i}.h"] = "".join(["#pragma once\n", *includes, *classes, template, f"const int c{i} = T{i}<{chance.randrange(9)}, 1>::size;\n"])
    for i in range(3):
        used = chance.randrange(5)
        body = "".join(f"if (a[{j}] > n) n += a[n & {j}];" for j in range(chance.randrange(400)))
        files[f"s{i}.cpp"] = f'#include "h{used}.h"\nint f{i}(int *a, int n) {{ {body} return n + T{used}<{chance.randrange(10)}, 7>::size; }}'
    return files


def parts_of(report, unit):
    """The baseline's parts that add up, as (kind, name, nanoseconds)."""
    names = report["baseline"]["names"]
    parts = [[int(number) for number in part.split()] for part in unit["parts"].split(";")[:-1]]
    return [(*names[part[0]][:2], 1000 * part[2]) for part in parts if names[part[0]][0] <= 6]


def assert_costs_add_up(folder):
    """It holds for any times. Returns the findings that it has checked."""
    report = support.report(folder)
    for unit in report["baseline"]["units"]:
        parts = parts_of(report, unit)
        assert sum(ns for _, _, ns in parts) == pytest.approx(row(report, "units", unit["name"])["cpu_ns"], abs=1000 * len(parts))
    findings = [finding for finding in report["findings"] if finding["kind"] in SECTIONS]
    assert sum(finding["total_ns"] for finding in findings) <= report["build"]["unit_ns"]
    for finding in findings:
        assert finding["shared_ns"] <= finding["total_ns"] / 10
        assert (finding["name"], finding["total_ns"]) in [(r["name"], r["total_ns"]) for key in SECTIONS[finding["kind"]] for r in report[key]]
    for named in [*findings, *report["headers"][:3], *report["template_sets"][:3], *report["passes"][:1], report["functions"][0]]:
        first = why(folder, named["name"])
        answer, *_ = [answer for answer in [first, *first["also"]] if answer["total_ns"] == named["total_ns"]]
        assert sum(unit["total_ns"] for unit in answer["units"]) == named["total_ns"]
    return findings


@pytest.mark.parametrize("name", ["cxx/three-plants", "cxx/places-14", "cxx/places-22", "cxx/replicated", "gcc/places"])
def test_costs_add_up_and_a_name_has_one_figure(recorded, name):
    assert len(assert_costs_add_up(recorded / name)) > 1


@pytest.mark.parametrize("seed", range(12 if support.FULL else 2))
def test_they_do_in_a_random_project(tmp_path, seed):
    support.write_files(tmp_path, random_project(random.Random(seed)))
    support.record(tmp_path, "sh", "-c", f"for i in 0 1 2; do {CLANG} -O1 -c s$i.cpp & done; wait")
    assert_costs_add_up(tmp_path)
    report = support.report(tmp_path)
    in_diff = sum(ns for unit in report["baseline"]["units"] for kind, name, ns in parts_of(report, unit) if (kind, name) == (4, "f0"))
    assert in_diff == pytest.approx(row(report, "function_sets", "f0")["total_ns"], abs=1000)


def test_diff_prices_a_new_include_at_the_headers_total(side):
    """With several units, each would have a scale of its own, which the verdict does not give."""
    old, new = side("own-header-old"), side("own-header-new")
    verdict = json.loads(ccprof("/", "diff", old, new, "--format", "json").stdout)
    assert verdict["causes"][0]["delta_ns"] * verdict["scale"] == pytest.approx(why(new, "new.h", ".")["total_ns"], rel=0.25)


def test_waits_for_a_core_are_in_no_cost(recorded):
    folder = recorded / "cxx/one-core"
    report = support.report(folder)
    build = report["build"]
    assert sum(unit["wall_ns"] for unit in report["units"]) > 3 * build["cpu_ns"]
    most = sum(tool["self_ns"] for tool in report["tools"])
    assert most < 1.5 * build["cpu_ns"] and build["frontend_ns"] + build["backend_ns"] < build["unit_ns"] <= most
    assert [r for key in ("findings", "headers", "phases", "passes", "tools") for r in report[key] if r.get("kind") != "schedule" and r["total_ns"] > most] == []
    folded = ccprof(folder, "export", "--format", "folded").stdout.decode().splitlines()
    assert sum(int(line.rsplit(" ", 1)[1]) for line in folded) <= 1.02 * most


def test_the_scopes_of_compilers_that_share_a_core_fit_in_their_own_time(tmp_path):
    report = support.report(support.record_afresh(tmp_path, "cxx/one-core"))
    assert len(report["units"]) == 6 and report["build"]["cores"] == 1
    for unit in report["units"]:
        assert 0 < unit["frontend_ns"] + unit["backend_ns"] <= unit["busy_ns"] == unit["cpu_ns"] + unit["waiting_ns"]


@pytest.mark.parametrize("name", ["cxx/blocked", "gcc/blocked"])
def test_a_compile_that_is_blocked_is_waiting(tmp_path, name):
    """For a second, while the writer of a header sleeps."""
    (unit,) = support.report(support.record_afresh(tmp_path, name))["units"]
    assert 0.8e9 < unit["waiting_ns"] < unit["wall_ns"] and unit["busy_ns"] == unit["cpu_ns"] + unit["waiting_ns"]
    answer = why(tmp_path, "waiting")
    assert answer["total_ns"] == unit["waiting_ns"] and row(answer, "stacks", "b.h")["total_ns"] > 0.8e9


@pytest.mark.parametrize("options", [[], ["--probe", "clang::Preprocessor::Lex"]])
def test_slow_system_calls_do_not_make_each_hook_ask_the_kernel(tmp_path, options):
    library = support.compile_c(tmp_path, (support.INPUTS / "slow_cpu_clock.c").read_text(), "slow.so", "-shared", "-fPIC")
    support.write_files(tmp_path, {"a.c": "".join(f"int f{i}(void) {{ return {i}; }}\n" for i in range(300))})
    ccprof(tmp_path, "record", *options, "--", "env", f"LD_PRELOAD={library}", CLANG, "-c", "a.c")
    (unit,) = support.report(tmp_path)["units"]
    assert 10 < (tmp_path / "uses").stat().st_size < 1500 < unit["work"]


def test_why_as_json_has_the_tables_of_the_text(tmp_path):
    support.write_files(tmp_path, {"a.cpp": '#include "a.h"\n', "a.h": "#include <map>\n"})
    support.record(tmp_path, CLANG, "-c", "a.cpp")
    answer = why(tmp_path, "<map>")
    assert (answer["kind"], [chain["name"] for chain in answer["chains"]]) == ("header", ["a.cpp > a.h"])
    text = text_of(tmp_path, "why", "<map>", "--top", "0", env={"COLUMNS": 300})
    assert answer["headers"] and all(r["name"] in text for key in ("units", "chains", "headers") for r in answer[key])
    several = why(tmp_path, "stl_")
    assert (several["name"], several["kind"]) == ("stl_", "matches") and len(several["matches"]) > 3
    assert b"text or json" in ccprof(tmp_path, "why", "a.h", "--format", "csv", check=False).stderr


@pytest.mark.parametrize("path", ["completion/ccprof.bash", "completion/_ccprof", "man/ccprof.1", "docs/json.md", "--help"])
def test_every_section_is_named_wherever_they_are_listed(tmp_path, path):
    refusal = ccprof(tmp_path, "report", "--section", "none", check=False).stderr.decode()
    sections = re.search(r"there are (\w+(?:, \w+)+)", refusal)[1].split(", ")
    text = text_of(tmp_path, "report", path) if path == "--help" else (support.ROOT / path).read_text()
    assert len(sections) > 10 and set(sections) <= set(re.findall(r"\w+", text))
