"""The page's tables, search and map, and the pages of outcomes, driven by clicks and keys in Chromium and Firefox."""

import json
import re

import pytest
import support
import trying
from browsers import Page, browser, drivers, in_one_browser, in_turns, show, show_in_place  # noqa: F401
from recordings.changes.recipes import STEPS
from recordings.cxx.recipes import DEEP
from scripted import Process, compile_of, write_recording
from selenium.webdriver.common.keys import Keys
from support import CLANG, ccprof
from test_time_traces import span, trace
from test_try import PROJECT

MARKUP = '</script><img src=x onerror="document.title=1"><!--<script>'
VIEWS = ["Overview", "Timeline", "Flame graph", "Map", "Tables"]
SEEN = """return [...document.querySelectorAll("td.first .name")].map((name) => [...name.childNodes].map((node) => node.data ?? "").join(""))"""


@in_one_browser
def test_the_address_holds_a_tables_order_and_filter(show, recorded):
    page, headers = show(recorded / "cxx/page"), support.report(recorded / "cxx/page")["headers"]
    page.click("Tables")
    page.click("Headers")
    assert page.names() == [header["name"] for header in headers][:50]
    page.click("self")
    assert page.names()[0] == max(headers, key=lambda header: header["self_ns"])["name"] and page.focused() == "self"
    page.find("#view input").send_keys("STL_TREE")
    filtered = page.names()
    assert [name.rsplit("/")[-1] for name in filtered] == ["stl_tree.h"]
    page.click("Units")
    assert len(page.names()) == 4
    page.back()
    assert page.names() == filtered and page.find("#view input").get_property("value") == "STL_TREE"
    page.open(page.address())
    assert page.names() == filtered and page.text("[aria-sort]") == "self"


def test_back_and_reload_keep_the_scroll_the_focus_and_the_theme(show, recorded):
    page = show(recorded / "cxx/library-template")
    page.click("Light / dark")
    theme = page.run("return document.documentElement.className")
    page.click("Tables")
    page.click("Headers")
    page.click("Show more")
    name = page.names()[70]
    assert page.focused() == page.names()[50]
    page.type(*[Keys.DOWN] * 20)
    top = page.run("return scrollY")
    page.type(Keys.ENTER)
    assert page.focused() == name and page.run("return scrollY") == 0 < top
    page.back()
    assert (page.focused(), page.run("return scrollY")) == (name, top)
    page.reload()
    assert (page.focused(), page.run("return scrollY"), page.run("return document.documentElement.className")) == (name, top, theme)
    page.type("/", "fill")
    page.back()
    assert (page.focused(), page.run("return scrollY")) == (name, top)
    page.click("Light / dark")


def test_keys_alone_search_from_any_view_and_copy_a_name_and_a_command(show, recorded):
    page = show(recorded / "cxx/page")
    page.click("Map")
    page.type("/", "b.cpp", Keys.DOWN, Keys.TAB, Keys.ENTER)
    page.until("document.querySelector('#status').textContent")
    assert page.pasted() == f"{DEEP}b.cpp"
    page.type("/", "twice.cpp", Keys.ENTER)
    assert page.focused() == "twice.cpp"
    page.run("document.querySelector('#status').textContent = ''")
    page.find(".copyable button").send_keys(Keys.ENTER)
    page.until("document.querySelector('#status').textContent")
    assert page.pasted() == page.text(".command") and "-c twice.cpp" in page.text(".command")


def test_a_selected_path_is_copied_whole_though_it_is_shown_short(show, recorded):
    page = show(recorded / "cxx/page")
    page.click("Tables")
    (seen,) = (name for name in page.run(SEEN) if name.endswith("/b.cpp"))
    script = "getSelection().selectAllChildren([...document.querySelectorAll('td a')].find((a) => a.text.endsWith('b.cpp'))); return String(getSelection())"
    assert len(seen) < len(DEEP) and page.run(script) == f"{DEEP}b.cpp"
    assert sorted(name for name in page.names() if "twice" in name) == ["twice.cppone.o", "twice.cpptwo.o"]


@in_turns("name", ["cxx/three-plants", "rust/dependencies"])
def test_search_finds_places_as_findings_spell_them(show, recorded, name):
    page = show(recorded / name)
    findings = [finding for finding in support.report(recorded / name)["findings"] if "line" in finding]
    assert findings
    for place in {f"{finding['file']}:{finding['line']}" for finding in findings}:
        page.type("/", place.rpartition("/")[2], Keys.ENTER)
        assert place in page.texts(".card .place")


@in_one_browser
def test_a_filter_sees_the_file_a_line_has_no_comma_and_links_sort_by_their_names(show, recorded):
    page = show(recorded / "page/crowded")
    page.open(page.address() + "#tables?section=includes&filter=parts/7.h:2")
    assert page.names() == ["common.h"]
    page.open(page.address().replace("includes", "places").replace("parts/7.h:2", "common.h:1501"))
    assert page.names() == ["S1499"] and page.texts("td[data-label=line]") == ["1501"]
    page = show(recorded / "rust/workspace")
    page.click("Tables")
    page.click("unit", "th")
    crates = [name.split()[0].replace("_", "-") for name in page.texts("td.first .name:first-child:not(.tag *)")]
    assert any("[link]" in name for name in page.names()[:-2]) and crates == sorted(crates)


@in_one_browser
def test_the_map_is_sized_by_cost_or_by_edits(show, recorded):
    page, report = show(recorded / "cxx/page"), support.report(recorded / "cxx/page")

    def area(name):
        size = page.find(f".tile[title^='{name} ']").rect
        return size["width"] * size["height"]

    page.click("Map")
    times = [unit["busy_ns"] for unit in report["units"]]
    assert area("a.cpp") / (page.find(".map").rect["width"] * page.find(".map").rect["height"]) == pytest.approx(times[0] / sum(times), abs=0.02)
    page.click("Edits")
    assert area("lib") > area("a.cpp") > area("twice.cpp")
    page.find(".tile[title^='lib/slow.h '] a").click()
    page.settle()
    assert page.text(".subject h2") == "lib/slow.h"


@in_turns("is_phone", [False, True])
def test_the_map_of_a_folder_of_like_files_draws_the_largest_and_opens_the_rest(show, tmp_path, is_phone):
    count = 701
    page = show(write_recording(tmp_path, Process("make", 0, count, 0, [compile_of(f"src/{i}", i, i + 1, 0.9 - i / 1e4) for i in range(count)])))
    page.click("Map")
    if is_phone:
        page.as_phone()
    assert "0.c" in page.text(".tile:not(.folder)")
    # Every file is drawn in some view, and none is more than three clicks away.
    script = """history.pushState = history.replaceState = () => {};
        const hashes = (selector) => [...document.querySelectorAll(selector)].map((link) => link.hash);
        const visit = (address, clicks) => {
          pushAddress(address);
          showView();
          return [...hashes(".tile:not(.folder) a"), ...(clicks ? hashes(".tile.folder a").flatMap((next) => visit(next, clicks - 1)) : [])];
        };
        return new Set(visit("#map?in=/src", 2)).size"""
    assert page.run(script) == count


def test_on_a_phone_no_two_names_read_the_same(show, recorded):
    page = show(recorded / "page/crowded")
    page.open(page.address() + "#tables?section=templates")
    page.as_phone()
    seen = page.run(SEEN)
    assert len(set(seen)) == len(seen) > 10 and sum(map(len, seen)) < sum(map(len, page.names()))
    assert page.run("return [...document.querySelectorAll('td, td .name')].every((cell) => cell.getBoundingClientRect().right <= innerWidth)")


@in_turns("name", ["cxx/page", "rust/page"])
def test_each_view_has_contrast_in_both_themes_and_fits_a_phone(show_in_place, name):
    page, backgrounds = show_in_place(name), set()
    page.as_phone()
    for _ in range(2):
        page.click("Light / dark")
        backgrounds.add(page.find("body").value_of_css_property("background-color"))
        for view in [*VIEWS, None]:
            page.click(view or "", "header" if view else "td")
            assert page.contrast() >= 4.5 and page.fits(), view
    assert len(backgrounds) == 2


def test_a_page_of_many_templates_is_small(recorded):
    page = ccprof(recorded / "gcc/library-template", "report", "--format", "html").stdout
    assert len(page) < 700_000 < len(ccprof(recorded / "gcc/library-template", "report", "--format", "json").stdout)


@in_one_browser
def test_what_went_wrong_is_said_first(show, tmp_path):
    support.write_files(tmp_path, {"bad.c": "int"})
    support.record(tmp_path, CLANG, "-c", "bad.c", check=False)
    assert "1 unit did not succeed" in show(tmp_path).text("#alerts")
    support.record(tmp_path, "true")
    assert "No compiler ran" in show(tmp_path).text("#alerts")


@in_one_browser
def test_what_is_absent_is_said(show, recorded, tmp_path):
    page = show(recorded / "cxx/page", "--filter", "nothing-such")
    page.click("Tables")
    assert "only the names that match nothing-such" in page.text("#alerts") and "no rows that match" in page.text()
    ccprof(recorded / "cxx/page", "report", "-o", tmp_path / "saved.json")
    page = show(tmp_path, "saved.json")
    page.click("Timeline")
    assert "A saved report has no times" in page.text()
    page.click("Tables")
    page.click("a.cpp", "td")
    assert page.text(".subject .hint") == "unit: a.o" and "A saved report has no details" in page.text()


def test_markup_in_names_stays_text(show, tmp_path):
    events = [span("InstantiateClass", 0, 800_000, MARKUP), span("OptModule", 950_000, 1, MARKUP)]
    support.write_files(tmp_path, {"in/a.json": trace(*events), "in/<img src=x>.json": ""})
    page = show(tmp_path, "in")
    assert "<img src=x>" in page.text("#warnings")
    page.click("Tables")
    page.click("Templates")
    page.click(MARKUP, "td")
    assert page.text(".subject h2") == MARKUP and page.driver.title == f"{MARKUP} · build · ccprof" and not page.texts("img")


@in_one_browser
def test_a_thousand_units_put_one_page_of_rows_in_the_document(show, tmp_path):
    support.write_files(tmp_path, {f"in/{i}.json": trace(span("Source", 0, 1000 + i, f"{i}.h")) for i in range(1000)})
    page = show(tmp_path, "in")
    page.click("Tables")
    assert len(page.names()) == 50 and page.text(".footer").startswith("50 of 1,000 rows")
    page.click("Show more")
    assert len(page.names()) == 200 and page.focused() == page.names()[50]


@in_one_browser
def test_diff_names_its_project_and_its_sides(show, recorded):
    page = show(recorded / "changes", "base/ccprof-out", "markup/baseline.json.gz", command="diff")
    assert "<b>&]]>" in page.text(".card") and "&]]>" not in page.text("b") and page.contrast() >= 4.5
    assert page.driver.title == "markup: base/ccprof-out → markup/baseline.json.gz · ccprof diff" and page.text("h1") == "ccprof diff markup"


def test_a_trend_has_names_its_limit_and_its_failures_and_its_line_is_its_steps(show, recorded):
    arguments = [recorded / "changes/history", *STEPS, "--limit", "40"]
    steps = json.loads(ccprof(arguments[0], "trend", *arguments[1:], "--format", "json").stdout)["steps"]
    page = show(*arguments, command="trend")
    assert page.driver.title == f"history: {STEPS[0]} → {STEPS[-1]} · ccprof trend"
    assert sorted(page.texts(".trend .report")) == sorted(name.split(".")[0] for name in STEPS)
    failed = [step["name"] for step in steps if not step["passed"]]
    assert [title.split(":")[0] for title in page.texts(".trend .failed")] == failed == [text.split()[0] for text in page.texts(".bullet") if "fails the limit" in text]
    zero, *heights = page.run("return [...document.querySelectorAll('.point circle')].map((point) => point.cy.baseVal.value)")
    limits = page.run("return [...document.querySelectorAll('.trend .limit')].map((line) => line.y1.baseVal.value)")
    hundred = (zero - heights[0]) / steps[0]["change_percent"] * 100
    levels = [1, *(1 + (zero - height) / hundred for height in heights)]
    assert [100 * (after / before - 1) for before, after in zip(levels, levels[1:])] == pytest.approx([step["change_percent"] for step in steps], rel=0.01)
    assert [step["name"] for step, height, limit in zip(steps, heights, limits) if height < limit] == failed
    page.as_phone()
    script = """const { left, right } = document.querySelector(".trend").getBoundingClientRect();
        return [...document.querySelectorAll(".trend text")].map((text) => text.getBoundingClientRect()).every((box) => box.left >= left && box.right <= right)"""
    assert page.run(script) and page.fits()


@pytest.fixture(scope="session")
def tuned(tmp_path_factory):
    """A project from which `tune` and `try` have made their pages."""
    folder = trying.recorded_make(tmp_path_factory.mktemp("tuned") / "shop", PROJECT | {"log.h": PROJECT["log.h"] + "// <i>\n"})
    ccprof(folder, "tune", "--only", "include", "--budget", "600", "-o", "../tune.html")
    ccprof(folder, "try", "--patch", "ccprof-tune/sources.patch", "-o", "../try.html")
    return folder


@in_one_browser
def test_tune_shows_each_patch_with_its_saving_and_its_price(browser, tuned):
    page = Page(browser)
    page.open((tuned.parent / "tune.html").as_uri())
    assert page.driver.title == "shop: as recorded → tuned · ccprof tune" and not page.texts("i") and page.contrast() >= 4.5
    assert page.texts(".fix summary code") == [str(path.relative_to(tuned)) for path in sorted(tuned.glob("ccprof-tune/patches/*"))]
    assert page.texts(".patch .removed") == re.findall(r"^-#.*", (tuned / "ccprof-tune/sources.patch").read_text(), re.MULTILINE) != []
    assert {"A clean build saves", "The average edit", "The largest step's memory"} <= set(page.figures(".fix"))
    page.as_phone()
    assert page.fits()


@in_one_browser
def test_try_names_its_project_and_its_sides(browser, tuned):
    page = Page(browser)
    page.open((tuned.parent / "try.html").as_uri())
    assert page.driver.title == "shop: the work tree → ccprof-tune/sources.patch · ccprof try"
