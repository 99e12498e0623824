"""Time by declaration, macro and `#include` line, on each clang and each GCC."""

import json

import pytest
import support
from support import CLANG, ccprof, row, text_of


def classes(prefix, count):
    return "".join(f"struct {prefix}{i} {{ int f() {{ return {i}; }} }};\n" for i in range(count))


BODY = "".join(f"n += a[{i}] * n;" for i in range(3000))
PROJECT = {
    "twice.h": "#pragma once\n" + classes("T", 2000),
    "once.h": '#pragma once\n#include "inner.h"\n#include "twice.h"\n',
    "inner.h": '#ifndef INNER\n#define INNER\n#include "once.h"\n' + classes("I", 2000) + "#endif\n",
    "last.h": f"namespace deep {{\ninline int last(int *a, int n) {{ {BODY} return n; }}\n}}\ninline int end(int *a, int n) {{ {BODY} return n; }}",
    "next.h": "int innocent();\n",
    "a.cpp": f"""#include "once.h"
#include "./twice.h"
#include "last.h"
#include "next.h"
#include <map>
#include <string>
#define TEN(x) x x x x x x x x x x
#define COUNTERS(name) int name##_a(int n) {{ TEN(TEN(TEN(n++;))) return n; }} int name##_b(int n) {{ TEN(TEN(TEN(n--;))) return n; }}
int before;
COUNTERS(made)
int lookup(int n) {{
    std::map<int, std::string> names;
    return names[n].size();
}}
std::string greeting = std::to_string(lookup(1)) + "{"x" * 40}" + std::to_string(lookup(2));
""",
}


@pytest.fixture(scope="module")
def built(compiler, tmp_path_factory):
    folder = tmp_path_factory.mktemp("places")
    support.write_files(folder, PROJECT)
    support.record(folder, compiler, "-std=c++17", "-O1", "-c", "a.cpp")
    return folder


@pytest.fixture(scope="module")
def report(built):
    return support.report(built)


def at(report, section, file, line):
    (found,) = [r for r in report[section] if (r["file"], r["line"]) == (file, line)]
    return found


def why(folder, name):
    return json.loads(ccprof(folder, "why", name, "--format", "json").stdout)


def test_a_declaration_has_its_name_kind_and_line(report):
    assert report["warnings"] == []
    assert {key: at(report, "places", "last.h", 2)[key] for key in ("name", "kind", "count")} == {"name": "deep::last", "kind": "function", "count": 1}
    assert (at(report, "places", "a.cpp", 15)["name"], at(report, "places", "a.cpp", 15)["kind"]) == ("greeting", "variable")
    assert (row(report, "functions", "lookup(int)")["file"], row(report, "functions", "lookup(int)")["line"]) == ("a.cpp", 11)


def test_the_last_declaration_of_a_header_is_not_charged_to_the_next(report):
    both = at(report, "places", "last.h", 2)["total_ns"] + at(report, "places", "last.h", 4)["total_ns"]
    assert both <= row(report, "headers", "last.h")["total_ns"] < 1.5 * both
    assert row(report, "headers", "next.h")["total_ns"] < both / 8


def test_all_that_one_use_of_a_macro_makes_is_one_place(report):
    macro = row(report, "macros", "COUNTERS")
    assert macro["count"] == 1 and 6000 <= macro["tokens"] < 20000 and "TEN" not in [r["name"] for r in report["macros"]]
    assert macro["total_ns"] <= at(report, "places", "a.cpp", 10)["total_ns"]
    assert sum(place["total_ns"] for place in report["places"] if (place["file"], place["line"]) == ("a.cpp", 9)) < macro["total_ns"] / 2


def test_library_code_goes_to_the_line_that_asked_for_it(built, report):
    place = why(built, "a.cpp:11")
    assert (place["name"], place["total_ns"]) == ("lookup", at(report, "places", "a.cpp", 11)["total_ns"])
    assert "std::map<$>::operator[]" in [r["name"] for r in place["templates"]]
    assert any(r["name"].startswith("std::_Rb_tree<$>::") for r in place["functions"])
    answer = why(built, "std::map::operator[]")
    (template,) = [part for part in [answer, *answer["also"]] if part["kind"] == "template"]
    assert [stack["name"] for stack in template["stacks"]] == ["a.cpp:13, in lookup"]


def test_an_initialiser_is_named_after_its_variable(report):
    names = [function["name"] for function in report["functions"]]
    assert "initialiser of greeting" in names and not [name for name in names if name.startswith("__cxx_global_var_init")]
    assert not [name for name in names if name.startswith("_ZNSt") and "Tn" in name]


def test_a_line_saves_only_what_arrives_no_other_way(report):
    inner, twice = (row(report, "headers", name)["total_ns"] for name in ("inner.h", "twice.h"))
    saving = {(r["file"], r["line"]): r["saving_ns"] for r in report["includes"]}
    assert saving["once.h", 3] == saving["a.cpp", 2] == saving["inner.h", 3] == 0
    assert saving["once.h", 2] == pytest.approx(inner, rel=0.05)
    assert saving["a.cpp", 1] == pytest.approx(row(report, "headers", "once.h")["total_ns"] - twice, rel=0.05)
    assert [at(report, "includes", "a.cpp", line)["units_using"] for line in (1, 5)] == [0, 1]
    assert list(saving.values()) == sorted(saving.values(), reverse=True)


def test_why_lists_every_includer_and_the_fewest_lines_that_cut_a_header_off(built):
    answer = why(built, "twice.h")
    assert sorted(r["name"] for r in answer["includers"]) == ["a.cpp:2", "once.h:3"]
    assert sorted(r["name"] for r in answer["cut"]) == ["a.cpp:2: twice.h", "once.h:3: twice.h"]


def test_one_line_that_leads_to_many_includers_is_the_cut(tmp_path):
    files = {f"{name}.h": "#pragma once\n#include <map>\n" for name in "abc"}
    files["all.h"] = "".join(f'#include "{name}"\n' for name in files)
    files["top.h"] = '\n#include "all.h"\n'
    support.write_files(tmp_path, {**files, "x.cpp": '#include "top.h"\n', "y.cpp": '#include "top.h"\n'})
    support.record(tmp_path, CLANG, "-c", "x.cpp", "y.cpp")
    assert [r["name"] for r in why(tmp_path, "<map>")["cut"]] == ["top.h:2: all.h"]
    assert "top.h:2: all.h" in text_of(tmp_path, "report", "--section", "includes")


def test_a_macro_with_a_pragma_does_not_swallow_what_follows(tmp_path, compiler):
    source = f'#define QUIET _Pragma("GCC diagnostic push") _Pragma("pack(4)") int quiet;\nQUIET\nint one(int *a, int n) {{ {BODY} return n; }}\nint two(int *a, int n) {{ {BODY} return n; }}\n'
    support.write_files(tmp_path, {"a.c": source})
    support.record(tmp_path, compiler, "-c", "a.c")
    report = support.report(tmp_path)
    assert {place["name"] for place in report["places"][:2]} == {"one", "two"}
    assert sum(macro["total_ns"] for macro in report["macros"]) < report["places"][1]["total_ns"] / 4


def test_the_sample_with_places_opens_whole(tmp_path):
    report = support.report(tmp_path, support.ROOT / "tests/samples/version-1-places")
    assert report["warnings"] == [] and at(report, "places", "hello.cpp", 4)["name"] == "hello"
    assert at(report, "includes", "hello.cpp", 2)["saving_ns"] == 0 and row(report, "macros", "TWICE")["tokens"] > 0
