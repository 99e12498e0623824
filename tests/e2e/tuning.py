"""Small projects for `ccprof tune`. Nearly all of their time is one header's, so that no verdict rests on noise."""

import json

import support
from support import CLANG, ccprof, run
from trying import commit

CLANGXX = CLANG.replace("clang", "clang++")
COMPILERS = [CLANGXX, "g++"]
# Each run builds many times, so a quick run takes the compilers in turns.
ONE, OTHER = (COMPILERS, COMPILERS) if support.FULL else (COMPILERS[:1], COMPILERS[1:])
NAMES = [f"f{n}" for n in range(6)]
SOURCES = " ".join(f"{name}.cpp" for name in NAMES)
BIG = """#pragma once
struct S0 { int a, b; int f(int x) const { return a * x + b + 0; } };
constexpr int burn(int n) { int sum = 0; while (n--) sum ^= n; return sum; }
static_assert(burn(20000) + burn(20001) != 1, "");
"""


def part(name, before="", value="1", head=""):
    return f'{head}#include "big.h"\n{before}\nint {name}() {{ return S0{{0, 0}}.f(0) + {value}; }}\n'


def main_of(names):
    calls = " ".join(f'printf("%d ", {name}());' for name in names)
    return 'extern "C" int printf(const char *, ...);\n' + "".join(f"int {name}();\n" for name in names) + f"int main() {{ {calls} }}\n"


def program(**others):
    """It prints 0 to 5."""
    files = {f"{name}.cpp": part(name, value=str(n)) for n, name in enumerate(NAMES)}
    return {"big.h": BIG, "main.cpp": main_of(NAMES), **files, **{f"{name}.cpp": text for name, text in others.items()}}


def cmake_lists(body):
    return {"CMakeLists.txt": f"cmake_minimum_required(VERSION 3.16)\nproject(p CXX)\n{body}\n"}


APP = cmake_lists(f"add_executable(app main.cpp {SOURCES})")


def configure(folder, build="b", compiler="g++", *options):
    return run(["cmake", "-GNinja", "-B", build, f"-DCMAKE_CXX_COMPILER={compiler}", *options], folder)


def recorded_cmake(folder, files, compiler="g++", *options):
    commit(folder, files)
    configure(folder, "b", compiler, *options)
    support.record(folder, "ninja", "-C", "b")
    return folder


def tune(folder, *options, **more):
    return json.loads(ccprof(folder, "tune", "--format", "json", "--budget", "600", *options, **more).stdout)


def fixes(outcome, kind, status):
    return [fix for fix in outcome["fixes"] if (fix["kind"], fix["status"]) == (kind, status)]


def apply(folder, outcome):
    assert outcome["commands"], outcome
    for command in outcome["commands"]:
        run(["sh", "-c", command], folder)


def compiles(folder, *command):
    """The names of what the command compiles."""
    ccprof(folder, "record", "-o", "b/after", "--", *command)
    return sorted(unit["name"].rpartition("/")[2] for unit in support.report(folder, "b/after")["units"] if unit["kind"] == "compile")


def printed(folder, path="b/app"):
    return run([folder / path], folder).stdout.decode()
