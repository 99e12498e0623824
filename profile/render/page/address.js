// The address holds the view: `#view?key=value`. So Back, reload and a pasted link all work.

/** @typedef {Record<string, string | number | undefined>} Choices */

/** @returns {{view: string, choices: Record<string, string>}} */
function readAddress() {
  const [view, ...query] = location.hash.slice(1).split("?");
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

/**
 * Changes the present view's choices, with no new step in the history.
 * @param {Choices} changes
 */
function amendAddress(changes) {
  const { view, choices } = readAddress();
  history.replaceState(null, "", addressOf(view || "overview", { ...choices, ...changes }));
}

/**
 * @param {string} view
 * @param {Choices} choices
 * @param {...(Node | string)} children
 * @returns {HTMLAnchorElement}
 */
function makeLink(view, choices, ...children) {
  const link = make("a", "", ...children);
  link.href = addressOf(view, choices);
  return link;
}

/**
 * @param {string} view
 * @param {[label: string, choices: Choices, isChosen: boolean][]} tabs
 * @returns {HTMLElement}
 */
function makeTabs(view, tabs) {
  const links = tabs.map(([label, choices, isChosen]) => {
    const link = makeLink(view, choices, label);
    link.dataset.focus = `tab ${label}`;
    if (isChosen) link.setAttribute("aria-current", "true");
    return link;
  });
  return make("nav", "tabs", ...links);
}
