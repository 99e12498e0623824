"""Headless Chromium and Firefox, and a page of ccprof's in one of them."""

import html
import os
import shutil
from pathlib import Path
from urllib.parse import urlparse
from urllib.request import url2pathname

import pytest
import support
from recordings import RECIPES, run_in_place
from selenium import webdriver
from selenium.webdriver.chrome.service import Service as ChromeService
from selenium.webdriver.common.action_chains import ActionChains
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.firefox.service import Service as FirefoxService


def chromium():
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    flags = "headless disable-gpu disable-quic no-first-run disable-background-networking"
    flags += " disable-component-update disable-sync disable-dev-shm-usage"
    for flag in flags.split() + ["no-sandbox"] * (os.geteuid() == 0):
        options.add_argument(f"--{flag}")
    return webdriver.Chrome(service=ChromeService(shutil.which("chromedriver")), options=options)


def firefox():
    options = webdriver.FirefoxOptions()
    options.binary_location = shutil.which("firefox-esr")
    options.add_argument("-headless")
    driver = str(support.CACHE / "geckodriver/bin/geckodriver")
    return webdriver.Firefox(service=FirefoxService(driver, log_path=os.devnull), options=options)


# The least ratio, by WCAG 2, of any text to what is behind it, and of a chart's labels to its bars.
CONTRAST = """
const light = (colour) => {
  const [r, g, b] = colour.match(/[\\d.]+/g).map((c) => c / 255).map((c) => c <= 0.04045 ? c / 12.92 : ((c + 0.055) / 1.055) ** 2.4);
  return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
};
const ratio = (a, b) => Math.max(light(a) / light(b), light(b) / light(a));
const behind = (element) => {
  const { backgroundColor, backgroundImage } = getComputedStyle(element);
  return backgroundImage.match(/rgb\\(.*?\\)/)?.[0] ?? (backgroundColor.startsWith("rgb(") ? backgroundColor : behind(element.parentElement));
};
const texts = [...document.querySelectorAll("body *:not(script)")].filter((e) => [...e.childNodes].some((node) => node.data?.trim()));
const ratios = texts.map((element) => ratio(getComputedStyle(element).color, behind(element)));
for (const swatch of document.querySelectorAll(".figure + .legend .swatch:not([style*=critical])")) {
  swatch.style.color = "var(--label)";
  ratios.push(ratio(getComputedStyle(swatch).color, getComputedStyle(swatch).backgroundColor));
}
return Math.min(...ratios);
"""


POINT_OF_BAR = """
const { chart } = document.querySelector("canvas");
const bars = chart.rows.flatMap(({ bars }) => bars).filter((bar) => bar.label === arguments[0] && isInSight(bar, chart.from, chart.span));
const [bar] = bars.sort((a, b) => b.length - a.length);
chart.scrollTo(bar);
chart.figure.scrollIntoView({ block: "nearest" });
const box = chart.scroller.getBoundingClientRect();
const middle = (Math.max(bar.start, chart.from) + Math.min(bar.start + bar.length, chart.from + chart.span)) / 2;
return [box.x + ((middle - chart.from) / chart.span) * chart.canvas.clientWidth,
  box.y + chart.axisHeight + chart.tops[chart.rowOf(bar) + 1] - chart.scroller.scrollTop - ROW_HEIGHT / 2];
"""
# Firefox runs a test's script apart from the page's, where it would not see their constants.
IN_PAGE = """
const script = document.createElement("script");
script.textContent = `window.task = function () { ${arguments[0]} }`;
document.head.appendChild(script).remove();
return window.task(...arguments[1]);
"""
BROWSERS = ["chromium", "firefox"]
DESKTOP = (1280, 1000)


class Page:
    def __init__(self, driver):
        self.driver = driver

    def run(self, script, *arguments):
        """The body of a function. A promise that it returns is awaited."""
        return self.driver.execute_script(IN_PAGE, script, list(arguments))

    def open(self, address):
        self.driver.get("about:blank")
        self.driver.get(address)
        self.await_data()

    def reload(self):
        self.address()
        self.driver.refresh()
        self.await_data()

    def await_data(self):
        self.run("window.errors = []; addEventListener('error', (event) => errors.push(event.message))")
        self.until("!document.querySelector('[aria-busy]')")
        assert "could not be shown" not in self.text("#view > .alert")

    def until(self, condition):
        self.run(f"return new Promise((done) => {{ const look = () => ({condition}) ? done() : setTimeout(look, 10); look(); }})")

    def address(self):
        """The page writes it a moment after a change."""
        self.until("typeof present === 'undefined' || present.address === location.hash")
        return self.driver.current_url

    def settle(self):
        self.driver.execute_async_script("requestAnimationFrame(() => setTimeout(arguments[0]))")
        assert self.run("return [...window.errors ?? [], ...performance.getEntriesByType('resource')]") == []

    def find(self, selector):
        return self.driver.find_element(By.CSS_SELECTOR, selector)

    def texts(self, selector):
        return self.run("return [...document.querySelectorAll(arguments[0])].map((e) => e.textContent)", selector)

    def text(self, selector="#view"):
        return " ".join(self.texts(selector))

    def names(self):
        return self.texts("td.first")

    def click(self, label, within="body"):
        """The first link or button whose text ends so."""
        script = "return [...document.querySelectorAll(arguments[0])].find((e) => e.textContent.endsWith(arguments[1]))"
        target = self.run(script, f"{within} :is(a, button)", label)
        assert target, f"no {label} in {self.texts(within + ' :is(a, button)')}"
        target.click()
        self.settle()

    def type(self, *keys):
        ActionChains(self.driver).send_keys(*keys).perform()
        self.settle()

    def shifted(self, key):
        ActionChains(self.driver).key_down(Keys.SHIFT).send_keys(key).key_up(Keys.SHIFT).perform()
        self.settle()

    def back(self):
        self.run("window.isBack = false; addEventListener('popstate', () => (isBack = true), { once: true }); history.back()")
        self.until("isBack")
        self.settle()

    def chart(self, expression):
        return self.run(f"const chart = document.querySelector('canvas').chart; return {expression}")

    def point_at(self, label):
        """The middle of the widest bar that is labelled so."""
        x, y = self.run(POINT_OF_BAR, label)
        actions = ActionChains(self.driver, duration=0)
        actions.w3c_actions.pointer_action.move_to_location(round(x), round(y))
        return actions

    def click_bar(self, label):
        self.point_at(label).click().perform()
        self.settle()

    def figures(self, within):
        return dict(zip(self.texts(f"{within} dt"), self.texts(f"{within} dd")))

    def pasted(self):
        """What the clipboard holds."""
        box = self.run("return document.body.appendChild(document.createElement('textarea'))")
        box.send_keys(Keys.CONTROL, "v")
        return self.run("arguments[0].remove(); return arguments[0].value", box)

    def focused(self):
        return self.run("return document.activeElement === document.body ? null : document.activeElement.textContent")

    def contrast(self):
        return self.run(CONTRAST)

    def as_phone(self):
        """A window cannot be 360 pixels wide, and a frame can. Returns with the page in that."""
        address = self.address()
        holder = Path(url2pathname(urlparse(address).path)).with_name("phone.html")
        holder.write_text(f'<iframe src="{html.escape(address)}" width="360" height="640" style="border: 0"></iframe>')
        self.driver.get(holder.as_uri())
        self.driver.switch_to.frame(0)
        self.await_data()

    def fits(self):
        return self.run("return document.documentElement.scrollWidth <= innerWidth")


@pytest.fixture(scope="module")
def drivers():
    started = {}
    yield started
    for driver in started.values():
        driver.quit()


@pytest.fixture(params=BROWSERS)
def browser(request, drivers):
    if request.param not in drivers:
        driver = drivers[request.param] = {"chromium": chromium, "firefox": firefox}[request.param]()
        driver.set_window_size(*DESKTOP)
        driver.set_script_timeout(120)
    return drivers[request.param]


# For a test of what the page says, and not of what a browser does with it. Firefox costs twice as much.
in_one_browser = pytest.mark.parametrize("browser", BROWSERS if support.FULL else BROWSERS[:1], indirect=True)


def in_turns(name, cases):
    """Runs a test on each case in one of the browsers, or with --full in both."""
    return pytest.mark.parametrize(f"browser, {name}", support.spread(BROWSERS, cases), indirect=["browser"])


@pytest.fixture
def show(browser, tmp_path):
    """Opens the page that a command makes in a folder."""

    def load(folder, *arguments, command="report"):
        support.ccprof(folder, command, *arguments, "-o", tmp_path / "page.html")
        page = Page(browser)
        page.open((tmp_path / "page.html").as_uri())
        return page

    return load


@pytest.fixture
def show_in_place(browser, recorded, tmp_path):
    """The same for a checked-in recording with its sources, of which `changes` replace some."""

    def load(name, command="report --sources", changes=None):
        project = shutil.copytree(recorded / name, tmp_path / "project", dirs_exist_ok=True)
        support.write_files(project, RECIPES[name].files | (changes or {}))
        run_in_place(name, project, f"ccprof {command} -o page.html 2>messages", ccprof=support.PREFIX)
        page = Page(browser)
        page.open((project / "page.html").as_uri())
        return page

    return load
