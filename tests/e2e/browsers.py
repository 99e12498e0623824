"""Headless Chromium and Firefox, and a page of ccprof's in one of them."""

import os
import shutil

import support
from selenium import webdriver
from selenium.webdriver.chrome.service import Service as ChromeService
from selenium.webdriver.common.action_chains import ActionChains
from selenium.webdriver.common.by import By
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
for (const swatch of document.querySelectorAll(".chart + .legend .swatch:not([style*=critical])")) {
  swatch.style.color = "var(--label)";
  ratios.push(ratio(getComputedStyle(swatch).color, getComputedStyle(swatch).backgroundColor));
}
return Math.min(...ratios);
"""


class Page:
    def __init__(self, driver):
        self.driver = driver
        self.run = driver.execute_script

    def open(self, address):
        self.driver.get("about:blank")
        self.driver.get(address)
        self.run("window.errors = []; addEventListener('error', (event) => errors.push(event.message))")

    def settle(self):
        """A link's view is made in a later task than its click."""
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

    def back(self):
        self.driver.back()
        self.settle()

    def point_at(self, row):
        """The middle of a chart's row, counted from 0 at its top edge."""
        canvas = self.find("canvas")
        box = self.run("return arguments[0].getBoundingClientRect().toJSON()", canvas)
        actions = ActionChains(self.driver, duration=0)
        actions.w3c_actions.pointer_action.move_to_location(box["x"] + box["width"] / 2, box["y"] + row * 20 + 10)
        return actions

    def focused(self):
        return self.run("return document.activeElement === document.body ? null : document.activeElement.textContent")

    def contrast(self):
        return self.run(CONTRAST)
