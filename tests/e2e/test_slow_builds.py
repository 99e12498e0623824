"""What the findings on a planted cause rest on is there in a fresh recording, whatever its times."""

import dataclasses

import pytest
import support

# For each recipe, the row that its finding is about: its section, its name, and what no clock affects.
BOTH = {
    "nested-macros": ("macros", "LESSER", {"count": 1}),
    "array-of-bytes": ("places", "font", {"kind": "variable", "file": "a.c", "line": 2}),
    "overloads": ("places", "dump23", {"kind": "function", "file": "a.cpp", "line": 278}),
    "assertion": ("places", "static_assert", {"file": "a.cpp", "line": 3}),
    "no-guard": ("headers", "api.h", {"count": 40, "units": 1}),
    "inline-function": ("functions", "big(int*, int)", {"count": 3, "file": "big.h", "line": 2}),
    "unused-include": ("includes", "/usr/include/c++/12/map", {"file": "big.h", "line": 2, "units": 3, "units_using": 0}),
    "sanitizer": ("functions", "big(int*, int)", {"count": 1, "file": "a.cpp", "line": 1}),
    "static-map": ("functions", "initialiser of openings", {"file": "a.cpp", "line": 3}),
    "pch-templates": ("places", "is_word", {"file": "all.h", "line": 2, "units": 4}),
}
ROWS = {
    **{f"{group}/{name}": row for name, row in BOTH.items() for group in ("cxx", "gcc")},
    "gcc/array-in-cxx": BOTH["array-of-bytes"],
    "gcc/no-guard-in-cxx": BOTH["no-guard"],
    "cxx/assertion-14": BOTH["assertion"],
    "cxx/shared-assertion": ("places", "static_assert", {"file": "slow.h", "line": 2, "units": 2}),
    "cxx/constant": ("places", "table", {"kind": "variable", "file": "a.cpp", "line": 2}),
    "cxx/debug-info": ("functions", "total(long)", {"file": "a.cpp", "line": 18}),
    "cxx/used-include": ("includes", "/usr/include/c++/12/map", {"file": "a.h", "line": 1, "units": 3, "units_using": 3}),
    "cxx/frequent-macro": ("macros", "CHECK", {"count": 60}),
    "cxx/shared-template": ("template_sets", "Fan<$>", {"units": 3}),
    "gcc/debug-info": ("passes", "vartrack", {"units": 1}),
    "rust/muncher": ("macros", "eat!", {"count": 1801, "file": "a.rs", "line": 3}),
    "rust/generic-function": ("function_sets", "a::distinct", {"instances": 12}),
    "rust/derive": ("macros", "#[derive(PartialOrd)]", {"count": 60}),
}
# Other tests see the same kinds of row in smaller builds.
LARGE = {"gcc/debug-info", "gcc/static-map", "cxx/static-map", "cxx/debug-info", "cxx/pch-templates", "gcc/pch-templates"}


@pytest.mark.parametrize("name", [name for name in ROWS if support.FULL or name not in LARGE])
def test_the_cause_has_its_row(tmp_path, name):
    section, subject, facts = ROWS[name]
    report = support.report(support.record_afresh(tmp_path, name, support.FINE))
    rows = [{key: row.get(key) for key in facts} for row in report[section] if row["name"] in (subject, f"{subject}<$>")]
    assert facts in rows and report["warnings"] == []


@pytest.mark.parametrize(
    "name, subject, phase",
    [("cxx/warning-analysis", "run", "analyses for warnings"), ("rust/constant", "a::STEPS", "eval_"), ("rust/many-impls", "a::Known", "coherent_trait")],
)
def test_the_cause_has_the_phase_that_its_advice_rests_on(tmp_path, name, subject, phase):
    answer = support.why(support.record_afresh(tmp_path, name), subject, "--top", "0")
    assert any(row["name"].startswith(phase) for part in (answer, *answer["also"]) for row in part.get("phases", []))


@pytest.mark.parametrize("name", ["cxx/pch-templates", "gcc/pch-templates"])
def test_what_a_precompiled_header_leaves_to_each_unit_goes_to_its_line(tmp_path, name):
    recipe = support.RECIPES[name]
    small = {"all.h": "#include <vector>\ninline int second() { return std::vector<int>(3)[1]; }\n"}
    place = support.row(support.report(support.record_afresh(tmp_path, dataclasses.replace(recipe, files=recipe.files | small), support.FINE)), "places", "second")
    assert (place["file"], place["line"], place["units"]) == ("all.h", 2, 4)
