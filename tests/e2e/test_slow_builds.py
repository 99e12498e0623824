"""Builds with one planted cause each. The first finding must name it, at its line, with advice that fits."""

import re

import pytest
import support


def lines(count, make):
    return "".join(make(i) for i in range(count))


CHURN = "constexpr unsigned churn(unsigned n) { unsigned h = 1; for (unsigned i = 0; i < n; ++i) h = h * 31 + i; return h | 1; }\n"
ASSERTION = {"a.cpp": CHURN + "int fine() { return 1; }\nstatic_assert(churn(200000) != 0);\n"}
STEPS = "-std=c++20 -fconstexpr-steps=100000000 -c a.cpp"
LESSER = "#define LESSER(a, b) __builtin_choose_expr(__builtin_constant_p((a) - (b)), ((a) < (b) ? (a) : (b)), ({ __typeof__(a) x = (a); __typeof__(b) y = (b); x < y ? x : y; }))\n"
WORD = 'inline bool is_word(const char *s) { return std::regex_match(s, std::regex("[a-z]+")); }\n'
BIG = lines(600, lambda i: f"if (a[{i}] > n) n += a[n & {i}] * {i}; else a[{i}] = n;\n")
THREE = {f"{name}.cpp": f'#include "big.h"\nint {name}(int *a) {{ return big(a, *a); }}\n' for name in "abc"}

# The files, the command, what the words must hold, and the line.
CASES = {
    "nested macros": (
        {"a.c": LESSER + "int easy(int a) { return a; }\nint budget(int *v) {\n return " + "LESSER(" * 7 + "v[0]" + lines(7, lambda i: f", v[{i + 1}])") + ";\n}\n"},
        "clang-22 -c a.c", ["budget", r"`LESSER`, which makes [\d,]{7,} tokens"], "a.c:3"),
    "an array of bytes": (
        {"a.c": "int version(void) { return 1; }\nconst unsigned char font[] = {\n" + lines(20000, lambda r: lines(20, lambda i: f"{(r * 31 + i * 7) % 256},") + "\n") + "};\n"},
        "clang-22 -c a.c", ["`font`", "string literal"], "a.c:2"),
    "overloads": (
        {"log.h": "struct Log {};\nLog &operator<<(Log &, int);\n" + lines(400, lambda i: f"struct R{i} {{ int v; }};\nLog &operator<<(Log &, const R{i} &);\n"),
         "a.cpp": '#include "log.h"\n' + lines(24, lambda i: f"void dump{i}(Log &l, int v) {{\n" + " l << v << v << v << v << v;\n" * 10 + "}\n")},
        "clang++-22 -c a.cpp", [r"`a\.cpp`", "front end", "overloads"], r"a.cpp:\d+"),
    "an assertion": (ASSERTION, f"clang++-22 {STEPS}", [], "a.cpp:3"),
    "an assertion, where clang has no scope for it": (ASSERTION, f"clang++-14 {STEPS}", ["static_assert"], "a.cpp:3"),
    "a static map": (
        {"a.cpp": "#include <map>\n#include <string>\nextern const std::map<std::string, std::string> openings = {\n" + lines(1500, lambda i: f'{{"key{i}", "value {i}"}},\n') + "};\n"},
        "clang++-22 -O2 -c a.cpp", ["openings"], "a.cpp:3"),
    "a warning's analysis": (
        {"a.c": "int next(void);\nvoid use(int);\nint run(const int *pc) {\n static void *const ops[] = {" + lines(300, lambda i: f"&&op{i},") + "};\n goto *ops[*pc++];\n"
         + lines(300, lambda i: f"op{i}: {{ int a, b, c, d; a = next(); if (a) b = 1; else b = next(); c = a + b; d = c; if (d == {i}) return 0; use(d); goto *ops[*pc++]; }}\n") + "}\n"},
        "clang-22 -Wall -c a.c", ["`run`", "-Wno-uninitialized"], "a.c:3"),
    "no guard": (
        {"api.h": lines(1500, lambda i: f"int call{i}(int, const char *, long);\n"), "a.c": lines(40, lambda i: f'#include "part{i}.h"\n'),
         **{f"part{i}.h": f'#pragma once\n#include "api.h"\nint part{i}(void);\n' for i in range(40)}},
        "clang-22 -c a.c", ["read 40 times", "guard"], "api.h:1"),
    "debug information": (
        {"a.cpp": "static inline void step0(long &c) { c += 3; }\n" + lines(16, lambda i: f"static inline void step{i + 1}(long &c) {{ step{i}(c); step{i}(c); }}\n")
         + "long total(long c) { step16(c); return c; }\n"},
        "clang++-22 -O2 -g -c a.cpp", ["total", "`-g1`"], "a.cpp:18"),
    "a precompiled header's templates": (
        {"all.h": "#include <regex>\n" + WORD, **{f"{name}.cpp": f"int {name}();\n" for name in "abc"}},
        "clang++-22 -x c++-header all.h -o all.pch && for s in a b c; do clang++-22 -include-pch all.pch -c $s.cpp; done", ["with `-fpch-instantiate-templates`, so"], "all.h:2"),
    "a function in every unit": (
        {"big.h": f"\n__attribute__((noinline)) inline int big(int *a, int n) {{ {BIG} return n; }}\n", **THREE},
        "clang++-22 -O2 -c a.cpp b.cpp c.cpp", ["big", "in 3 units", "source file", "Estimated saving"], "big.h:2"),
    "an include that nothing needs": (
        {"big.h": "#include <cstddef>\n#include <regex>\ninline int big(int *a, int n) { return a[n]; }\n", **THREE},
        "clang++-22 -c a.cpp b.cpp c.cpp", ["<regex>", "only through this line", "Estimated saving"], "big.h:2"),
    "a sanitizer": (
        {"a.cpp": f"int big(int *a, int n) {{ {BIG} return n; }}\n"},
        "clang++-22 -O1 -fsanitize=address,undefined -c a.cpp", ["big", "-fno-sanitize"], "a.cpp:1"),
}  # fmt: skip


# GCC has no trouble with the others.
GCC_STEPS = "-std=c++20 -fconstexpr-loop-limit=100000000 -fconstexpr-ops-limit=1000000000 -c a.cpp"
for name, command, patterns in [
    ("nested macros", "gcc -c a.c", None),
    ("an array of bytes", "gcc -c a.c", None),
    ("an array of bytes", "g++ -c a.c", None),
    ("overloads", "g++ -c a.cpp", None),
    ("an assertion", f"g++ {GCC_STEPS}", ["static_assert"]),
    ("a static map", "g++ -O2 -c a.cpp", None),
    ("no guard", "gcc -c a.c", None),
    ("no guard", "g++ -c a.c", None),
    ("a precompiled header's templates", "g++ all.h && for s in a b c; do g++ -include all.h -c $s.cpp; done", [r"all\.h\.gch|is_word", "source file"]),
    ("a function in every unit", "g++ -O2 -c a.cpp b.cpp c.cpp", None),
    ("an include that nothing needs", "g++ -c a.cpp b.cpp c.cpp", None),
    ("a sanitizer", "g++ -O1 -fsanitize=address,undefined -c a.cpp", None),
]:
    files, _, clang_patterns, place = CASES[name]
    CASES[f"{name}, with {command[:3]}"] = (files, command, patterns or clang_patterns, place)
CASES["debug information, with g++"] = (
    {"a.cpp": "#include <map>\n#include <string>\nvoid fill(std::map<int, std::string> &m) {\n" + lines(150, lambda i: f' m.insert(std::make_pair({i}, std::string("model {i}")));\n') + "}\n"},
    "g++ -O2 -g -c a.cpp", ["fill", "`-g1`"], "a.cpp:3")  # fmt: skip


def findings_of(folder, files, command):
    support.write_files(folder, files)
    support.record(folder, "sh", "-c", command)
    return support.report(folder)["findings"]


@pytest.mark.parametrize("case", CASES)
def test_the_first_finding_names_the_cause(tmp_path, case):
    files, command, patterns, place = CASES[case]
    findings = findings_of(tmp_path, files, command)
    first = findings[0]
    assert [pattern for pattern in patterns if not re.search(pattern, first["summary"] + " " + first["advice"])] == [], first
    assert re.fullmatch(place, f"{first['file']}:{first['line']}") and first["total_ns"] > 0.3 * first["of_ns"]
    assert re.search(f"1\\. {place}: ", support.text_of(tmp_path, "report"))
    costs = [finding for finding in findings if finding["kind"] != "schedule"]
    savings = [finding["saving_ns"] for finding in costs]
    assert savings == sorted(savings, reverse=True) and not [f for f in costs if f.get("file", "").startswith("/usr/")]


def test_advice_that_was_followed_is_not_given_again(tmp_path):
    files, command, _, _ = CASES["a precompiled header's templates"]
    findings = findings_of(tmp_path, files, command.replace("-x c++-header", "-fpch-instantiate-templates -x c++-header"))
    assert findings and "-fpch-instantiate-templates" not in str(findings)


def test_an_include_that_the_sources_use_is_not_said_to_be_needless(tmp_path):
    sources = {f"{name}.cpp": f'#include "a.h"\nint {name}(std::map<int, int> &m) {{ return m.size(); }}\n' for name in "abc"}
    (finding,) = [f for f in findings_of(tmp_path, {"a.h": "#include <map>\n", **sources}, "clang++-22 -c *.cpp") if f["kind"] == "header"]
    assert finding["advice"].startswith("Precompile") and 0 < finding["saving_ns"] < finding["total_ns"]


def test_a_tool_that_sleeps_is_a_finding(tmp_path):
    (first, *_) = findings_of(tmp_path, {"a.c": "int a;"}, "sleep 1; clang-22 -c a.c")
    assert (first["kind"], first["name"]) == ("tool", "sleep") and "waiting" in first["summary"]


def test_a_trivial_compile_is_not_blamed_on_its_code(tmp_path):
    assert all("starting and ending the compiler" in f["summary"] for f in findings_of(tmp_path, {"a.c": "int a;"}, "clang-22 -c a.c") if f["kind"] == "unit")


def test_system_headers_of_which_none_stands_out_are_one_finding(tmp_path):
    names = ["<map>", "<sstream>", "<random>", "<thread>"]
    sources = {f"{i}.cpp": "".join(f"#include {name}\n" for name in names[i:] + names[:i]) for i in range(4)}
    first, *others = findings_of(tmp_path, sources, "clang++-22 -c *.cpp")
    assert first["kind"] == "headers" and all(name in first["summary"] for name in names) and first["total_ns"] > first["of_ns"] / 2
    assert first["advice"].startswith("Precompile them") and "header" not in [finding["kind"] for finding in others]
