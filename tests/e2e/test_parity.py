"""ccprof's trace holds all that the same compiler's -ftime-trace does."""

import collections
from types import SimpleNamespace

import pytest
import support

SOURCES = [(support.INPUTS / "everything.cpp", "-O2")]
if support.FULL:
    SOURCES += [(support.WORKLOADS / "stl.cpp", "-O2"), (support.WORKLOADS / "spirit.cpp", "-O0")]


@pytest.fixture(scope="module", params=SOURCES, ids=lambda source: source[0].name)
def compiled(request, clang, tmp_path_factory):
    folder = tmp_path_factory.mktemp("parity")
    source, level = request.param
    command = [clang, "-std=c++20", level, "-g", "-c", source, "-o"]
    support.run([*command, "theirs.o", "-ftime-trace", "-ftime-trace-granularity=0"], folder)
    support.run([*command, "plain.o"], folder)
    for name, granularity in (("all", 0), ("late", 5)):
        variables = {"CCPROF_DIR": name, "CCPROF_GRANULARITY": granularity}
        support.preloaded([*command, f"{name}.o"], folder, variables)
    return SimpleNamespace(
        folder=folder,
        theirs=support.Trace(folder / "theirs.json"),
        ours=support.only_trace(folder / "all"),
        late=support.only_trace(folder / "late"),
    )


def count(events):
    return collections.Counter((event["name"], event["detail"]) for event in events)


def front_end(trace):
    (backend,) = trace.named("Backend")
    return [e for e in trace.spans if e["ts"] < backend["ts"] and e["name"] != "ExecuteCompiler"]


def test_objects_are_identical(compiled):
    plain = (compiled.folder / "plain.o").read_bytes()
    assert (compiled.folder / "all.o").read_bytes() == plain
    assert (compiled.folder / "late.o").read_bytes() == plain


def test_nothing_was_left_out_or_mismatched(compiled):
    assert compiled.ours.notes == []


def test_every_front_end_event_has_the_same_detail(compiled):
    theirs = count(front_end(compiled.theirs))
    assert {"Source", "ParseClass", "InstantiateFunction", "DebugType"} <= {n for n, _ in theirs}
    assert count(front_end(compiled.ours)) == theirs


def test_details_rendered_late_are_the_same(compiled):
    late = count(front_end(compiled.late))
    assert len(late) > 500
    assert not late - count(front_end(compiled.theirs))


def test_totals_take_in_unlisted_events(compiled):
    def counts(trace):
        by_printing = ("EvaluateKnownConstInt", "isIntegerConstantExpr")
        return {n: total["args"]["count"] for n, total in trace.totals.items() if n not in by_printing}

    assert len(compiled.late.spans) < len(compiled.ours.spans)
    assert counts(compiled.late) == counts(compiled.ours)
    for name in ("InstantiateClass", "InstantiateFunction", "ParseClass", "OptFunction"):
        assert counts(compiled.late)[name] == counts(compiled.theirs)[name]


def test_every_optimiser_pass_is_there(compiled):
    (backend,), (generator,) = compiled.theirs.named("Backend"), compiled.theirs.named("OptModule")
    theirs = [e for e in compiled.theirs.spans if backend["ts"] <= e["ts"] < generator["ts"]]
    names = collections.Counter(event["name"] for event in compiled.ours.spans)
    assert len(theirs) > 10
    assert not collections.Counter(event["name"] for event in theirs) - names

    # Clang has no name for a module. Before 16 it has none for an SCC, and at first a loop's name
    # lacks its function.
    if any(event["detail"] == "[module]" for event in theirs):
        unnamed = ("", "[module]", "<unnamed loop>")
        named = count(event for event in theirs if event["detail"] not in unnamed)
        assert not named - count(compiled.ours.spans)


def test_every_code_generator_pass_is_named_after_itself(compiled):
    theirs = collections.Counter()
    waiting = []
    for event in compiled.theirs.spans:
        if event["name"] in ("RunPass", "RunLoopPass"):
            waiting.append(event["detail"])
        elif event["name"] == "OptFunction":
            theirs.update((name, event["detail"]) for name in waiting)
            waiting = []
    assert len(theirs) > 100
    assert not theirs - count(event for event in compiled.ours.spans if event["cat"] == "pass")
    assert not compiled.ours.named("RunPass")


def test_events_nest(compiled):
    compiled.ours.assert_nested()
    compiled.late.assert_nested()
