// The outcome of `diff`, `trend`, `try` or `tune`.

/**
 * @typedef {{name: string, figures: string[], percent?: number, margin?: number, counts?: boolean}} StoryRow
 * @typedef {{type: string, ink: string, text: string, depth?: number, figure?: string, label?: string, place?: string,
 *   more?: string, headings?: string[], rows?: StoryRow[]}} Block
 * @typedef {{title: string, blocks: Block[]}} Story
 */

/** In percent of the chart, so that its text keeps its size at any width. */
const PLOT = { left: 12, right: 97, top: 5, bottom: 90, mostRules: 6 };

/**
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 * @param {...(Node | string)} children
 * @returns {SVGElement}
 */
function makeShape(tag, attributes, ...children) {
  const shape = /** @type {SVGElement} */ (document.createElementNS("http://www.w3.org/2000/svg", tag));
  for (const [name, value] of Object.entries(attributes)) shape.setAttribute(name, String(value));
  shape.append(...children);
  return shape;
}

/**
 * @param {StoryRow[]} rows
 * @returns {(HTMLElement | SVGElement)[]}
 */
function makeSeries(rows) {
  const points = rows.map(({ name, percent = 0, margin = 0, counts }) => ({ name, percent, margin, counts }));
  const lowest = Math.min(0, ...points.map((point) => point.percent - point.margin));
  const highest = Math.max(1, ...points.map((point) => point.percent + point.margin));
  const least = (highest - lowest) / PLOT.mostRules;
  const gap = [1, 2, 5, 10].map((step) => step * 10 ** Math.floor(Math.log10(least))).find((step) => step >= least) ?? least;
  const [first, last] = [Math.floor(lowest / gap), Math.ceil(highest / gap)];
  const x = (/** @type {number} */ index) => `${PLOT.left + ((PLOT.right - PLOT.left) * index) / (points.length - 1)}%`;
  const y = (/** @type {number} */ percent) => `${PLOT.bottom - ((PLOT.bottom - PLOT.top) * (percent / gap - first)) / (last - first)}%`;
  const chart = makeShape("svg", { class: "trend", role: "group", "aria-label": "Compile time in each report" });
  for (let rule = first; rule <= last; rule++) {
    const label = `${rule > 0 ? "+" : ""}${Number((rule * gap).toPrecision(6))}%`;
    chart.append(makeShape("line", { class: rule ? "rule" : "zero", x1: x(0), x2: x(points.length - 1), y1: y(rule * gap), y2: y(rule * gap) }),
      makeShape("text", { x: x(0), y: y(rule * gap), dx: -8, dy: 4, "text-anchor": "end" }, label));
  }
  points.slice(1).forEach(({ percent, margin }, before) => chart.append(
    makeShape("line", { class: "margin", x1: x(before + 1), x2: x(before + 1), y1: y(percent - margin), y2: y(percent + margin) }),
    makeShape("line", { class: "series", x1: x(before), x2: x(before + 1), y1: y(points[before].percent), y2: y(percent) })));
  points.slice(1).forEach(({ name, percent, counts }, before) => chart.append(
    makeShape("circle", { class: counts ? "" : "unchanged", cx: x(before + 1), cy: y(percent), r: 5 },
      makeShape("title", {}, `${name}: ${percent.toFixed(1)}% in all`))));
  return [chart, makeHint("A bar is the margin, and a filled point is a step that counts.")];
}

/**
 * @param {Block} block
 * @returns {(HTMLElement | SVGElement)[]}
 */
function makeStoryTable({ headings = [], rows = [] }) {
  const head = make("tr", "", ...headings.map((heading) => make("th", "", heading)));
  const body = rows.map((row) => make("tr", "", ...[...row.figures, row.name].map((cell) => make("td", "", cell))));
  return [...(rows[0]?.percent === undefined ? [] : makeSeries(rows)), make("table", "figures-first", head, ...body)];
}

/**
 * @param {Block} block
 * @returns {(HTMLElement | SVGElement)[]}
 */
function makeBlock(block) {
  if (block.type === "table") return makeStoryTable(block);
  if (block.type === "command") return [make("pre", "", block.text)];
  const text = withCode(block.place ? `${block.place}: ${block.text}` : block.text);
  if (block.type !== "card") return [make("p", `${block.type} ${block.ink}${block.depth ? " inner" : ""}`, ...text)];
  const share = make("div", "share", block.figure ?? "", make("small", "", block.label ?? ""));
  return [make("article", "card", share, make("div", "", make("p", "", ...text), make("p", "advice", ...withCode(block.more ?? ""))))];
}

/** @param {Story} story */
function showStory(story) {
  const sections = [make("section", "")];
  for (const block of story.blocks) {
    if (block.type === "title") sections.push(makeSection(block.text));
    else sections[sections.length - 1].append(...makeBlock(block));
  }
  document.title = `ccprof ${story.title}`;
  find("#project", HTMLElement).textContent = story.title;
  document.querySelectorAll("header nav, #search").forEach((control) => control.remove());
  find("#view", HTMLElement).replaceChildren(make("div", "story", ...sections));
}
