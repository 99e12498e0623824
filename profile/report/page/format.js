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
 * Fills a row of tabs, and chooses the first.
 * @param {HTMLElement} list
 * @param {string[]} titles
 * @param {(index: number) => void} choose
 */
function makeTabs(list, titles, choose) {
  const tabs = titles.map((title, index) => {
    const tab = make("button", "", title);
    tab.setAttribute("role", "tab");
    tab.onclick = () => {
      tabs.forEach((other) => other.setAttribute("aria-selected", String(other === tab)));
      choose(index);
    };
    return tab;
  });
  list.replaceChildren(...tabs);
  tabs[0].click();
}
