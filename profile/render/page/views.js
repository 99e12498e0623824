// Shows the view that the address names, at the place where the user left it or can go on from it.

/** @type {Record<string, (choices: Record<string, string>) => HTMLElement[]>} */
const VIEWS = {
  overview: showOverview, timeline: () => [makeTimeline()], flame: showFlame, map: showMap, tables: showTables,
  search: showSearch, name: showSubject, finding: showFinding,
};
const LONGEST_TITLE = 60;

/** @type {(() => void)[]} */
const waitingToBeShown = [];

/** @param {() => void} act For once the view is in the document, and has its width. */
function onShown(act) {
  waitingToBeShown.push(act);
}

/** @param {Place} [place] */
function showView(place) {
  const { view, choices } = readAddress();
  const name = Object.keys(VIEWS).includes(view) ? view : "overview";
  onresize = null;
  find("#tooltip", HTMLElement).hidden = true;
  find("#view", HTMLElement).replaceChildren(...VIEWS[name](choices));
  for (const link of document.querySelectorAll("header nav a")) link.setAttribute("aria-current", String(link.getAttribute("href") === `#${name}`));
  const search = find("#search", HTMLInputElement);
  if (search.value !== (choices.for ?? "")) search.value = choices.for ?? "";
  // The history lists each step by this.
  const heading = name === "overview" ? "" : document.querySelector("#view h2")?.textContent?.slice(0, LONGEST_TITLE);
  document.title = [heading, projectOf(String(DATA.build.folder ?? "")), "ccprof"].filter(Boolean).join(" · ");
  scrollTo(0, 0);
  waitingToBeShown.splice(0).forEach((act) => act());
  if (place) restorePlace(place);
}

/**
 * Shows the same view with other choices. The focus stays, and after "Show more" is on the first new row.
 * @param {Choices} changes
 */
function reshow(changes) {
  const place = readPlace();
  amendAddress(changes);
  showView(place);
}

function focusView() {
  const next = document.querySelector(readAddress().choices.bar ? "#view canvas" : "#view h2");
  if (next instanceof HTMLElement) next.focus({ preventScroll: true });
}

/** @param {MouseEvent} event */
function followLink(event) {
  const link = event.target instanceof Element ? event.target.closest("a") : null;
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
  event.preventDefault();
  // Safari gives no focus to a link that is clicked. Enter in the search is to come back there.
  if (event.isTrusted) link.focus({ preventScroll: true });
  const place = link.closest(".tabs") ? readPlace() : undefined;
  if (link.hash !== present.address) pushAddress(link.hash);
  showView(place);
  if (!place) focusView();
}

function listenToSearch() {
  const search = find("#search", HTMLInputElement);
  /** @type {Place | undefined} */
  let placeBeforeSearch;
  search.onblur = () => (placeBeforeSearch = undefined);
  search.oninput = () => {
    if (readAddress().view === "search") amendAddress({ for: search.value, rows: "" });
    else pushAddress(addressOf("search", { for: search.value }), placeBeforeSearch);
    showView();
  };
  search.onkeydown = (event) => {
    const first = readAddress().view === "search" ? document.querySelector("#view td a") : null;
    if (!(first instanceof HTMLElement) || !["Enter", "ArrowDown"].includes(event.key)) return;
    event.preventDefault();
    if (event.key === "Enter") first.click();
    else first.focus();
  };
  document.onkeydown = (event) => {
    if (event.key !== "/" || event.target instanceof HTMLInputElement) return;
    event.preventDefault();
    // Back is to find the page as it was before the search scrolled it.
    placeBeforeSearch = readPlace();
    search.focus();
    search.select();
  };
}

/** @param {PageData} data */
function showReport(data) {
  DATA = data;
  NAMES = new Names();
  find("#project", HTMLElement).textContent = projectOf(String(DATA.build.folder ?? ""));
  find("#alerts", HTMLElement).append(...alertsOf().map((alert) => make("p", "alert", ...withCode(alert))));
  listenToSearch();
  history.scrollRestoration = "manual";
  document.onclick = followLink;
  onpagehide = () => savePlace();
  onpopstate = () => {
    savePlace();
    showView(adoptAddress());
    if (document.activeElement === document.body) focusView();
  };
  showView(adoptAddress());
}

unpackData().then(showReport).catch((error) => {
  const cause = "DecompressionStream" in window ? String(error) : "it needs Chrome 80, Firefox 113, Safari 16.4 or a later one";
  find("#view", HTMLElement).replaceChildren(make("p", "alert", `This page could not be shown: ${cause}.`));
}).finally(() => find("#view", HTMLElement).removeAttribute("aria-busy"));
