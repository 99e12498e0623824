"""The HTML report, driven by clicks and keys in Chromium and Firefox."""

import json
import re
import shutil

import browsers
import pytest
import support
from recordings import RECIPES, run_in_place
from recordings.cxx.recipes import DEEP
from scripted import Process, write_recording
from selenium.webdriver.common.keys import Keys
from support import CLANG, ccprof
from test_time_traces import span, trace

MARKUP = '</script><img src=x onerror="document.title=1"><!--<script>'
BUILDS = {"clang": "cxx/page", "gcc": "gcc/page", "cargo": "rust/page"}
VIEWS = ["Overview", "Timeline", "Flame graph", "Map", "Tables"]


@pytest.fixture(scope="module", params=["chromium", "firefox"])
def browser(request):
    driver = getattr(browsers, request.param)()
    driver.set_window_size(1280, 1400)
    yield driver
    driver.quit()


@pytest.fixture(scope="module")
def builds(recorded):
    return {tool: recorded / name for tool, name in BUILDS.items()}


@pytest.fixture
def show(browser, tmp_path):
    page = browsers.Page(browser)

    def load(folder, *arguments, command="report"):
        ccprof(folder, command, *arguments, "--format", "html", "-o", tmp_path / "page.html")
        page.open((tmp_path / "page.html").as_uri())
        return page

    return load


@pytest.fixture
def show_with_sources(browser, builds, tmp_path):
    def load(tool):
        project = shutil.copytree(builds[tool], tmp_path / "project")
        support.write_files(project, RECIPES[BUILDS[tool]].files)
        run_in_place(BUILDS[tool], project, "ccprof report --sources -o page.html", ccprof=support.PREFIX)
        page = browsers.Page(browser)
        page.open((project / "page.html").as_uri())
        return page

    return load


@pytest.mark.parametrize("tool", ["clang", "gcc"])
def test_a_finding_leads_to_its_header_whose_includes_are_walked_both_ways(show, builds, tool):
    page, report = show(builds[tool]), support.report(builds[tool])
    assert page.texts("#findings .card p:first-child") == [finding["summary"].replace("`", "") for finding in report["findings"]]
    page.click("<map>", "#findings")
    assert page.texts(".includers a") == ["lib/slow.h:2"] and page.texts(".subject p")[1] in support.text_of(builds[tool], "why", "<map>")
    page.click("lib/slow.h:2", ".includers")
    assert sorted(page.texts(".includers a")) == ["a.cpp:1", f"{DEEP}b.cpp:1"]
    page.click("<map>", ".headers")
    assert page.text(".subject h2").endswith("/map")
    page.click("a.cpp", ".columns")
    assert "-O2 -I. -c a.cpp -o a.o" in page.text(".command") and "the output a.o was missing" in page.text()
    page.click("fill", ".columns")
    assert page.text(".subject .hint") == "place: a.cpp:3"


@pytest.mark.parametrize("tool", ["clang", "gcc"])
def test_a_template_has_who_asked_and_a_function_its_passes(show, builds, tool):
    page = show(builds[tool])
    page.click("Tables")
    page.click("Template sets")
    assert "<$> stands for any template arguments" in page.text()
    page.find("#view input").send_keys("map<$>::operator[]")
    page.click("operator[]", "td")
    assert "a.cpp:3, in fill" in page.text()
    page.click("Tables", "header")
    page.click("Functions")
    page.click("fill()", "td")
    passes = {row["name"] for row in support.report(builds[tool])["passes"]}
    assert passes & set(page.names())


def test_a_crate_has_its_dependents_and_a_generic_its_copies(show, builds):
    page = show(builds["cargo"])
    page.click("Tables")
    page.click("Dependencies")
    page.click("helper v1.0.0")
    assert "Who needs it" in page.text()
    page.click("app v0.1.0", ".columns")
    page.click("app::sorted", ".columns")
    assert "in 3 copies" in page.text() and page.text(".subject .hint") == "place: src/lib.rs:1"


def test_source_text_is_there_only_if_asked_for(show_with_sources, tmp_path):
    page = show_with_sources("clang")
    assert b"private remark" not in run_in_place(BUILDS["clang"], tmp_path / "project", "ccprof report --format html", ccprof=support.PREFIX)
    page.click("Tables")
    page.click("Places")
    page.click("fill", "td")
    assert re.match(r"[\d.]+ m?s3int fill", page.texts(".source .here")[0]) and "// A private remark." in page.text(".source")


def test_the_address_holds_a_tables_order_and_filter(show, builds):
    page, headers = show(builds["clang"]), support.report(builds["clang"])["headers"]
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
    page.open(page.driver.current_url)
    assert page.names() == filtered and page.text("[aria-sort]") == "self"


def test_keys_alone_search_from_any_view_and_keep_the_focus(show, builds):
    page = show(builds["clang"])
    page.click("Map")
    page.type("/", "<map>")
    assert page.names()[0].endswith("/map")
    page.type(Keys.ENTER)
    assert page.text(".subject h2").endswith("/map")
    page.type(Keys.TAB, Keys.TAB)
    assert page.focused() == "Headers"
    page.type(Keys.ENTER)
    assert page.focused() == "Tables" and len(page.names()) == 50


def test_rows_of_one_source_differ_and_a_long_path_keeps_its_name(show, builds):
    page = show(builds["clang"])
    page.click("Tables")
    assert sorted(name for name in page.names() if "twice" in name) == ["twice.cppone.o", "twice.cpptwo.o"]
    script = """const name = [...document.querySelectorAll("td .path")].find((e) => e.textContent.endsWith("b.cpp"));
        const end = new Range(); end.selectNode(name.lastChild);
        return [name.lastChild.data, end.getBoundingClientRect().right <= name.closest("td").getBoundingClientRect().right]"""
    assert page.run(script) == ["b.cpp", True]


@pytest.mark.parametrize("tool", ["clang", "gcc"])
def test_the_timeline_goes_from_the_build_down_to_a_template(show, builds, tool):
    page = show(builds[tool])
    page.click("Tables")
    page.click("a.cpp", "td")
    page.click("Open it on the timeline")
    assert {"critical path", "front end", "instantiation", "back end"} <= set(page.texts(".legend > span"))
    assert any(label.startswith("std::map<int, long>") for label in page.run("return processBars().flatMap(tracksOf).flat(2).map((bar) => bar.label)"))
    page.click("Reset zoom")
    page.find("canvas").send_keys(Keys.DOWN)
    chosen = [page.text(".chosen")]
    for _ in range(3):
        page.type(Keys.DOWN)
        chosen.append(page.text(".chosen"))
    assert len(set(chosen)) == 4 and any(text.startswith("make") for text in chosen)
    page.type(Keys.ENTER)
    support.wait_for(lambda: "span=" in page.driver.current_url)
    page.type(Keys.ESCAPE)
    support.wait_for(lambda: page.driver.current_url.endswith("#timeline"))


def test_jobs_past_the_timelines_limit_share_bars(show, tmp_path):
    jobs = 13000
    write_recording(tmp_path, Process("make", 0, jobs / 5, 0, [Process(f"as {i}.s -o {i}.o", i / 5, i / 5 + 0.04, 0.04) for i in range(jobs)]))
    page = show(tmp_path)
    page.click("Timeline")
    labels = page.run("return processBars().map((bar) => bar.label)")
    shared = [int(label.split()[0].replace(",", "")) for label in labels if "shorter job" in label]
    assert len(labels) - len(shared) == 12000 and sum(shared) == jobs - 12000 > 2 * len(shared)
    # The other one is make.
    assert "1,001 short or deeply nested processes have no bar of their own" in page.text()


def test_the_flame_graph_names_templates_and_the_base_of_its_shares(show, builds):
    page = show(builds["clang"])
    assert any(bar[4].startswith("std::map<$>") for bar in json.loads(page.text("#data"))["flames"]["Scopes"])
    page.click("Flame graph")
    page.click("Headers")
    page.point_at(0).perform()
    assert page.text("#tooltip b") == "lib/slow.h" and "of the time in all headers" in page.text("#tooltip")
    page.point_at(1).click().perform()
    page.click("<map>", ".chosen")
    assert page.text(".subject h2").endswith("/map")


def test_the_map_is_sized_by_cost_or_by_edits(show, builds):
    page, report = show(builds["clang"]), support.report(builds["clang"])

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


@pytest.mark.parametrize("tool", ["clang", "cargo"])
def test_each_view_has_contrast_in_both_themes_and_fits_a_narrow_window(show_with_sources, tool):
    page, backgrounds = show_with_sources(tool), set()
    page.driver.set_window_size(500, 900)
    try:
        for _ in range(2):
            page.click("Light / dark")
            backgrounds.add(page.find("body").value_of_css_property("background-color"))
            for view in [*VIEWS, None]:
                page.click(view or "", "header" if view else "td")
                assert page.contrast() >= 4.5, view
                assert page.run("return document.documentElement.scrollWidth <= innerWidth"), view
    finally:
        page.driver.set_window_size(1280, 1400)
    assert len(backgrounds) == 2


def test_what_went_wrong_is_said_first(show, tmp_path):
    support.write_files(tmp_path, {"bad.c": "int"})
    support.record(tmp_path, CLANG, "-c", "bad.c", check=False)
    assert "1 unit did not succeed" in show(tmp_path).text("#alerts")
    support.record(tmp_path, "true")
    assert "No compiler ran" in show(tmp_path).text("#alerts")


def test_what_is_absent_is_said(show, builds, tmp_path):
    page = show(builds["clang"], "--filter", "nothing-such")
    page.click("Tables")
    assert "only the names that match nothing-such" in page.text("#alerts") and "no rows that match" in page.text()
    ccprof(builds["clang"], "report", "-o", tmp_path / "saved.json")
    page = show(tmp_path, "saved.json")
    page.click("Timeline")
    assert "A saved report has no times" in page.text()
    page.click("Tables")
    assert page.names()[0] == "a.cpp"


def test_markup_in_names_stays_text(show, tmp_path):
    events = [span("InstantiateClass", 0, 800_000, MARKUP), span("OptModule", 950_000, 1, MARKUP)]
    support.write_files(tmp_path, {"in/a.json": trace(*events), "in/<img src=x>.json": ""})
    page = show(tmp_path, "in")
    assert "<img src=x>" in page.text("#warnings")
    page.click("Tables")
    page.click("Templates")
    page.click(MARKUP, "td")
    assert page.text(".subject h2") == MARKUP and page.driver.title == "build · ccprof" and not page.texts("img")


def test_a_thousand_units_put_one_page_of_rows_in_the_document(show, tmp_path):
    support.write_files(tmp_path, {f"in/{i}.json": trace(span("Source", 0, 1000 + i, f"{i}.h")) for i in range(1000)})
    page = show(tmp_path, "in")
    page.click("Tables")
    assert len(page.names()) == 50 and page.text(".footer").startswith("50 of 1,000 rows")
    page.click("Show more")
    assert len(page.names()) == 200 and page.focused() == "Show more"


def test_diff_has_a_page(show, side):
    page = show("/", side("base"), side("markup"), command="diff")
    assert "<b>&]]>" in page.text(".card") and "&]]>" not in page.text("b") and page.contrast() >= 4.5


def test_tune_has_a_page(browser, recorded, tmp_path):
    """With no budget, it shows what it predicts from the recording."""
    name = "cxx/markup"
    project = shutil.copytree(recorded / name, tmp_path / "project")
    support.write_files(project, RECIPES[name].files)
    (tmp_path / "tune.html").write_bytes(run_in_place(name, project, "ccprof tune --trust --format html --budget 0", ccprof=support.PREFIX))
    page = browsers.Page(browser)
    page.open((tmp_path / "tune.html").as_uri())
    assert "<map>" in page.text("main") and not page.texts("i") and page.contrast() >= 4.5
