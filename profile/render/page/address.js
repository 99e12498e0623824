// The address holds the view: `#view?key=value`. So Back, reload and a pasted link all work. Each step
// of the history also has its place: how far all was scrolled, what was open, and what had the focus.

/**
 * @typedef {Record<string, string | number | undefined>} Choices
 * @typedef {{top: number, focus: number, scrolls: [left: number, top: number][], open: boolean[]}} Place
 */

// Browsers refuse a flood of changes to the address.
const AMENDING_MILLISECONDS = 120;
const FOCUSABLE = "a, button, input, summary, canvas, h2";
const SCROLLABLE = ".chart, .scroller, pre";

const present = {
  /** It can be ahead of the browser's. */
  address: location.hash,
  /** Names the step of the history. */
  key: "",
  writtenAt: -Infinity,
  timer: 0,
};

/** @type {Map<string, Place>} */
const places = new Map();

/** @returns {{view: string, choices: Record<string, string>}} */
function readAddress() {
  const [view, ...query] = present.address.slice(1).split("?");
  return { view, choices: Object.fromEntries(new URLSearchParams(query.join("?"))) };
}

/**
 * @param {string} view
 * @param {Choices} choices
 * @returns {string}
 */
function addressOf(view, choices) {
  const pairs = Object.entries(choices).filter(([, value]) => value !== undefined && value !== "");
  const query = new URLSearchParams(pairs.map(([key, value]) => [key, String(value)])).toString();
  return `#${view}${query ? "?" : ""}${query}`;
}

/** @param {"pushState" | "replaceState"} [how] */
function writeAddress(how = "replaceState") {
  clearTimeout(present.timer);
  present.writtenAt = performance.now();
  ifAllowed(() => history[how]({ key: present.key }, "", present.address || location.href));
}

/**
 * @param {Choices} changes
 * @returns {string} The present view's address, with those.
 */
function amended(changes) {
  const { view, choices } = readAddress();
  return addressOf(view || "overview", { ...choices, ...changes });
}

/**
 * Changes the present view's choices, with no new step in the history.
 * @param {Choices} changes
 */
function amendAddress(changes) {
  present.address = amended(changes);
  clearTimeout(present.timer);
  const wait = present.writtenAt + AMENDING_MILLISECONDS - performance.now();
  if (wait > 0) present.timer = setTimeout(() => writeAddress(), wait);
  else writeAddress();
}

/** @returns {string} */
function newStepKey() {
  return `ccprof place ${Math.random()}`;
}

/**
 * Begins a new step of the history. Call it before the view changes.
 * @param {string} address
 * @param {Place} [place] To come back to, if not the present one.
 */
function pushAddress(address, place) {
  savePlace(place);
  if (present.address !== location.hash) writeAddress();
  Object.assign(present, { address, key: newStepKey() });
  writeAddress("pushState");
}

/** @returns {Place | undefined} Where the user left the step that the browser is at now. */
function adoptAddress() {
  clearTimeout(present.timer);
  Object.assign(present, { address: location.hash, key: history.state?.key ?? newStepKey() });
  if (!history.state) writeAddress();
  return places.get(present.key) ?? ifAllowed(() => JSON.parse(sessionStorage.getItem(present.key) ?? ""));
}

/** @returns {Place} */
function readPlace() {
  return {
    top: scrollY,
    focus: [...document.querySelectorAll(FOCUSABLE)].findIndex((element) => element === document.activeElement),
    scrolls: [...document.querySelectorAll(SCROLLABLE)].map((element) => [element.scrollLeft, element.scrollTop]),
    open: [...document.querySelectorAll("details")].map((details) => details.open),
  };
}

/** @param {Place} [place] */
function savePlace(place = readPlace()) {
  places.set(present.key, place);
  ifAllowed(() => sessionStorage.setItem(present.key, JSON.stringify(place)));
}

/** @param {Place} place */
function restorePlace({ top, focus, scrolls, open }) {
  document.querySelectorAll("details").forEach((details, index) => (details.open = open[index]));
  document.querySelectorAll(SCROLLABLE).forEach((element, index) => element.scrollTo(...(scrolls[index] ?? [0, 0])));
  const focused = document.querySelectorAll(FOCUSABLE)[focus];
  if (focused instanceof HTMLElement) focused.focus({ preventScroll: true });
  scrollTo(0, top);
}

/**
 * @param {string} address
 * @param {...(Node | string)} children
 * @returns {HTMLAnchorElement}
 */
function makeLink(address, ...children) {
  const link = make("a", "", ...children);
  link.href = address;
  return link;
}

/**
 * @param {string} view
 * @param {[label: string, choices: Choices, isChosen: boolean][]} tabs
 * @returns {HTMLElement}
 */
function makeTabs(view, tabs) {
  const links = tabs.map(([label, choices, isChosen]) => {
    const link = makeLink(addressOf(view, choices), label);
    if (isChosen) link.setAttribute("aria-current", "true");
    return link;
  });
  return make("nav", "tabs", ...links);
}
