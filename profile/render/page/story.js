// The outcome of `diff`, `trend`, `try` or `tune`.

/**
 * @typedef {{name: string, figures: string[], percent?: number, margin?: number, counts?: boolean}} StoryRow
 * @typedef {{type: string, ink: string, text: string, depth?: number, figure?: string, label?: string, place?: string,
 *   link?: string, more?: string, headings?: string[], rows?: StoryRow[]}} Block
 * @typedef {{title: string, folder: string, sides: [string, string], blocks: Block[], trend?: Trend, patches: Patch[],
 *   cpu_ns: number}} Story
 */

/**
 * @param {Block} block
 * @param {Story} story
 * @returns {HTMLElement[]}
 */
function makeStoryTable({ headings = [], rows = [] }, { trend }) {
  const head = make("tr", "", ...headings.map((heading) => make("th", "", heading)));
  const body = rows.map((row) => make("tr", "", ...[...row.figures, row.name].map((cell) => make("td", "", cell))));
  const chart = trend && rows[0]?.percent !== undefined ? makeSeries(rows, trend) : [];
  return [...chart, make("div", "scroller", make("table", "figures-first", head, ...body))];
}

/**
 * @param {Block} block
 * @returns {(Node | string)[]} In a job of GitHub's or GitLab's, it links to its line.
 */
function makeStoryPlace({ place, link }) {
  if (!place) return [];
  return link && /^https?:/.test(link) ? [Object.assign(make("a", "", ...withCode(place)), { href: link }), ": "] : [...withCode(place), ": "];
}

/**
 * @param {Block} block
 * @param {Story} story
 * @returns {HTMLElement[]}
 */
function makeBlock(block, story) {
  if (block.type === "table") return makeStoryTable(block, story);
  if (block.type === "command") return [makeCommand(block.text)];
  const text = [...makeStoryPlace(block), ...withCode(block.text)];
  if (block.type !== "card") return [make("p", `${block.type} ${block.ink}${block.depth ? " inner" : ""}`, ...text)];
  const share = make("div", "share", block.figure ?? "", make("small", "", block.label ?? ""));
  return [make("article", "card", share, make("div", "", make("p", "", ...text), make("p", "advice", ...withCode(block.more ?? ""))))];
}

/** @param {Story} story */
function showStory(story) {
  const { title, sides } = story;
  const project = projectOf(story.folder);
  const sections = [make("section", "")];
  for (const block of story.blocks) {
    if (block.type === "title") sections.push(makeSection(block.text));
    else sections[sections.length - 1].append(...makeBlock(block, story));
  }
  document.title = `${project}: ${sides.join(" → ")} · ccprof ${title}`;
  find("#project", HTMLElement).textContent = `${title} ${project}`;
  document.querySelectorAll("header nav, #search").forEach((control) => control.remove());
  const view = find("#view", HTMLElement);
  view.replaceChildren(make("p", "sides", make("code", "", sides[0]), " → ", make("code", "", sides[1])),
    make("div", "story", ...sections, ...story.patches.map((patch) => makePatch(patch, story.cpu_ns))));
  view.removeAttribute("aria-busy");
  dispatchEvent(new Event("resize"));
}

showStory(JSON.parse(find("#data", HTMLElement).textContent ?? ""));
