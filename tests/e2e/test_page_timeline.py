"""The page's timeline and flame graphs, by mouse and by keys."""

import pytest
import support
from browsers import DESKTOP, browser, drivers, in_one_browser, show  # noqa: F401
from page_data import data_of
from scripted import Process, compile_of, write_recording
from selenium.webdriver.common.keys import Keys

COST = "cost, without waits for a core"
# Whether the chosen bar, the axis and the caption are all in the window.
IS_IN_VIEW = """(() => {
  const box = chart.scroller.getBoundingClientRect();
  const bottom = box.y + chart.axisHeight + chart.tops[chart.rowOf(chart.cursor) + 1] - chart.scroller.scrollTop;
  return isInSight(chart.cursor, chart.from, chart.span) && bottom - ROW_HEIGHT >= box.y + chart.axisHeight - 1 && bottom <= box.bottom + 1
    && box.y >= 0 && Math.abs(chart.canvas.getBoundingClientRect().y - box.y) < 1 && chart.caption.getBoundingClientRect().bottom <= innerHeight;
})()"""


@pytest.fixture
def crowded(show, recorded, browser):
    """Eight jobs on two cores, in a window too low for all their rows."""
    browser.set_window_size(DESKTOP[0], 560)
    page = show(recorded / "page/crowded")
    page.click("Timeline")
    yield page
    browser.set_window_size(*DESKTOP)


def state(page):
    return page.chart("[Math.round(chart.from), Math.round(chart.span), chart.cursor?.label, chart.rows.flatMap(({ title }) => title?.match(/^Inside.*/) ?? [])]")


def test_only_the_chosen_compile_opens_and_it_stays_in_view(crowded):
    whole = state(crowded)
    assert whole[3] == [] and crowded.chart("chart.scroller.scrollHeight > chart.scroller.clientHeight")
    assert crowded.chart(f"(chart.cursor = chart.scene.landmark).isCritical && (chart.figure.scrollIntoView(), {IS_IN_VIEW})")
    for name in ("7.cpp", "1.cpp", "4.cpp"):
        crowded.click_bar(name)
        assert state(crowded)[2:] == [name, [f"Inside {name}"]] and crowded.chart(IS_IN_VIEW)
    crowded.click("Reset zoom")
    assert state(crowded) == [*whole[:2], "4.cpp", []]


@in_one_browser
def test_a_bar_has_its_elapsed_time_and_its_cost_and_leads_to_that_cost(crowded, recorded):
    crowded.click_bar("4.cpp")
    unit = crowded.figures(".chosen")
    crowded.click_bar("common.h")
    header = crowded.figures(".chosen")
    assert float(header["elapsed"].split()[0]) > 2 * float(header[COST].split()[0])
    crowded.click("common.h", ".chosen")
    assert crowded.figures(".total")["In the whole build"] == header["in the whole build"]
    assert dict(zip(crowded.texts("#answer-units .first"), crowded.texts("#answer-units td.time")))["4.cpp"] == header[COST]
    crowded.click("4.cpp", "#answer-units")
    assert (crowded.figures(".total")["In the whole build"], crowded.figures(".small")["wall"]) == (unit[COST], unit["elapsed"])
    crowded.click("Open it on the timeline")
    assert state(crowded)[2:] == ["4.cpp", ["Inside 4.cpp"]] and crowded.chart(f"{IS_IN_VIEW} && document.activeElement === chart.canvas")


def test_the_address_has_the_chosen_bar_and_back_undoes_each_zoom(crowded):
    states = [state(crowded)]
    for label in ("6.cpp", "common.h"):
        crowded.click_bar(label)
        states.append(state(crowded))
    crowded.click("common.h", ".chosen")
    crowded.back()
    assert state(crowded) == states[2] and crowded.focused() == "common.h"
    crowded.reload()
    assert state(crowded) == states[2] and crowded.chart(IS_IN_VIEW)
    address = crowded.address()
    for earlier in (states[1], states[0]):
        crowded.back()
        assert state(crowded) == earlier
    crowded.open(address)
    assert state(crowded) == states[2] and crowded.chart(IS_IN_VIEW)


def test_keys_alone_scroll_zoom_and_pan_and_never_lose_the_bar(crowded):
    crowded.type(*[Keys.TAB] * 4)
    assert crowded.chart("document.activeElement === chart.canvas")
    for key in (Keys.DOWN, Keys.PAGE_DOWN, Keys.PAGE_DOWN, Keys.PAGE_DOWN):
        crowded.type(key)
        assert crowded.chart(IS_IN_VIEW)
    assert crowded.chart("chart.scroller.scrollTop > 0")
    crowded.type(Keys.ENTER, Keys.DOWN, Keys.DOWN, Keys.HOME)
    _, span, label, opened = state(crowded)
    assert len(opened) == 1 and crowded.chart("chart.rows[chart.rowOf(chart.cursor)].isInner")
    crowded.type("+" * 12)
    start, zoomed, *rest = state(crowded)
    assert zoomed < span / 100 and rest == [label, opened] and crowded.chart(IS_IN_VIEW)
    crowded.shifted(Keys.RIGHT)
    assert state(crowded)[0] == pytest.approx(start + zoomed / 4, abs=2)
    crowded.type(Keys.END)
    assert crowded.chart(IS_IN_VIEW)
    crowded.type(Keys.ESCAPE, Keys.TAB)
    assert f"Inside {crowded.focused()}" == opened[0] and state(crowded)[3] == []


def test_a_drag_pans_and_chooses_nothing(crowded):
    crowded.click("Zoom in")
    before = state(crowded)
    crowded.point_at("make").click_and_hold().move_by_offset(-40, 0).move_by_offset(-40, 0).release().perform()
    crowded.settle()
    assert state(crowded)[0] > before[0] and state(crowded)[1:] == before[1:]
    crowded.back()
    assert state(crowded) == before


@pytest.mark.parametrize("name", ["cxx/library-template", "gcc/library-template"])
def test_every_templates_bar_leads_to_that_template(recorded, name):
    data = data_of(support.ccprof(recorded / name, "report", "--format", "html").stdout)
    labels = data["timeline"]["labels"]
    bars = [bar for *_, inside in data["timeline"]["processes"] for bar in inside if bar[0] and labels[bar[9]] == "template" and labels[bar[6]]]
    assert len(bars) > 500
    for _, _, _, _, _, number, label, *_ in bars:
        kind, subject, *_ = data["subjects"][number - 1] if number else ("", "")
        assert kind in ("template", "template set") and subject.split("<")[0].startswith(labels[label].split("<")[0].split("...")[0]), labels[label]


@in_one_browser
def test_a_compile_alone_is_open_at_once(show, recorded):
    page = show(recorded / "gcc/static-map")
    assert state(page)[3] == ["Inside a.cpp"] and {"front end", "instantiation", "back end"} <= set(page.texts(".figure + .legend > span"))


@in_one_browser
def test_a_vast_timeline_keeps_all_its_jobs_and_its_idle_time(show, tmp_path):
    jobs = 13000
    write_recording(tmp_path, Process("make", 0, jobs / 5, 0, [Process(f"as {i}.s -o {i}.o", i / 5, i / 5 + 0.04, 0.04) for i in range(jobs)]))
    page = show(tmp_path)
    labels = page.run("return processBars().map((bar) => bar.label)")
    shared = [int(label.split()[0].replace(",", "")) for label in labels if "shorter job" in label]
    assert len(labels) - len(shared) == 12000 and sum(shared) == jobs - 12000 > 2 * len(shared)
    # The other one is make.
    assert "1,001 short or deeply nested processes have no bar of their own" in page.text()
    assert page.chart("chart.rows[0].title") == "Idle cores, of 2 (the mean of each 650 ms)"
    drawn = page.chart("chart.rows[0].bars.reduce((sum, { length, level }) => sum + 2000 * length * level, 0)")
    assert drawn == pytest.approx(page.run("return DATA.build.idle_core_ns"), rel=0.02)


@in_one_browser
def test_idle_cores_are_a_track(show, tmp_path):
    page = show(write_recording(tmp_path, Process("make", 0, 4, 0, [compile_of("a", 0, 4, 4), compile_of("b", 0, 1, 1)])))
    page.point_at("1 of 2").perform()
    assert page.text("#tooltip b") == "Idle cores: 1 of 2" and page.figures("#tooltip") == {"from": "1.00 s", "elapsed": "3.00 s"}


@in_one_browser
def test_the_flame_graph_names_templates_and_the_base_of_its_shares(show, recorded):
    page = show(recorded / "cxx/page")
    page.click("Flame graph")
    page.click_bar("std::map<$>::operator[]")
    page.click("operator[]", ".chosen")
    assert page.text(".subject .hint").startswith("template set")
    page.back()
    page.click("Headers")
    page.point_at("lib/slow.h").perform()
    assert page.text("#tooltip b") == "lib/slow.h" and "of the time in all headers" in page.text("#tooltip")
    page.click_bar("<map>")
    whole = page.figures(".chosen")["on all paths"]
    page.click("<map>", ".chosen")
    assert page.text(".subject h2").endswith("/map") and page.figures(".total")["In the whole build"] == whole
