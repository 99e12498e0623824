// Figures as people read them, and the making of elements. Text from the recording reaches the
// page only as text nodes.

/**
 * @param {number} value
 * @param {string} unit
 * @returns {string}
 */
function withUnit(value, unit) {
  return value.toFixed(value < 9.95 ? 1 : 0) + unit;
}

/**
 * @param {number} ns
 * @returns {string}
 */
function formatTime(ns) {
  const seconds = ns / 1e9;
  if (seconds >= 7200) return withUnit(seconds / 3600, " h");
  if (seconds >= 300) return withUnit(seconds / 60, " min");
  if (seconds >= 0.9995) return seconds.toFixed(seconds < 9.995 ? 2 : seconds < 99.95 ? 1 : 0) + " s";
  if (ns >= 99500) return withUnit(ns / 1e6, " ms");
  return ns > 0 ? withUnit(ns / 1e3, " µs") : "0";
}

/**
 * @param {number} bytes
 * @returns {string}
 */
function formatBytes(bytes) {
  const megabytes = bytes / 2 ** 20;
  return megabytes >= 1000 ? withUnit(megabytes / 1024, " GB") : withUnit(megabytes, " MB");
}

/**
 * @param {number} count
 * @returns {string}
 */
function formatCount(count) {
  return count.toLocaleString("en-US");
}

/**
 * @param {number} part
 * @param {number} whole
 * @returns {string}
 */
function formatShare(part, whole) {
  return withUnit(whole ? (100 * part) / whole : 0, "%");
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {...(Node | string)} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
function make(tag, className, ...children) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  element.append(...children);
  return element;
}

/**
 * @template {Element} Kind
 * @param {string} selector
 * @param {new () => Kind} kind
 * @returns {Kind}
 */
function find(selector, kind) {
  const element = document.querySelector(selector);
  if (!(element instanceof kind)) throw new Error(`the page has no ${selector}`);
  return element;
}

/**
 * @param {string} title
 * @param {...(Node | string)} children
 * @returns {HTMLElement}
 */
function makeSection(title, ...children) {
  const heading = make("h2", "", title);
  heading.tabIndex = -1;
  return make("section", "", heading, ...children);
}

/**
 * @param {string} text
 * @returns {HTMLElement}
 */
function makeHint(text) {
  return make("p", "hint", text);
}

/**
 * @param {string} label
 * @param {() => void} act
 * @returns {HTMLButtonElement}
 */
function makeButton(label, act) {
  const button = make("button", "", label);
  button.type = "button";
  button.dataset.focus = label;
  button.onclick = act;
  return button;
}

/** @param {boolean} isDark */
function setTheme(isDark) {
  document.documentElement.classList.toggle("dark", isDark);
  dispatchEvent(new Event("resize"));
}

function switchTheme() {
  setTheme(!document.documentElement.classList.contains("dark"));
}

function followTheme() {
  const prefersDark = matchMedia("(prefers-color-scheme: dark)");
  prefersDark.onchange = () => setTheme(prefersDark.matches);
  setTheme(prefersDark.matches);
}
