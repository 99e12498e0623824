"""The HTML report, in headless Chromium."""

import os
import shutil

import pytest
import support
from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.action_chains import ActionChains
from selenium.webdriver.common.by import By
from test_time_traces import span, trace

MARKUP = '</script><img src=x onerror="document.title=1"><!--<script>'


@pytest.fixture(scope="module")
def browser():
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    flags = "headless disable-gpu disable-quic no-first-run disable-background-networking"
    flags += " disable-component-update disable-sync disable-dev-shm-usage window-size=1280,2400"
    for flag in flags.split() + ["no-sandbox"] * (os.geteuid() == 0):
        options.add_argument(f"--{flag}")
    driver = webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options)
    yield driver
    driver.quit()


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("page")
    support.write_files(folder, {"a.cpp": "#include <map>\nstd::map<int, int> a;", "b.cpp": "int b;"})
    support.record(folder, "make", "-j2", f"CXX={support.CLANG}", "a.o", "b.o")
    return folder


@pytest.fixture
def show(browser, tmp_path):
    def load(folder, *arguments):
        support.ccprof(folder, "report", *arguments, "--format", "html", "-o", tmp_path / "page.html")
        browser.get((tmp_path / "page.html").as_uri())
        return browser

    yield load
    assert browser.get_log("browser") == []
    assert browser.execute_script("return performance.getEntriesByType('resource')") == []


def find(page, selector):
    return page.find_element(By.CSS_SELECTOR, selector)


def press(page, section, label):
    page.find_element(By.XPATH, f"//section[@id='{section}']//button[.='{label}']").click()


def names(page):
    return page.execute_script("return [...document.querySelectorAll('td.name')].map(c => c.firstChild.data)")


def pixels(page, section):
    return page.execute_script(f"return document.querySelector('#{section} canvas').toDataURL()")


def point_at(page, section, row):
    """The middle of a row, counted from 0 at the canvas's top edge."""
    canvas = find(page, f"#{section} canvas")
    return ActionChains(page).move_to_element_with_offset(canvas, 0, row * 20 + 10 - canvas.size["height"] // 2)


def test_the_findings_and_tables_are_the_reports(show, built):
    page, report = show(built), support.report(built)
    assert report["findings"][0]["summary"].replace("`", "") in find(page, "#findings").text
    assert names(page) == ["a.cpp", "b.cpp"]
    press(page, "tables", "Headers")
    assert names(page) == [header["name"] for header in report["headers"]][:50]
    find(page, "td.name").click()
    assert "1× directly, in a.cpp" in find(page, "td.name").text


def test_tables_sort_and_filter(show, built):
    page, headers = show(built), support.report(built)["headers"]
    press(page, "tables", "Headers")
    press(page, "tables", "self")
    assert names(page)[0] == max(headers, key=lambda header: header["self_ns"])["name"]
    press(page, "tables", "self")
    assert names(page)[0] == min(headers, key=lambda header: header["self_ns"])["name"]
    find(page, "#tables input").send_keys("STL_TREE")
    assert [name.rsplit("/")[-1] for name in names(page)] == ["stl_tree.h"]


def test_the_timeline_names_its_bars(show, built):
    page = show(built)
    point_at(page, "timeline", 1).perform()
    assert "make -j2" in find(page, "#tooltip").text


def test_the_flame_graph_zooms_and_comes_back(show, built):
    page = show(built)
    whole = pixels(page, "flame")
    point_at(page, "flame", 2).perform()
    assert find(page, "#tooltip b").text == "Frontend"
    point_at(page, "flame", 2).click().perform()
    assert pixels(page, "flame") != whole
    press(page, "flame", "Reset zoom")
    assert pixels(page, "flame") == whole
    press(page, "flame", "Headers")
    point_at(page, "flame", 0).perform()
    assert find(page, "#tooltip b").text == "<map>"


def test_light_and_dark(show, built):
    page = show(built)
    seen = []
    for _ in range(2):
        seen.append((find(page, "body").value_of_css_property("background-color"), pixels(page, "timeline")))
        find(page, "#theme").click()
    assert seen[0][0] != seen[1][0] and seen[0][1] != seen[1][1]


def test_markup_in_names_stays_text(show, tmp_path):
    events = [span("InstantiateClass", 0, 800_000, MARKUP), span("OptModule", 950_000, 1, MARKUP)]
    support.write_files(tmp_path, {"in/a.json": trace(*events), "in/<img src=x>.json": ""})
    page = show(tmp_path, "in")
    press(page, "tables", "Templates")
    assert names(page) == [MARKUP] and "<img src=x>" in find(page, "#warnings").text
    assert page.title == "build · ccprof" and not page.find_elements(By.TAG_NAME, "img")


def test_a_thousand_units_put_one_page_of_rows_in_the_document(show, tmp_path):
    traces = {f"in/{i}.json": trace(span("Source", 0, 1000 + i, f"{i}.h")) for i in range(1000)}
    support.write_files(tmp_path, traces)
    page = show(tmp_path, "in")
    assert len(names(page)) == 50 and find(page, "#tables .footer span").text == "50 of 1,000 rows"
    press(page, "tables", "Show more")
    assert len(names(page)) == 200


def test_a_saved_report_has_tables_but_no_charts(show, built, tmp_path):
    support.ccprof(built, "report", "-o", tmp_path / "saved.json")
    page = show(tmp_path, "saved.json")
    assert names(page) == ["a.cpp", "b.cpp"] and not find(page, "#timeline").is_displayed()
