"""What the trace of one compile says, and its form."""

import os
import shutil
import time

import pytest
import support
from support import CLANG, contains

TINY = support.WORKLOADS / "tiny.c"


@pytest.fixture(scope="module")
def trace(clang, tmp_path_factory):
    folder = tmp_path_factory.mktemp("trace")
    command = [clang, "-std=c++20", "-O2", "-c", support.INPUTS / "everything.cpp"]
    support.preloaded(command, folder, {"CCPROF_GRANULARITY": 0})
    return support.only_trace(folder / "ccprof-out")


def test_passes_name_their_module_function_loop_or_scc(trace):
    assert set(trace.details("GlobalOptPass")) in ({str(support.INPUTS / "everything.cpp")}, {"[module]"})
    assert "sum_all" in trace.details("InstCombinePass")
    assert "loop %<unnamed loop> in function sum_all" in trace.details("LoopRotatePass")
    assert {"(is_even, is_odd)", "(is_odd, is_even)"} & set(trace.details("InlinerPass"))
    assert "sum_all" in trace.details("X86 DAG->DAG Instruction Selection")


def test_analyses_nest_in_the_pass_that_asked(trace):
    analyses = trace.named("DominatorTreeAnalysis")
    assert {event["cat"] for event in analyses} == {"analysis"}
    assert {event["cat"] for event in trace.named("InstCombinePass")} == {"pass"}
    passes = [e for e in trace.spans if e["cat"] == "pass" and e["name"].startswith("SROA")]
    assert any(contains(outer, analysis) for outer in passes for analysis in analyses)


def test_skipped_and_invalidating_passes_keep_the_stack_right(trace):
    assert "left_alone" not in trace.details("InstCombinePass")
    assert any(detail.endswith("dead_loop") for detail in trace.details("LoopDeletionPass"))
    (generator,) = trace.named("OptModule")
    adaptors = trace.named("ModuleToFunctionPassAdaptor")
    assert max(event["ts"] + event["dur"] for event in adaptors) <= generator["ts"]
    assert trace.notes == []


def test_an_include_that_begins_inside_a_declaration_keeps_its_time(trace):
    (header,) = [event for event in trace.named("Source") if event["detail"].endswith("/map")]
    (defined,) = [event for event in trace.named("ParseClass") if event["detail"] == "std::map"]
    assert contains(header, defined)


def test_totals_count_recursion_once(trace):
    def outermost(events):
        last_end, kept = -1, []
        for event in sorted(events, key=lambda event: (event["ts"], -event["dur"])):
            if event["ts"] + event["dur"] > last_end:
                last_end = event["ts"] + event["dur"]
                kept.append(event)
        return kept

    for name in ("InstantiateClass", "Source"):
        events = trace.named(name)
        top = outermost(events)
        assert len(top) < len(events)
        # Each event's ends are rounded, and one shorter than that can hide in its neighbour.
        most = len(top) + sum(event["dur"] == 0 for event in events)
        assert trace.totals[name]["dur"] == pytest.approx(sum(e["dur"] for e in top), abs=most)
        assert len(top) <= trace.totals[name]["args"]["count"] <= most < len(events)


def test_totals_are_longest_first_on_rows_of_their_own(trace):
    totals = list(trace.totals.values())
    assert [total["dur"] for total in totals] == sorted((t["dur"] for t in totals), reverse=True)
    rows = {total["tid"] for total in totals}
    assert len(rows) == len(totals) and not rows & {event["tid"] for event in trace.spans}


def test_the_form_is_what_viewers_and_analysers_need(trace):
    assert trace.spans[-1]["name"] == "ExecuteCompiler"
    assert trace.spans[-1]["detail"] == "everything.o"
    assert all(contains(trace.spans[-1], event) for event in trace.spans)
    assert len({event["pid"] for event in trace.events}) == 1
    assert {event["ph"] for event in trace.events} == {"X", "M"}
    assert all(next(iter(e["args"])) == "detail" for e in trace.spans if "args" in e)
    names = {(e["name"], e["tid"]): e["args"]["name"] for e in trace.events if e["ph"] == "M"}
    assert all(("thread_name", event["tid"]) in names for event in trace.spans)
    assert names["process_name", trace.spans[-1]["tid"]].startswith("clang")
    assert abs(trace.document["beginningOfTime"] / 1e6 - time.time()) < 3600


def test_any_bytes_in_a_name_stay_text(tmp_path):
    folder = os.fsdecode(b'q"b\\n\n\x1b[31m\xff\xc3\xa9')
    support.write_files(tmp_path, {f"{folder}/a.h": "int a;", f"{folder}.c": "#include <a.h>\n"})
    support.preloaded([CLANG, "-c", "-I", folder, f"{folder}.c"], tmp_path, {"CCPROF_GRANULARITY": 0})
    trace = support.only_trace(tmp_path / "ccprof-out")
    assert trace.details("Source") == ['q"b\\n\n\x1b[31m\ufffd\xe9/a.h']
    assert trace.path.name.startswith("q_b_n___31m___.c.")


def test_there_is_no_limit_on_depth_or_name_length(tmp_path):
    long_name = "n" * 3_000_000
    source = f"""template <int N> struct Deep : Deep<N - 1> {{}};
                 template <> struct Deep<0> {{}};
                 Deep<600> deep;
                 int {long_name}() {{ return 1; }}"""
    command = [CLANG, "-c", "a.cpp"]
    recording, result = support.assert_unharmed(
        tmp_path, {"a.cpp": source}, command, {"CCPROF_GRANULARITY": 0}
    )
    assert result.returncode == 0
    trace = support.only_trace(recording)
    assert len(trace.named("InstantiateClass")) == 600
    assert long_name in trace.details("CodeGen Function")
    assert trace.notes == []


def test_the_granularity_decides_what_is_listed(tmp_path):
    for granularity in ("", 2000, 4_000_000_000):
        folder = tmp_path / f"at{granularity}"
        variables = {"CCPROF_DIR": folder, "CCPROF_GRANULARITY": granularity}
        support.preloaded([CLANG, "-c", "-O2", TINY], tmp_path, variables)
        trace = support.only_trace(folder)
        assert all(event["dur"] >= (granularity or 500) for event in trace.spans[:-1])
        assert trace.totals["InstCombinePass"]["args"]["count"] > 0
    assert [event["name"] for event in trace.spans] == ["ExecuteCompiler"]


@pytest.mark.parametrize("value", ["1ms", "-1", "1.5"])
def test_a_bad_granularity_is_noted(tmp_path, value):
    result = support.preloaded([CLANG, "-c", TINY], tmp_path, {"CCPROF_GRANULARITY": value})
    assert result.stderr == b""
    (note,) = support.only_trace(tmp_path / "ccprof-out").notes
    assert "CCPROF_GRANULARITY" in note


def test_the_trace_can_be_skipped(tmp_path):
    support.preloaded([CLANG, "-c", TINY], tmp_path, {"CCPROF_TRACE": 0})
    assert len(list(tmp_path.glob("ccprof-out/tiny.c.*.ccunit"))) == 1
    assert support.traces_in(tmp_path / "ccprof-out") == []


def test_debug_says_what_was_attached(tmp_path):
    said = support.preloaded([CLANG, "-c", TINY], tmp_path, {"CCPROF_DEBUG": 1}).stderr.decode()
    for line in ("front end: interposed", "optimiser: callbacks", "code generator: redirected"):
        assert f"ccprof: {line}\n" in said


def test_a_new_folder_hides_from_git_and_an_old_one_does_not(tmp_path):
    support.preloaded([CLANG, "-c", TINY], tmp_path, {"CCPROF_DIR": "a/b/c"})
    assert (tmp_path / "a/b/c/.gitignore").read_text() == "*\n"
    support.preloaded([CLANG, "-c", TINY], tmp_path, {"CCPROF_DIR": "."})
    assert support.traces_in(tmp_path) and not (tmp_path / ".gitignore").exists()


def test_the_library_is_found_by_name_and_through_a_link(tmp_path):
    (tmp_path / "link.so").symlink_to(support.LIBRARY)
    support.run([CLANG, "-c", TINY], tmp_path, {"LD_PRELOAD": "./link.so"})
    by_name = {"LD_PRELOAD": "libccprof.so", "LD_LIBRARY_PATH": support.PREFIX / "lib"}
    support.run([CLANG, "-c", TINY], tmp_path, by_name)
    assert [trace.notes for trace in support.traces_in(tmp_path / "ccprof-out")] == [[], []]


def test_without_its_companion_the_library_still_records(tmp_path):
    alone = shutil.copy(support.LIBRARY, tmp_path)
    result = support.run([CLANG, "-c", TINY], tmp_path, {"LD_PRELOAD": alone})
    assert result.stderr == b""
    (unit,) = tmp_path.glob("ccprof-out/*.ccunit")
    assert b"the code generator's passes are missing" in unit.read_bytes()


def test_an_include_that_is_the_first_thing_in_a_class_ends_as_itself(tmp_path, clang):
    members = "".join(f"int member{number};" for number in range(3000))
    support.write_files(tmp_path, {"a.cpp": f'struct First {{}};\nstruct Big {{\n#include "a.def"\n{members} }};', "a.def": "int one;"})
    support.preloaded([clang, "-c", "a.cpp"], tmp_path, {"CCPROF_GRANULARITY": 0})
    trace = support.only_trace(tmp_path / "ccprof-out")
    (big,) = [event for event in trace.named("ParseClass") if event["detail"] == "Big"]
    (include,) = [event for event in trace.named("Source") if event["detail"].endswith("a.def")]
    assert include["ts"] + include["dur"] < big["ts"] + big["dur"]
