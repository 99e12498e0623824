// Shows the view that the address names, and keeps the focus where the user can go on from it.

/** @type {Record<string, (choices: Record<string, string>) => HTMLElement[]>} */
const VIEWS = {
  overview: showOverview, timeline: () => [makeTimeline()], flame: showFlame, map: showMap, tables: showTables,
  search: showSearch, name: showSubject,
};

/** @type {(() => void)[]} */
const waitingToBeShown = [];

/** @param {() => void} act For once the view is in the document, and has its width. */
function onShown(act) {
  waitingToBeShown.push(act);
}

/**
 * If the change takes the focus away, it goes to the same control anew, or else to the view's heading.
 * @param {() => void} change
 */
function keepingFocus(change) {
  const before = document.activeElement;
  const key = before instanceof HTMLElement ? before.dataset.focus : undefined;
  change();
  if (before?.isConnected && before !== document.body) return;
  const same = [...document.querySelectorAll("[data-focus]")].find((other) => other instanceof HTMLElement && other.dataset.focus === key);
  const next = same ?? document.querySelector(key ? "#view .scroller, #view h2" : "#view h2");
  if (next instanceof HTMLElement) next.focus({ preventScroll: true });
}

function showView() {
  const { view, choices } = readAddress();
  const name = Object.keys(VIEWS).includes(view) ? view : "overview";
  onresize = null;
  find("#tooltip", HTMLElement).hidden = true;
  find("#view", HTMLElement).replaceChildren(...VIEWS[name](choices));
  waitingToBeShown.splice(0).forEach((act) => act());
  for (const link of document.querySelectorAll("header nav a")) link.setAttribute("aria-current", String(link.getAttribute("href") === `#${name}`));
  const search = find("#search", HTMLInputElement);
  if (search.value !== (choices.for ?? "")) search.value = choices.for ?? "";
}

function listenToSearch() {
  const search = find("#search", HTMLInputElement);
  search.oninput = () => {
    const address = addressOf("search", { for: search.value });
    history[readAddress().view === "search" ? "replaceState" : "pushState"](null, "", address);
    showView();
  };
  search.onkeydown = (event) => {
    const first = document.querySelector("#view td a");
    if (event.key === "Enter" && readAddress().view === "search" && first instanceof HTMLElement) first.click();
  };
  document.onkeydown = (event) => {
    if (event.key !== "/" || event.target instanceof HTMLInputElement) return;
    event.preventDefault();
    search.focus();
  };
}

function showReport() {
  const project = String(DATA.build.folder ?? "").split("/").pop() || "build";
  find("#project", HTMLElement).textContent = project;
  document.title = `${project} · ccprof`;
  find("#alerts", HTMLElement).append(...alertsOf().map((alert) => make("p", "alert", ...withCode(alert))));
  listenToSearch();
  // The browser itself scrolls a step of the history back to where it was.
  let isFollowingLink = false;
  document.onclick = (event) => {
    isFollowingLink = event.target instanceof Element && !!event.target.closest("a:not([data-focus])");
  };
  onhashchange = () => {
    keepingFocus(showView);
    if (isFollowingLink) scrollTo(0, 0);
    isFollowingLink = false;
  };
  showView();
}

find("#theme", HTMLElement).onclick = switchTheme;
followTheme();
if (DATA.story) showStory(DATA.story);
else showReport();
