"""The page's links: each opens the subject that it names, with the figure that was shown for it."""

import re

import pytest
import support
from browsers import browser, drivers, in_one_browser, in_turns, show, show_in_place  # noqa: F401
from page_data import data_of, unpacked
from recordings import RECIPES
from recordings.cxx.recipes import DEEP
from recordings.page.recipes import PARTS
from support import ccprof

# Between them they have findings on each kind of subject, and on none.
VARIED = """cxx/three-plants cxx/system-headers cxx/killed cxx/constant cxx/sleeping-tool gcc/library-template gcc/same-source gcc/blocked
    rust/dependencies rust/generic-function rust/constant rust/derive rebuilds/history rebuilds/chain page/crowded
    rebuilds/flag rebuilds/moved-lines rebuilds/generic-edit spread/forced-gcc""".split()
ALL = [name for name, recipe in RECIPES.items() if not recipe.is_saved and not name.startswith("changes/")]
# The section in which a finding's subject has its total.
SECTIONS = {"header": ["headers"], "template": ["template_sets"], "function": ["functions", "function_sets"], "item": ["items"], "place": ["places"], "macro": ["macros"]}

FOLLOW = """
const [start, selector] = arguments;
const open = () => { pushAddress(start); showView(); return [...document.querySelectorAll(selector)]; };
const textOf = (element, inner) => element?.querySelector(inner)?.textContent ?? "";
// The browser's own history would refuse so many steps.
history.pushState = history.replaceState = () => {};
return open().map((_, index) => {
  const link = open()[index];
  const before = { text: link.textContent, summary: textOf(link.closest(".card"), ".summary"), listed: textOf(link.closest("tr"), ".time") };
  link.click();
  const { view, choices } = readAddress();
  const subject = NAMES.get(choices.kind, choices.name, choices.at);
  return { ...before, view, heading: textOf(document, "#view h2"), about: textOf(document, ".subject .hint"), total: textOf(document, ".total dd"),
    ns: subject?.ns, spelling: subject?.spelling, summaries: [...document.querySelectorAll(".summary")].map((p) => p.textContent),
    rows: document.querySelectorAll("#view tbody tr, .graph li, .command").length };
});
"""


def follow(page, start, selector):
    """Clicks each link in turn, and says what it was and what it opened."""
    visits = page.run(FOLLOW, start, selector)
    page.settle()
    assert all(visit["heading"] != "Not in this page" for visit in visits)
    return visits


def nanoseconds(figure):
    number, unit = figure.split()
    return float(number) * {"µs": 1e3, "ms": 1e6, "s": 1e9}[unit]


@in_turns("name", ALL if support.FULL else VARIED)
def test_every_link_of_a_finding_opens_its_subject_with_its_figure(show, recorded, name):
    folder = recorded / name
    page, report = show(folder), support.report(folder)
    visits = follow(page, "#overview", "#findings .card a")
    evidence = [visit for visit in visits if visit["text"] == "See the evidence"]
    assert len(evidence) == len(report["findings"]) and (evidence or support.FULL)
    for finding, visit in zip(report["findings"], evidence):
        assert visit["summary"] in visit["summaries"] and visit["rows"], finding
        titles = [unit["title"] for unit in report["units"] if unit["name"] == finding["name"] and "title" in unit]
        assert visit["heading"].startswith((finding["name"], *titles)), finding
        has_total = any(row["name"] == finding["name"] for key in SECTIONS.get(finding["kind"], []) for row in report[key])
        if visit["view"] != "finding" and (has_total or finding["rule"] == "debug-info"):
            assert visit["ns"] == finding["total_ns"] and visit["total"] in finding["summary"], finding
    for visit in (visit for visit in visits if visit not in evidence):
        text = re.sub(r":\d+$", "", visit["text"]).split("...")[0]
        assert visit["rows"] > 1 if visit["view"] == "search" else text in visit["heading"] or text == visit["spelling"], visit


@in_turns("name", ["rust/page", "page/crowded"])
def test_a_row_of_a_table_opens_a_view_with_its_figure_and_its_details(show, recorded, name):
    page = show(recorded / name)
    for key in ("units", "headers", "places", "templates", "template_sets", "functions", "function_sets", "items", "passes"):
        if page.run("return rowsOf(arguments[0]).length", key):
            for visit in follow(page, f"#tables?section={key}", "tbody tr:nth-child(-n+6) .first a"):
                assert visit["total"] == visit["listed"] and visit["heading"].startswith(visit["text"]), visit
                assert "Only the costliest" not in page.text()


@in_one_browser
def test_namesakes_of_other_kinds_are_kept_apart(show, recorded):
    page, report = show(recorded / "rust/page"), support.report(recorded / "rust/page")
    place, item = (support.row(report, key, "app::count")["total_ns"] for key in ("places", "items"))
    assert place > 2 * item
    visits = [visit for visit in follow(page, "#name?kind=crate&name=app", ".columns .first a") if visit["text"] == "app::count"]
    assert {place, item} <= {visit["ns"] for visit in visits}
    assert all(nanoseconds(visit["listed"]) == pytest.approx(visit["ns"], rel=0.1) for visit in visits if visit["ns"] in (place, item))


@pytest.mark.parametrize("name", ["rust/page", "rust/constant", "rust/derive"])
def test_no_phase_lists_an_item_at_more_than_the_item_costs(recorded, name):
    data = data_of(ccprof(recorded / name, "report", "--format", "html").stdout)
    rows = [row for answer in data["answers"].values() for row in answer.get("details", [])]
    listed = [(microseconds * 1000, data["subjects"][(step if isinstance(step, int) else step[0]) - 1]) for microseconds, _, step in rows if isinstance(step, int) or step[0]]
    items = [(ns, subject) for ns, subject in listed if subject[0] == "item"]
    assert items and [(ns, subject) for ns, subject in items if ns > 1.05 * subject[3] + 1000] == []


@in_one_browser
def test_a_step_of_a_stack_opens_the_overload_that_asked(show, recorded):
    page = show(recorded / "page/crowded")
    visits = follow(page, "#name?kind=template+set&name=Shape<$>", "#answer-stacks .first a")
    assert sorted((visit["text"], visit["about"]) for visit in visits) == [(f"0.cpp:{line}, in measure", f"place: 0.cpp:{line}") for line in (2, 3, 4)]


def test_why_tells_apart_the_rows_that_read_the_same(recorded):
    answer = support.why(recorded / "cxx/page", "Frontend")
    assert sorted(row.get("where", "") for row in answer["units"] if row["name"] == "twice.cpp") == ["one.o", "two.o"]
    assert "twice.cpp (one.o)" in support.text_of(recorded / "cxx/page", "why", "Frontend")


@in_one_browser
def test_every_includer_is_within_reach(show, recorded):
    page = show(recorded / "page/crowded")
    page.click("See the evidence")
    assert page.text(".subject h2") == "common.h" and f"25 of {PARTS} lines" in page.text(".includers")
    page.click("Show all", ".includers")
    assert sorted(page.texts(".includers a")) == sorted(f"parts/{part}.h:2" for part in range(PARTS))
    assert page.focused() == page.texts(".includers a")[25]


def test_every_header_has_its_includers(recorded):
    data = data_of(ccprof(recorded / "cxx/library-template", "report", "--format", "html").stdout)
    included = {data["subjects"][header - 1][1] for _, _, header, *_ in data["includes"]["edges"]}
    assert included == {row["name"] for row in support.report(recorded / "cxx/library-template")["headers"]}


@in_one_browser
def test_debug_information_has_evidence_that_adds_up(show, recorded):
    folder = recorded / "rust/dependencies"
    (finding,) = (row for row in support.report(folder)["findings"] if row["rule"] == "debug-info")
    answer = support.why(folder, "debug information")
    assert answer["total_ns"] == finding["total_ns"] == sum(row["total_ns"] for row in answer["units"])
    assert sum(row["total_ns"] for row in answer["phases"] + answer["passes"]) == pytest.approx(finding["total_ns"], rel=1e-4)
    page = show(folder)
    page.open(page.address() + "#name?kind=estimate&name=debug+information")
    assert page.texts("#answer-passes .first") == [row["name"] for row in answer["passes"]]


@in_turns("name", ["cxx/page", "gcc/page"])
def test_a_headers_includes_are_walked_both_ways_down_to_a_declaration(show, recorded, name):
    page = show(recorded / name)
    page.click("<map>", "#findings")
    assert page.texts(".includers a") == ["lib/slow.h:2"] and page.text(".note").split(".")[0] in support.text_of(recorded / name, "why", "<map>").replace("`", "")
    page.click("lib/slow.h:2", ".includers")
    assert sorted(page.texts(".includers a")) == ["a.cpp:1", f"{DEEP}b.cpp:1"]
    page.click("<map>", ".headers")
    page.click("a.cpp", "#answer-units")
    assert "-O2 -I. -c a.cpp -o a.o" in page.text(".command") and "the output a.o was missing" in page.text()
    page.click("fill", "#answer-places")
    assert page.text(".subject .hint") == "place: a.cpp:3"
    page.click("operator[]", "#answer-templates")
    assert "a.cpp:3, in fill" in page.text("#answer-stacks") and "<$> stands for any template arguments" in page.text()


@in_one_browser
def test_a_crate_has_its_dependents_and_a_generic_its_copies(show, recorded):
    page = show(recorded / "rust/page")
    page.click("Tables")
    page.click("Dependencies")
    page.click("helper v1.0.0")
    page.click("app v0.1.0", "#answer-needed_by")
    page.click("app::sorted", "#answer-places")
    assert "in 3 copies" in page.text() and page.text(".subject .hint") == "place: src/lib.rs:1"


@in_one_browser
def test_a_cheap_name_gives_a_command_that_explains_it(show, recorded):
    page = show(recorded / "cxx", "library-template/ccprof-out")
    name, address = page.run("const cheap = NAMES.numbered.find((s) => s?.kind === 'template' && !s.answer); return [cheap.name, addressOfSubject(cheap)]")
    page.open(page.address() + address)
    command = page.text(".command").replace("ccprof", support.CCPROF, 1)
    assert f"It costs {page.figures('.total')['In the whole build']}" in support.run(["sh", "-c", command], recorded / "cxx").stdout.decode(), name


@in_one_browser
def test_source_is_there_if_asked_for_and_only_as_it_was_recorded(show_in_place, tmp_path):
    def lines_of_measure(**options):
        page = show_in_place("page/crowded", **options)
        page.open(page.address() + "#name?kind=place&name=measure&at=0.cpp:3")
        return page.text(".source .here"), page.text(".stale"), (tmp_path / "project/messages").read_text()

    assert lines_of_measure(command="report") == ("", "", "")
    assert b"int measure" not in unpacked((tmp_path / "project/page.html").read_bytes())
    source, *warnings = lines_of_measure()
    assert re.match(r"[\d.]+ ms3int measure\(long\)", source) and warnings == ["", ""]
    source, *warnings = lines_of_measure(changes={"0.cpp": "// One more line.\n" + RECIPES["page/crowded"].files["0.cpp"]})
    assert source == "" and all("0.cpp" in warning and "has changed since it was recorded" in warning for warning in warnings)


@in_one_browser
def test_source_of_a_saved_report_may_have_changed(show_in_place):
    page = show_in_place("cxx/page", "report -o saved.json; ccprof report saved.json --sources")
    assert "#include <map>" in page.text(".source") and "cannot tell if this file has changed" in page.text(".stale")
