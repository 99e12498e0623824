"""What the findings on a spread cause rest on is in a fresh recording, from each compiler, and getting it changes no output."""

import pytest
import support
from recordings.spread import recipes
from support import FINE, assert_unharmed


def report_on(tmp_path, files, command):
    recording, result = assert_unharmed(tmp_path, files, command, FINE)
    report = support.report(recording, ".")
    assert result.returncode == 0 and not any("missing" in warning for warning in report["warnings"])
    return report


def facts(row, *keys):
    return tuple(row.get(key) for key in keys)


@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_the_copies_of_a_forced_function_are_counted(tmp_path, compiler, level):
    report = report_on(tmp_path, recipes.forced(8), [compiler, "-xc", level, "-c", "a.c"])
    if "clang" in compiler and support.major_version(compiler) >= 23:
        assert report["inlined"] == []
    else:
        assert [facts(row, "name", "count", "file", "line") for row in report["inlined"]] == [("search", 8, "a.c", 2)]


def test_copies_inside_copies_multiply(tmp_path, rustc):
    recording, _ = assert_unharmed(tmp_path, {"a.rs": recipes.rust_forced(8)}, [rustc, "--crate-type=lib", "a.rs"])
    counts = {row["name"]: row["count"] for row in support.report(recording, ".")["inlined"]}
    assert counts == {"a::run": 8, "a::step": 64}


def test_an_evaluation_goes_to_its_outermost_function(tmp_path, compiler):
    source = recipes.tables(3, 500)
    source["a.cpp"] += "constexpr unsigned seed() { return 9; }\nconstexpr Table last(seed());\n"
    row = support.row(report_on(tmp_path, source, [compiler, "-std=c++17", "-c", "a.cpp"]), "evaluated", "Table::Table")
    assert facts(row, "file", "line") == ("table.h", 3) and row["count"] >= 4


def test_a_type_too_vast_to_print_may_have_an_alias(tmp_path, compiler):
    source = "template <class, class> struct Pair {};\nusing T0 = int;\n" + "".join(f"typedef Pair<T{i}, T{i}> T{i + 1};\n" for i in range(24)) + "T24 *vast;\n"
    assert assert_unharmed(tmp_path, {"a.cpp": source}, [compiler, "-std=c++17", "-c", "a.cpp"])[1].returncode == 0


def test_a_proof_goes_to_its_trait(tmp_path):
    report = report_on(tmp_path, {"a.rs": recipes.doubling(9)}, [support.RUSTCS[0], "--edition=2021", "--crate-type=lib", "--emit=metadata", "a.rs"])
    assert support.row(report, "traits", "a::Stage")["total_ns"] > 0


def test_a_failed_proof_harms_nothing(tmp_path, rustc):
    # rustc writes a longer type to a file with a random name.
    source = '#![recursion_limit = "4"]\n' + recipes.doubling(1) + "fn send<T: Send>(_: T) {}\npub fn wrong() { send(std::rc::Rc::new(1)) }\ntrait Deep {}\nimpl<T> Deep for T where Box<T>: Deep {}\nfn deep<T: Deep>() {}\npub fn endless() { deep::<u8>() }\n"
    assert b"E0275" in assert_unharmed(tmp_path, {"a.rs": source}, [rustc, "--crate-type=lib", "a.rs"])[1].stderr


def test_each_of_gccs_initialisers_has_the_code_that_it_needs(tmp_path, gcc):
    files = {"a.cpp": "#include <iostream>\n#include <vector>\nint seed();\nint start = seed();\nstd::vector<long> sizes(3);\nint end = seed();\n"}
    folder = support.record_afresh(tmp_path, recipes.Recipe(files, f"{gcc} -c a.cpp"), FINE)
    assert any("_Vector_base" in row["name"] for row in support.why(folder, "sizes", "--top", "0")["functions"])


def test_a_preprocessed_source_has_its_headers(tmp_path, compiler):
    support.write_files(tmp_path, {"a.cpp": '#include "own.h"\n', "own.h": "int own();\n#include <stdio.h>\n"})
    text = support.run([compiler, "-E", "a.cpp"], tmp_path).stdout
    (tmp_path / "elsewhere").mkdir()
    report = report_on(tmp_path / "elsewhere", {"a.ii": text}, [compiler, "-c", "a.ii"])
    (header,) = (row for row in report["headers"] if row["name"].endswith("include/stdio.h"))
    assert header["chains"][0]["through"] == "own.h"
