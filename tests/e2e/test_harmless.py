"""The first law: outputs, stdout, stderr and exit status are the same with the preload."""

import re
from pathlib import Path

import pytest
import support
from support import assert_unharmed

EVERY_EVENT = {"CCPROF_GRANULARITY": 0}
FILES = {
    "a.c": "#include <stdio.h>\nint b(void);\nint main(void) { return printf(\"%d\", b()); }\n",
    "b.c": "int b(void) { int unused; return 1; }\n",
    "bad.cpp": "template <class T> struct S { T::missing m; };\nS<int> s;\n#include <absent>\n",
    "h.hpp": "#pragma once\ntemplate <class T> struct H { T f() { return [] { return T(); }(); } };\n",
    "use.cpp": "int use() { return H<int>().f(); }\n",
    "m.cppm": "export module m;\nexport template <int N> struct F { int a[N + 1]; };\n",
    "import.cpp": "import m;\nF<3> value;\n",
    "module.modulemap": 'module H { header "h.hpp" }\n',
    "implicit.cpp": '#include "h.hpp"\nint use() { return H<int>().f(); }\n',
}

# The command, with $CC for the compiler, and the inputs that must each get a trace.
WAYS = {
    "warnings": ("$CC -Wall -O2 -g -c b.c", ["b.c"]),
    "several inputs": ("$CC -O1 -c a.c b.c", ["a.c", "b.c"]),
    "compile and link": ("$CC -O1 a.c b.c -o program", ["a.c", "b.c"]),
    "no output file": ("$CC -fsyntax-only a.c", ["a.c"]),
    "preprocess": ("$CC -E -MD a.c", ["a.c"]),
    "assembly on stdout": ("$CC -O2 -S a.c -o -", ["a.c"]),
    "standard input": ("$CC -x c -c - -o a.o < a.c", ["stdin"]),
    "errors": ("$CC -c bad.cpp", ["bad.cpp"]),
    "separate cc1": ("$CC -fno-integrated-cc1 -O2 -c a.c", ["a.c"]),
    "cc1 by hand": ("$CC -cc1 b.c -emit-llvm -o b.ll", ["b.c"]),
    "temporary files": ("$CC -save-temps -O2 -c b.c", ["b.bc", "b.c", "b.i"]),
    "recorded command line": ("$CC -frecord-command-line -grecord-command-line -g -c b.c", ["b.c"]),
    "bitcode": ("$CC -flto=thin -O2 -c a.c", ["a.c"]),
    "remarks": ("$CC -O2 -Rpass=.* -fsave-optimization-record -c a.c", ["a.c"]),
    "printed passes": ("$CC -O1 -mllvm -print-after-all -Xclang -fdebug-pass-manager -c b.c", ["b.c"]),
    "statistics": ("$CC -Xclang -print-stats -fsyntax-only -include h.hpp use.cpp", ["use.cpp"]),
    "closed streams": ("$CC -Wall -c b.c <&- >&- 2>&-", ["b.c"]),
    "no compile": ("$CC --version; $CC -### -c a.c; $CC -c absent.c", []),
    "precompiled header": (
        "$CC -Xclang -fno-pch-timestamp -x c++-header h.hpp -o h.pch &&"
        "$CC -g -include-pch h.pch -c use.cpp",
        ["h.hpp", "use.cpp"],
    ),
    "implicit modules": (
        "$CC -fmodules -fmodules-cache-path=cache -c implicit.cpp && rm -r cache",
        ["implicit.cpp"],
    ),
    "named modules": (
        "touch -d 2020-01-01 m.cppm && $CC -std=c++20 --precompile m.cppm -o m.pcm &&"
        "$CC -std=c++20 -fprebuilt-module-path=. -c import.cpp",
        ["import.cpp", "m.cppm"],
    ),
}


def script(text, clang):
    return ["sh", "-c", text.replace("$CC", clang)]


def inputs_of(recording):
    return [trace.path.name.rsplit(".", 2)[0] for trace in support.traces_in(recording)]


@pytest.mark.parametrize("way", WAYS)
def test_each_way_to_run_clang(tmp_path, clang, way):
    command, inputs = WAYS[way]
    recording, result = assert_unharmed(tmp_path, FILES, script(command, clang), EVERY_EVENT)
    assert (result.returncode == 0) == (way not in ("errors", "no compile"))
    assert inputs_of(recording) == inputs
    for trace in support.traces_in(recording):
        trace.assert_nested()
        assert trace.spans[-1]["name"] == "ExecuteCompiler"
        assert not any("did not end" in note for note in trace.notes)


def test_a_module_built_on_another_thread_is_seen(tmp_path, clang):
    command = script(WAYS["implicit modules"][0], clang)
    trace = support.only_trace(assert_unharmed(tmp_path, FILES, command, EVERY_EVENT)[0])
    assert "H" in trace.details("Module Compile") and trace.named("ParseClass") and "would change the module" in trace.notes[0]


def test_the_users_own_time_trace_is_whole(tmp_path, clang):
    def events(path):
        return sorted((e["name"], e["detail"]) for e in support.Trace(path).spans)

    support.write_files(tmp_path, FILES)
    command = [clang, "-O2", "-c", "a.c", "-ftime-trace", "-ftime-trace-granularity=0", "-o"]
    support.run([*command, "plain.o"], tmp_path)
    support.preloaded([*command, "both.o"], tmp_path, {"CCPROF_DIR": "both", **EVERY_EVENT})
    support.preloaded([clang, "-O2", "-c", "a.c", "-o", "both.o"], tmp_path, EVERY_EVENT)
    assert (tmp_path / "both.o").read_bytes() == (tmp_path / "plain.o").read_bytes()
    assert events(tmp_path / "both.json") == events(tmp_path / "plain.json")
    ours = support.only_trace(tmp_path / "both")
    assert events(ours.path) == events(support.only_trace(tmp_path / "ccprof-out").path)
    assert ours.notes == []


@pytest.mark.parametrize("flag", ["", "-g"])
def test_a_module_whose_source_has_moved(tmp_path, clang, flag):
    """From 19 the compile succeeds without -g, and there -ftime-trace makes it fail."""
    command = WAYS["named modules"][0].replace("m.pcm &&", "m.pcm && rm m.cppm &&") + f" {flag}"
    recording, result = assert_unharmed(tmp_path, FILES, script(command, clang), EVERY_EVENT)
    if support.major_version(clang) >= 19:
        assert (result.returncode == 0) == (flag == "")
    if support.major_version(clang) >= 20:
        importer = support.traces_in(recording)[0]
        assert "locations are left out" in importer.notes[0]
        assert "F<3>" in importer.details("InstantiateClass")


OVERLOADS = "namespace lib { inline namespace v1 { template <class T> T g(T v) { return v; } template <> inline int g(int) { return 1; } } %s }"


def test_a_name_whose_printing_loads_from_a_precompiled_header(tmp_path, clang):
    """-ftime-trace crashes clang 21 and 22 here."""
    others = " ".join(f"struct S{i}; template <class T> T g(T, S{i} *); template <> int g(int, S{i} *);" for i in range(200))
    files = {"a.h": OVERLOADS % others, "a.cpp": "int main() { return lib::v1::g(7); }"}
    command = "$CC -x c++-header -Xclang -fno-pch-timestamp a.h -o a.pch && $CC -include-pch a.pch -c a.cpp"
    assert assert_unharmed(tmp_path, files, ["env", f"CC={clang}", "sh", "-c", command], EVERY_EVENT)[1].returncode == 0


def test_a_compile_that_loads_one_precompiled_header_and_writes_another(tmp_path, clang):
    files = {"a.h": OVERLOADS % "int g(char *, int); int g(char *, long);", "b.h": "namespace lib { int other(); } inline int b() { return lib::v1::g(1L); }"}
    command = "$CC -x c++-header a.h -o a.pch && $CC -include-pch a.pch -x c++-header b.h -o b.pch"
    recording, result = assert_unharmed(tmp_path, files, ["env", f"CC={clang} -Xclang -fno-pch-timestamp", "sh", "-c", command], EVERY_EVENT)
    assert result.returncode == 0 and [len(trace.notes) for trace in support.traces_in(recording)] == [0, 1]


def test_a_name_with_two_locations_whose_sources_are_gone(tmp_path, clang):
    files = {
        "1.h": "inline auto one = [] {};",
        "2.h": "inline auto two = [] {};",
        "a.h": '#include "1.h"\n#include "2.h"\ntemplate <class, class> struct P {};',
        "a.cpp": "int n = sizeof(P<decltype(one), decltype(two)>);\n#warning later",
    }
    command = "$CC -x c++-header a.h -o a.pch && rm 1.h 2.h && $CC -Xclang -fno-validate-pch -include-pch a.pch -c a.cpp"
    assert_unharmed(tmp_path, files, ["env", f"CC={clang} -std=c++17", "sh", "-c", command], ignore=[".pch"])


def test_naming_a_malformed_function_repeats_no_error(tmp_path, clang):
    source = "template <class T> struct S {};\ntemplate <class T> using B = S<T>;\nB(int) -> B<int> {}"
    command = [clang, "-std=c++20", "-c", "a.cpp"]
    _, result = assert_unharmed(tmp_path, {"a.cpp": source}, command, EVERY_EVENT)
    assert b"cannot specify deduction guide" in result.stderr


@pytest.mark.parametrize(
    "shape, levels",
    [("Pair<T{0}, T{0}>", 60), ("Pair<T{0}, int>", 40000), ("void (*)(T{0}, T{0})", 22)],
)
@pytest.mark.parametrize("clang, granularity", support.spread(support.CLANGS, [0, 500, 500, 0]))
def test_a_type_that_is_vast_in_print(tmp_path, clang, shape, levels, granularity):
    """With -ftime-trace, these exhaust the memory or the stack."""
    lines = ["template <class A, class B> struct Pair {};", "using T0 = int;"]
    lines += [f"using T{i + 1} = {shape.format(i)};" for i in range(levels)]
    lines += [f"static_assert(sizeof(Pair<T{levels}, int>) == 1);", "Pair<char, char> small;"]
    recording, result = assert_unharmed(
        tmp_path,
        {"a.cpp": "\n".join(lines)},
        [clang, "-std=c++17", "-c", "a.cpp"],
        {"CCPROF_GRANULARITY": granularity},
    )
    assert result.returncode == 0
    trace = support.only_trace(recording)
    assert trace.notes == ["a name was too long or too deeply nested to print, and was left out"]
    assert granularity or "Pair<char, char>" in trace.details("InstantiateClass")


@pytest.mark.parametrize("cc1", ["-fintegrated-cc1", "-fno-integrated-cc1"])
@pytest.mark.parametrize("fault", ["crash", "llvm_fatal_error"])
def test_a_compiler_that_dies(tmp_path, clang, cc1, fault):
    (tmp_path / "a.cpp").write_text(f"struct Doomed {{\nint a;\n#pragma clang __debug {fault}\n}};")
    command = [clang, cc1, "-c", "a.cpp"]
    variables = {"TMPDIR": tmp_path, "LLVM_DISABLE_SYMBOLIZATION": 1}
    plain = support.run(command, tmp_path, variables, check=False)
    ours = support.preloaded(command, tmp_path, variables, check=False)

    def messages(result):
        # The stack dump has addresses, and our frames; the reproducer has a random name.
        lines = result.stderr.decode().splitlines()
        return [re.sub(r"a-\w+", "", line) for line in lines if not re.search(r"0x[0-9a-f]+", line)]

    assert ours.returncode == plain.returncode != 0
    assert messages(ours) == messages(plain)
    if fault != "crash" or cc1 == "-fintegrated-cc1":
        spans = [e for trace in support.traces_in(tmp_path / "ccprof-out") for e in trace.spans]
        assert "ParseClass" in [e["name"] for e in spans if e.get("args", {}).get("unfinished")]


@pytest.mark.parametrize(
    "command", ["ls -A", "gcc --version", "cat absent", "/usr/bin/python3 -c print(1)"]
)
def test_programs_that_compile_nothing(tmp_path, command):
    recording, _ = assert_unharmed(tmp_path, FILES, command.split())
    assert support.traces_in(recording) == []


def test_a_lone_program_that_is_no_compiler_leaves_nothing(tmp_path):
    assert support.preloaded(["ls", "-A"], tmp_path).stdout == b""
    assert list(tmp_path.iterdir()) == []


def test_a_program_that_opens_two_libclangs_privately(tmp_path):
    support.run(["cc", support.INPUTS / "open_libclang.c", "-o", "opener", "-ldl"], tmp_path)
    libraries = [f"/usr/lib/llvm-{version}/lib/libclang-{version}.so.1" for version in (14, 19)]
    assert all(Path(library).exists() for library in libraries)
    _, result = assert_unharmed(tmp_path, FILES, [tmp_path / "opener", "bad.cpp", *libraries])
    assert result.returncode == 0 and result.stdout.count(b"diagnostics; dlerror is clear") == 2
