"""The first law, on each GCC."""

import re
import shutil
from pathlib import Path

import pytest
import support
from support import INPUTS, ROOT, WORKLOADS, assert_unharmed
from test_harmless import EVERY_EVENT, inputs_of, script

FILES = {
    "a.c": "#include <stdio.h>\nint b(void);\nint main(void) { static int calls; return printf(\"%d\", b() + calls++); }\n",
    "b.c": "int b(void) { int unused; int nested(void) { return 1; } return nested(); }\n",
    "bad.cpp": "template <class T> struct S { typename T::missing m; };\nS<int> s;\nint f() { return g(; }\nstruct : X {} x;\n#include <absent>\n",
    # GCC instantiates Inner<int> while it prints the error.
    "printing.cpp": "template <class T> struct Inner { using type = T; };\n"
    "template <class T> void f(T) { typename Inner<T>::type *p; T::nope; }\ntemplate <class T> typename Inner<T *>::type g(T, int);\nvoid h() { f(1); g(1); }\n",
    "deep.cpp": "template <int N> struct R { R<N + 1> next; };\nR<0> r;\n",
    # Its name has 2^60 parts.
    "huge.cpp": "template <class A, class B> struct P {};\ntemplate <int N> struct T { using t = P<typename T<N - 1>::t, typename T<N - 1>::t>; };\n"
    "template <> struct T<0> { using t = int; };\nstatic_assert(sizeof(T<60>::t) == 1, \"\");\n",
    "h.hpp": "#pragma once\n#include <map>\n#include <string>\n#define TWICE(x) x x\ninline int h() { std::map<int, std::string> m; TWICE(m[1];) return [] { return 1; }(); }\n",
    "use.cpp": '#include "h.hpp"\nint use() { return h(); }\n',
    "omp.c": "void f(int *a, int n) {\n#pragma omp parallel for simd\nfor (int i = 0; i < n; i++) a[i] *= 2; }\n",
    "m.cpp": "export module m;\nexport template <int N> struct F { int a[N + 1]; int f() { return N; } };\n",
    "import.cpp": "import m;\nint value = F<3>().f();\n",
}
SEED = "-frandom-seed=1"
LEVELS = ["-O0", "-O2 -g", f"-O2 -flto {SEED}"]

# The command, with $CC for the compiler, and the inputs that must each get a trace.
WAYS = {
    "warnings": ("$CC -xc -Wall -O2 -g3 -c b.c", ["b.c"]),
    "several inputs": ("$CC -O1 -c a.c use.cpp", ["a.c", "use.cpp"]),
    "no output file": ("$CC -fsyntax-only use.cpp", ["use.cpp"]),
    "preprocess": ("$CC -E -MD use.cpp", []),
    "assembly on stdout": ("$CC -O2 -fverbose-asm -S use.cpp -o - | grep -v GGC", ["use.cpp"]),
    "standard input": ("$CC -xc -pipe -c - -o a.o < a.c", ["stdin"]),
    "errors": ("$CC -c bad.cpp printing.cpp deep.cpp", ["bad.cpp", "deep.cpp", "printing.cpp"]),
    "a huge name": ("$CC -c huge.cpp", ["huge.cpp"]),
    "temporary files": ("$CC -save-temps -O2 -c use.cpp", ["use.ii"]),
    "dumps, with their numbers": ("$CC -O2 -fdump-tree-optimized-uid -fdump-tree-gimple-uid -fopt-info -c use.cpp", ["use.cpp"]),
    "a collection at every chance": ("$CC --param ggc-min-heapsize=4096 --param ggc-min-expand=1 -O1 -c use.cpp", ["use.cpp"]),
    "macros without locations": ("$CC -ftrack-macro-expansion=0 -c use.cpp", ["use.cpp"]),
    "coverage, sanitizers and OpenMP": (f"$CC -xc {SEED} --coverage -fsanitize=address,undefined -fopenmp -O2 -c omp.c", ["omp.c"]),
    "closed streams": ("$CC -xc -Wall -c b.c <&- >&- 2>&-", ["b.c"]),
    "no compile": ("$CC --version; $CC -Q --help=optimizers; $CC -c absent.c", []),
}


@pytest.mark.parametrize("gcc, way", support.spread(support.GCCS, WAYS))
def test_each_way_to_run_gcc(tmp_path, gcc, way):
    command, inputs = WAYS[way]
    recording, result = assert_unharmed(tmp_path, FILES, script(command, gcc), EVERY_EVENT)
    assert (result.returncode == 0) == (way not in ("errors", "no compile"))
    assert [name for name in inputs_of(recording) if name != "help-dummy"] == inputs
    for trace in support.traces_in(recording):
        trace.assert_nested()
        assert trace.notes == []


@pytest.mark.parametrize("flags", LEVELS if support.FULL else LEVELS[-1:])
@pytest.mark.parametrize("workload", sorted(path.name for path in WORKLOADS.glob("*.cpp")) if support.FULL else ["stl.cpp"])
@pytest.mark.parametrize("gcc", support.GCCS if support.FULL else support.GCCS[:1])
def test_the_workloads(tmp_path, gcc, workload, flags):
    libraries = tmp_path / "libraries"
    libraries.mkdir()
    # Another toolchain must not see this system's C library.
    for name in ("boost", "concepts", "eigen3", "meta", "range", "std"):
        (libraries / name).symlink_to(f"/usr/include/{name}")
    standard = "-std=c++2a" if workload == "ranges.cpp" else "-std=c++17"
    command = f"$CC {standard} {flags} -w -isystem {libraries} -isystem {libraries}/eigen3 -c {WORKLOADS / workload}"
    recording, result = assert_unharmed(tmp_path, {}, script(command, gcc))
    assert result.returncode == 0 and support.only_trace(recording).named("InstantiateFunction")


@pytest.mark.skipif(not support.FULL, reason="googletest is slow to build")
@pytest.mark.parametrize("flags", LEVELS)
def test_googletest(tmp_path, gcc, flags):
    top = "/usr/src/googletest/googletest"
    sources = f"{top}/src/gtest-all.cc {top}/src/gtest_main.cc {top}/samples/sample1.cc {top}/samples/sample1_unittest.cc"
    command = f"$CC {flags} -I{top} -I{top}/include -pthread -c {sources} && $CC {flags} -pthread *.o && ./a.out --gtest_print_time=0 && rm a.out"
    recording, result = assert_unharmed(tmp_path, {}, script(command, gcc))
    assert b"PASSED" in result.stdout and support.warnings(tmp_path, recording) == ""


@pytest.mark.parametrize("gcc, flags", support.spread(support.GCCS, LEVELS))
def test_a_precompiled_header_gives_the_same_object(tmp_path, gcc, flags):
    """The header itself holds addresses, and differs between any two runs."""
    command = f"$CC {flags} h.hpp && rm h.hpp && $CC {flags} -Winvalid-pch -c use.cpp"
    recording, result = assert_unharmed(tmp_path, FILES, script(command, gcc), EVERY_EVENT, ignore=[".gch"])
    assert result.returncode == 0 and support.traces_in(recording)[1].details("ReadAST") == ["h.hpp.gch"]


def test_modules(tmp_path, gcc):
    command = "$CC -std=c++20 -fmodules-ts -c m.cpp import.cpp && rm -r gcm.cache"
    recording, result = assert_unharmed(tmp_path, FILES, script(command, gcc), EVERY_EVENT)
    assert (result.returncode == 0) == (support.major_version(gcc) >= 11)
    assert result.returncode or "F<3>" in support.traces_in(recording)[0].details("InstantiateClass")


def test_the_layouts_are_those_of_its_headers(tmp_path, gcc):
    plugin = support.run([gcc, "-print-file-name=plugin"], tmp_path).stdout.decode().strip()
    flags = ["-w", "-O1", "-fno-access-control", "-ffunction-sections", "-no-pie", "-Wl,--gc-sections,--unresolved-symbols=ignore-all"]
    support.run(["g++", *flags, f"-DVERSION={support.major_version(gcc)}", f"-I{plugin}/include", f"-I{ROOT}", INPUTS / "gcc_layouts.cpp"], tmp_path)
    assert support.run(["./a.out"], tmp_path).stdout == b""


def edited_compiler(folder, edit):
    """A copy of cc1, for `gcc -B`."""
    original = Path(support.run(["gcc", "-print-prog-name=cc1"], folder).stdout.decode().strip())
    (folder / "cc1").write_bytes(edit(original.read_bytes()))
    shutil.copymode(original, folder / "cc1")
    return ["gcc", f"-B{folder}/", "-O1", "-c", "a.c"]


def test_a_gcc_that_exports_nothing_is_watched_from_outside(tmp_path):
    command = edited_compiler(tmp_path, lambda program: program.replace(b"execute_one_pass", b"unexported_name_"))
    recording, _ = assert_unharmed(tmp_path, FILES, command)
    assert "a.c: has times only" in support.warnings(tmp_path, recording) and "plugins" in support.warnings(tmp_path, recording)
    assert support.units(tmp_path, recording)["a.c"]["cpu_ns"] > 0
    support.record(tmp_path / "work", "gcc", *command[2:])
    assert "one side saw the compiler from outside only" in support.text_of(tmp_path, "diff", recording, "work/ccprof-out")


def test_a_gcc_of_an_unknown_version_has_what_can_be_checked(tmp_path):
    command = edited_compiler(tmp_path, lambda program: re.sub(rb"\x0012(\.\d\.\d\x00)", rb"\00099\1", program))
    recording, _ = assert_unharmed(tmp_path, FILES, command)
    report = support.report(tmp_path, recording)
    assert support.row(report, "passes", "expand")["count"] == 1 and report["functions"] == report["headers"] == []
    assert "phases and passes only" in report["warnings"][0]
