"""Time by declaration, macro and `#include` line, on each clang and each GCC."""

import pytest
import support
from recordings.cxx.recipes import PLACES, PRAGMA
from support import CLANG, row, text_of, why

TIMED = ["cxx/places-14", "cxx/places-22", "gcc/places"]


@pytest.fixture(scope="module")
def built(compiler, tmp_path_factory):
    folder = tmp_path_factory.mktemp("places")
    support.write_files(folder, PLACES)
    support.record(folder, compiler, "-std=c++17", "-O1", "-c", "a.cpp", env=support.FINE)
    return folder


@pytest.fixture(scope="module")
def report(built):
    return support.report(built)


@pytest.fixture(scope="module", params=TIMED)
def timed(recorded, request):
    """The report of the same build, with times that stay as they are."""
    return support.report(recorded / request.param)


def at(report, section, file, line):
    (found,) = [r for r in report[section] if (r["file"], r["line"]) == (file, line)]
    return found


def test_a_declaration_has_its_name_kind_and_line(report):
    assert report["warnings"] == []
    assert {key: at(report, "places", "last.h", 2)[key] for key in ("name", "kind", "count")} == {"name": "deep::last", "kind": "function", "count": 1}
    assert (at(report, "places", "a.cpp", 15)["name"], at(report, "places", "a.cpp", 15)["kind"]) == ("greeting", "variable")
    assert (row(report, "functions", "lookup(int)")["file"], row(report, "functions", "lookup(int)")["line"]) == ("a.cpp", 11)


def last_declarations(report):
    return sum(at(report, "places", "last.h", line)["total_ns"] for line in (2, 4))


def test_the_last_declaration_of_a_header_is_inside_it(report):
    assert last_declarations(report) <= row(report, "headers", "last.h")["total_ns"]


def test_it_is_not_charged_to_the_next(timed):
    both = last_declarations(timed)
    assert both <= row(timed, "headers", "last.h")["total_ns"] < 1.5 * both and row(timed, "headers", "next.h")["total_ns"] < both / 8


def test_all_that_one_use_of_a_macro_makes_is_one_place(report):
    macro = row(report, "macros", "COUNTERS")
    assert macro["count"] == 1 and 6000 <= macro["tokens"] < 20000 and "TEN" not in [r["name"] for r in report["macros"]]
    assert macro["total_ns"] <= at(report, "places", "a.cpp", 10)["total_ns"]


def test_the_declaration_before_a_macro_has_none_of_it(timed):
    assert sum(place["total_ns"] for place in timed["places"] if (place["file"], place["line"]) == ("a.cpp", 9)) < row(timed, "macros", "COUNTERS")["total_ns"] / 2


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


def savings(report):
    return {(r["file"], r["line"]): r["saving_ns"] for r in report["includes"]}


def test_a_line_saves_nothing_that_arrives_another_way(report):
    saving = savings(report)
    assert saving["once.h", 3] == saving["a.cpp", 2] == saving["inner.h", 3] == 0 < saving["once.h", 2] <= saving["a.cpp", 1]
    assert [at(report, "includes", "a.cpp", line)["units_using"] for line in (1, 5)] == [0, 1]


def test_it_saves_all_else(timed):
    inner, twice, once = (row(timed, "headers", name)["total_ns"] for name in ("inner.h", "twice.h", "once.h"))
    saving = savings(timed)
    assert (saving["once.h", 2], saving["a.cpp", 1]) == pytest.approx((inner, once - twice), rel=0.05)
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
    assert "top.h:2: all.h" in text_of(tmp_path, "report", "--section", "includes", "--top", "0")


def test_a_macro_with_a_pragma_does_not_swallow_what_follows(tmp_path, compiler):
    support.write_files(tmp_path, PRAGMA)
    support.record(tmp_path, compiler, "-c", "a.c", env=support.FINE)
    report = support.report(tmp_path)
    assert [at(report, "places", "a.c", line)["name"] for line in (3, 4)] == ["one", "two"]
    assert sum(macro["tokens"] for macro in report["macros"]) < 100


@pytest.mark.parametrize("name", ["cxx/pragma-in-macro", "gcc/pragma-in-macro"])
def test_nor_does_it_take_the_time_of_what_follows(recorded, name):
    report = support.report(recorded / name)
    assert {place["name"] for place in report["places"][:2]} == {"one", "two"}
    assert sum(macro["total_ns"] for macro in report["macros"]) < report["places"][1]["total_ns"] / 4


def test_the_sample_with_places_opens_whole(tmp_path):
    report = support.report(tmp_path, support.ROOT / "tests/samples/version-1-places")
    assert report["warnings"] == [] and at(report, "places", "hello.cpp", 4)["name"] == "hello"
    assert at(report, "includes", "hello.cpp", 2)["saving_ns"] == 0 and row(report, "macros", "TWICE")["tokens"] > 0
