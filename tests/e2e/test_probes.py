"""`record --probe` times any function of the host, and does it no harm."""

import collections
import json
import re

import pytest
from support import (CLANG, FULL, INPUTS, PREFIX, assert_unharmed, ccprof, only_trace, report, run, text_of,
                     warnings, write_files)

CXX = """
template <int N> struct Sum { static int of(const int *p) { return p[N] + Sum<N - 1>::of(p); } };
template <> struct Sum<0> { static int of(const int *) { return 0; } };
#define TWICE(x) ((x) + (x))
int total(const int *p, int n) { int s = 0; for (int i = 0; i < n; i++) s += TWICE(Sum<6>::of(p + i)); return s; }
"""
RUST = "pub fn total(items: &[u32]) -> u32 { items.iter().map(|item| item * 3).sum() }\n"
RUSTC = ["rustc", "-O", "-Ccodegen-units=1", "--crate-type=lib", "--emit=obj", "a.rs"]
# Each has more than a thousand matches.
HOSTS = {
    "clang": ([CLANG, "-O2", "-c", "a.cpp"], "clang::Sema::Act*;llvm::ScalarEvolution::*;clang::Parser::Parse*;llvm::SelectionDAG::*"),
    "gcc": (["g++-12", "-O2", "-c", "a.cpp"], "gimple_*;df_*;expand_*;ipa_*;cgraph_*;vect_*;ira_*;lra_*;emit_*"),
    "rustc": (RUSTC, "rustc_mir_build::*;rustc_hir_analysis::check::*;<rustc_hir_typeck::fn_ctxt::FnCtxt>::*;llvm::ScalarEvolution::*;llvm::SelectionDAG::*"),
}
SOURCES = {"a.cpp": CXX, "a.rs": RUST}


def calls_in(folder, *arguments):
    return {row["name"]: row for row in report(folder, *arguments)["probes"]}


def unprobed_in(folder, *arguments):
    return {row["name"]: row["reason"] for row in report(folder, *arguments, "--section", "unprobed")["unprobed"]}


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    path = tmp_path_factory.mktemp("probed") / "probed"
    run(["g++", "-O2", "-pthread", f"-I{PREFIX}/include", INPUTS / "probed.cpp", PREFIX / "lib/libccprof-api.a", "-o", path], "/")
    return path


@pytest.mark.parametrize("rate", [0, 1000])
def test_calls_of_every_kind_are_unharmed_and_counted(tmp_path, program, rate):
    recording, _ = assert_unharmed(tmp_path, {}, [program], {"CCPROF_PROBE": "probed::*", "CCPROF_SAMPLE": rate})
    rows = {name.split("(")[0].split("::")[-1]: row for name, row in calls_in(tmp_path, recording).items()}
    assert {name: row["count"] for name, row in rows.items()} == {
        "by_value": 1, "variadic": 1, "extended": 1, "wide": 1, "leaf": 2, "recursive": 20001, "catcher": 101,
        "tail_caller": 101, "thrower": 101, "~Guard": 102, "jumper": 500, "leaver": 1, "outer": 1, "spinner": 1}
    assert rows["recursive"]["total_ns"] == rows["recursive"]["self_ns"]
    assert rows["outer"]["total_ns"] == rows["outer"]["self_ns"] + rows["spinner"]["total_ns"]
    assert rows["tail_caller"]["total_ns"] == rows["tail_caller"]["self_ns"] + rows["thrower"]["total_ns"]
    # A call that was never seen to end would have the spinner's time in it.
    why = json.loads(ccprof(tmp_path, "why", "probed::outer()", recording, "--format", "json").stdout)
    assert "callers" not in why and [row["name"] for row in why["callees"]] == ["probed::spinner()"]
    assert [row["name"] for row in why["scopes"]] == ["work"]
    assert unprobed_in(tmp_path, recording) == {
        "probed::tiny()": "not probed: a function is too short to redirect", "probed::unused()": "never fired"}
    trace = only_trace(recording)
    trace.assert_nested()
    assert len(trace.named("probed::spinner()")) == 1
    folded = text_of(tmp_path, "export", recording, "--format", "folded")
    assert "probed::outer;probed::spinner " in folded if rate else "work;probed::outer();probed::spinner() " in folded


@pytest.mark.parametrize("host", HOSTS)
def test_a_thousand_probes_leave_the_object_as_it_was(tmp_path, host):
    command, globs = HOSTS[host]
    recording, _ = assert_unharmed(tmp_path, SOURCES, command, {"CCPROF_PROBE": globs})
    fired, idle = calls_in(tmp_path, recording), unprobed_in(tmp_path, recording)
    assert len(fired) > 150 and len(fired) + list(idle.values()).count("never fired") > 1000
    assert all(row["self_ns"] <= row["total_ns"] for row in fired.values())
    only_trace(recording).assert_nested()


def test_a_panic_and_a_crash_pass_through_probes(tmp_path):
    globs = {"CCPROF_PROBE": "rustc_interface::*;rustc_driver_impl::*;*FatalError*"}
    recording, result = assert_unharmed(tmp_path, {"a.rs": "fn ( {"}, RUSTC, globs)
    assert result.returncode == 1 and any("raise" in name for name in calls_in(tmp_path, recording))
    write_files(tmp_path, {"crash.c": "#pragma clang __debug crash\n"})
    command = [CLANG, "-c", "-fno-crash-diagnostics", "crash.c"]
    probed = ccprof(tmp_path, "record", "--probe", "clang::Parse*", "--", *command, check=False)
    assert probed.returncode == run(command, tmp_path, check=False).returncode != 0
    assert calls_in(tmp_path)["clang::ParseAST(clang::Sema&, bool, bool)"]["count"] == 1


def test_probes_change_nothing_else_that_is_counted(tmp_path):
    write_files(tmp_path, SOURCES)
    command, _ = HOSTS["gcc"]
    ccprof(tmp_path, "record", "-o", "plain", "--", *command)
    ccprof(tmp_path, "record", "--probe", "execute_one_pass", "--probe", "c_parse_file", "--", "env", "-i", "PATH=/usr/bin", *command)
    assert calls_in(tmp_path)["c_parse_file()"]["count"] == 1 and len(calls_in(tmp_path)) == 2
    assert report(tmp_path)["units"][0]["work"] == report(tmp_path, "plain")["units"][0]["work"]


@pytest.mark.skipif(not FULL, reason="compiling against LLVM's headers is slow")
def test_a_plugins_functions_are_probed(tmp_path):
    write_files(tmp_path, {"a.c": "int a;", "plugin.cpp": """
        #include "llvm/Passes/PassBuilder.h"
        #if __has_include("llvm/Plugins/PassPlugin.h")
        #include "llvm/Plugins/PassPlugin.h"
        #endif
        volatile int runs;
        __attribute__((noinline)) void plugin_work() { runs = runs + 1; }
        struct Work : llvm::PassInfoMixin<Work> {
            llvm::PreservedAnalyses run(llvm::Module &, llvm::ModuleAnalysisManager &) { plugin_work(); return llvm::PreservedAnalyses::all(); }
        };
        extern "C" llvm::PassPluginLibraryInfo llvmGetPassPluginInfo() {
            return {LLVM_PLUGIN_API_VERSION, "work", "1", [](llvm::PassBuilder &builder) {
                builder.registerPipelineStartEPCallback([](llvm::ModulePassManager &passes, auto) { passes.addPass(Work()); }); }};
        }"""})
    run(["clang++-22", "-shared", "-fPIC", "-fno-rtti", "-I/usr/lib/llvm-22/include", "plugin.cpp", "-o", "plugin.so"], tmp_path)
    ccprof(tmp_path, "record", "--probe", "plugin_work", "--", "clang-22", "-O1", "-fpass-plugin=./plugin.so", "-c", "a.c")
    assert calls_in(tmp_path)["plugin_work()"]["count"] == 1


def test_a_glob_without_a_match_gets_near_names(tmp_path):
    write_files(tmp_path, SOURCES)
    said = ccprof(tmp_path, "record", "--probe", "execute_one_psas", "--", *HOSTS["gcc"][0]).stderr.decode()
    assert re.search(r"`execute_one_psas` matches no function.*near names are `execute_one_pass`", said)
    assert (tmp_path / "a.o").exists()


def test_too_many_matches_are_refused_or_capped(tmp_path):
    write_files(tmp_path, SOURCES)
    command = HOSTS["gcc"][0]
    refused = ccprof(tmp_path, "record", "--probe", "*", "--", *command, check=False)
    assert refused.returncode == 2 and b"limit of 2,000" in refused.stderr
    assert not (tmp_path / "a.o").exists() and not (tmp_path / "ccprof-out").exists()
    ccprof(tmp_path, "record", "--probe", "*", "--", "sh", "-c", " ".join(command))
    assert "were left out: the limit is 2,000 probes" in warnings(tmp_path) and (tmp_path / "a.o").exists()
    for glob in ("", "x" * 5000):
        assert ccprof(tmp_path, "record", "--probe", glob, "--", "true", check=False).returncode == 2


def test_it_says_when_probing_costs_much(recorded):
    assert ["probing itself cost" in warnings(recorded / name) for name in ("cxx/hot-probe", "cxx/cold-probe")] == [True, False]


def callgrind_calls(folder, command):
    run(["valgrind", "--tool=callgrind", "--trace-children=yes", "--compress-strings=no", "--separate-recs=1",
         "--demangle=no", "--callgrind-out-file=callgrind.%p", *command], folder)
    calls = collections.Counter()
    for path in folder.glob("callgrind.*"):
        for caller, body in re.findall(r"^fn=(.*)\n((?:(?!fn=).*\n)*)", path.read_text(), re.M):
            for symbol, count in re.findall(r"^cfn=(.*)\ncalls=(\d+)", body, re.M):
                # It takes the jump back from a function's cold part for a call.
                calls[symbol] += 0 if caller.startswith(symbol + ".") else int(count)
    return calls


@pytest.mark.skipif(not FULL, reason="callgrind is slow")
@pytest.mark.parametrize("host", HOSTS)
def test_counts_agree_with_callgrind(tmp_path, host):
    command, globs = HOSTS[host]
    write_files(tmp_path, SOURCES)
    if host == "rustc":
        command = [run(["rustc", "--print=sysroot"], "/").stdout.decode().strip() + "/bin/rustc", *command[1:]]
    by_symbol = callgrind_calls(tmp_path, command)
    names = run(["c++filt", "--no-verbose"], "/", input="\n".join(symbol.split(".llvm.")[0] for symbol in by_symbol).encode())
    expected = collections.Counter()
    for name, count in zip(names.stdout.decode().splitlines(), by_symbol.values()):
        expected[name] += count
    ccprof(tmp_path, "record", "--probe", globs, "--", *command)
    pairs = {name: (row["count"], expected[name]) for name, row in calls_in(tmp_path).items() if name in expected}
    different = {name: pair for name, pair in pairs.items() if pair[0] != pair[1]}
    # Tables that go by addresses differ from run to run, and callgrind takes some jumps for calls.
    assert len(pairs) > 150 and len(different) <= len(pairs) // 50, different
