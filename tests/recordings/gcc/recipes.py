"""Builds by GCC. It has no trouble with the plants of cxx/ that are missing here."""

import dataclasses

from ..cxx import recipes as cxx
from ..recipe import Recipe, branches, lines


def like(name, command):
    return dataclasses.replace(cxx.RECIPES[name], command=command)


RECIPES = {
    "nested-macros": like("nested-macros", "gcc-12 -c a.c"),
    "array-of-bytes": like("array-of-bytes", "gcc-12 -c a.c"),
    "array-in-cxx": like("array-of-bytes", "g++-12 -c a.c"),
    "library-template": like("library-template", "g++-12 -c a.cpp b.cpp c.cpp d.cpp"),
    "same-source": Recipe(
        {"support.c": lines(30, lambda i: f"int mix{i}(int *v, int n) {{ int h = {i}; for (int a = 0; a < n; a++) h = v[a] > h ? h * 3 + v[a] : h ^ a; return h; }}\n")},
        "for n in 1 2 3; do gcc-12 -O2 -c support.c -o $n.o; done"),
    "overloads": like("overloads", "g++-12 -c a.cpp"),
    "assertion": like("assertion", "g++-12 -std=c++20 -fconstexpr-loop-limit=100000000 -fconstexpr-ops-limit=1000000000 -c a.cpp"),
    "static-map": like("static-map", "g++-12 -O2 -c a.cpp"),
    "no-guard": like("no-guard", "gcc-12 -c a.c"),
    "no-guard-in-cxx": like("no-guard", "g++-12 -c a.c"),
    "pch-templates": like("pch-templates", "g++-12 all.h && for s in a b c; do g++-12 -include all.h -c $s.cpp; done"),
    "inline-function": like("inline-function", "g++-12 -O2 -c a.cpp b.cpp c.cpp"),
    "unused-include": like("unused-include", "g++-12 -c a.cpp b.cpp c.cpp"),
    "sanitizer": like("sanitizer", "g++-12 -O1 -fsanitize=address,undefined -c a.cpp"),
    "blocked": like("blocked", cxx.BLOCKED.format("gcc-12")),
    "places": like("places-22", "g++-12 -std=c++17 -O1 -c a.cpp"),
    "pragma-in-macro": like("pragma-in-macro", "g++-12 -c a.c"),
    "page": like("page", "make -j2 CXX=g++-12"),
    "debug-info": Recipe(
        {"a.cpp": "#include <map>\n#include <string>\nvoid fill(std::map<int, std::string> &m) {\n" + lines(150, lambda i: f' m.insert(std::make_pair({i}, std::string("model {i}")));\n') + "}\n"},
        "g++-12 -O2 -g -c a.cpp"),
    "assembler": Recipe({"a.c": '__asm__(".data\\n.rept 1000000\\n.byte 1\\n.endr");\n'}, "gcc-12 -c a.c"),
    "lexed-and-parsed": Recipe(
        {"lexed.h": lines(40000, lambda i: f"#define NAME_{i}(a, b) a + b * {i}\n"),
         "parsed.h": 'constexpr long spin() { long n = 0; for (int i = 0; i < 100000; i++) n += i; return n; }\nstatic_assert(spin() > 0, "");\n',
         "innocent.h": "int innocent();\n",
         "a.cpp": '#include "lexed.h"\n#include "parsed.h"\n#include "innocent.h"\n#include <stdio.h>\n'},
        "g++-12 -std=c++17 -c a.cpp"),
    "lto": Recipe(
        {"a.cpp": f"__attribute__((noinline)) int large(int *a, int n) {{ {branches(300)} return n; }}\n",
         "b.cpp": "int large(int *, int);\nint main(int n, char **v) { return large((int *)v, n); }\n"},
        "g++-12 -O2 -flto -c a.cpp b.cpp && g++-12 -O2 -flto=2 -flto-partition=1to1 a.o b.o -o app"),
}  # fmt: skip
