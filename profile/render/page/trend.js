// A trend's chart: the steps one after another, each with its limit, and each report against the first.

/**
 * @typedef {{limit: number, steps: {hasFailed: boolean, direct: number}[]}} Trend
 * @typedef {{name: string, percent: number, margin: number, counts: boolean, hasFailed: boolean, direct: number, step: string}} Point
 *   `percent` is that of all steps so far, and `direct` that of the report against the first.
 */

// In pixels, but for the last two.
const PLOT = { height: 260, top: 16, right: 20, letterWidth: 8, nameGap: 18, mostRules: 6, longestName: 18 };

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
 * @param {string[]} names
 * @returns {string[]} Without the folders and the endings that all share, and short enough for an axis.
 */
function distinctParts(names) {
  const lists = names.map((name) => name.split(/(\/|\.[a-z][\w-]*)/).filter(Boolean));
  const isShared = (/** @type {(list: string[]) => string} */ pick) => lists.every((list) => list.length > 1 && pick(list) === pick(lists[0]));
  while (isShared((list) => list[0])) lists.forEach((list) => list.shift());
  while (isShared((list) => list[list.length - 1])) lists.forEach((list) => list.pop());
  const half = PLOT.longestName / 2;
  return lists.map((list) => list.join("")).map((text) => (text.length > PLOT.longestName ? `${text.slice(0, half - 1)}…${text.slice(-half)}` : text));
}

/**
 * @param {number} lowest
 * @param {number} highest
 * @returns {number[]} Round values that take in both.
 */
function rulesBetween(lowest, highest) {
  const least = (highest - lowest) / PLOT.mostRules;
  const gap = [1, 2, 5, 10].map((step) => step * 10 ** Math.floor(Math.log10(least))).find((step) => step >= least) ?? least;
  const first = Math.floor(lowest / gap);
  return Array.from({ length: Math.ceil(highest / gap) - first + 1 }, (_, index) => Number(((first + index) * gap).toPrecision(6)));
}

/**
 * @param {Point} point
 * @param {number} x
 * @param {number} y
 * @returns {SVGElement}
 */
function makePoint({ name, step, counts, hasFailed }, x, y) {
  const title = makeShape("title", {}, `${name}${step && `: ${step}`}${hasFailed ? ", which fails the limit" : ""}`);
  const cross = hasFailed ? [makeShape("path", { d: `M${x - 4} ${y - 4}l8 8m0 -8l-8 8` })] : [];
  return makeShape("g", { class: `point ${hasFailed ? "failed" : counts ? "counts" : ""}` }, title, makeShape("circle", { cx: x, cy: y, r: hasFailed ? 9 : 4 }), ...cross);
}

/**
 * @param {Point[]} points
 * @param {number} limit
 * @param {number} width
 * @returns {SVGElement}
 */
function makePlot(points, limit, width) {
  // A step's limit is a share of the report before it.
  const limits = points.slice(0, -1).map(({ percent }) => percent + limit * (1 + percent / 100));
  const values = points.flatMap(({ percent, margin, direct }) => [percent - margin, percent + margin, direct]);
  const rules = rulesBetween(Math.min(...values), Math.max(1, ...limits, ...values));
  const labels = rules.map((rule) => `${rule > 0 ? "+" : ""}${rule}%`);
  const names = distinctParts(points.map(({ name }) => name));
  const widthOf = (/** @type {string[]} */ texts) => (Math.max(...texts.map(({ length }) => length)) + 1) * PLOT.letterWidth;
  const left = widthOf(labels) + 12;
  const gap = (width - left - PLOT.right) / (points.length - 0.5);
  const isUpright = widthOf(names) > gap - 8;
  const x = (/** @type {number} */ index) => left + gap * (index + 0.25);
  const y = (/** @type {number} */ percent) => PLOT.top + (PLOT.height * (rules[rules.length - 1] - percent)) / (rules[rules.length - 1] - rules[0]);
  const floor = PLOT.top + PLOT.height;
  const chart = makeShape("svg", { class: "trend", role: "img", "aria-label": "Compile time in each report", height: floor + 28 + (isUpright ? widthOf(names) : 0) });
  rules.forEach((rule, index) => chart.append(makeShape("line", { class: rule ? "rule" : "zero", x1: left, x2: width, y1: y(rule), y2: y(rule) }),
    makeShape("text", { class: "value", x: left - 8, y: y(rule) + 4, "text-anchor": "end" }, labels[index])));
  // Where there is no room for all names, the ends and the failed steps keep theirs.
  const named = /** @type {number[]} */ ([]);
  for (const index of [0, points.length - 1, ...points.flatMap(({ hasFailed }, at) => (hasFailed ? [at] : [])), ...points.keys()]) {
    if (named.some((other) => Math.abs(other - index) * gap < PLOT.nameGap)) continue;
    named.push(index);
    const transform = `translate(${x(index)} ${floor + 12}) ${isUpright ? "rotate(-90) translate(0 4)" : "translate(0 8)"}`;
    const half = widthOf([names[index]]) / 2;
    const anchor = isUpright || x(index) + half > width ? "end" : x(index) < half ? "start" : "middle";
    chart.append(makeShape("text", { class: "report", transform, "text-anchor": anchor }, names[index]));
  }
  points.slice(1).forEach(({ percent, margin, direct }, before) => chart.append(
    makeShape("line", { class: "margin", x1: x(before + 1), x2: x(before + 1), y1: y(percent - margin), y2: y(percent + margin) }),
    makeShape("line", { class: "limit", x1: x(before + 0.75), x2: x(before + 1.25), y1: y(limits[before]), y2: y(limits[before]) }),
    makeShape("line", { class: "direct", x1: x(before), x2: x(before + 1), y1: y(points[before].direct), y2: y(direct) }),
    makeShape("line", { class: "series", x1: x(before), x2: x(before + 1), y1: y(points[before].percent), y2: y(percent) })));
  chart.append(...points.map((point, index) => makePoint(point, x(index), y(point.percent))));
  return chart;
}

/**
 * @param {StoryRow[]} rows
 * @param {Trend} trend
 * @returns {HTMLElement[]}
 */
function makeSeries(rows, { limit, steps }) {
  const points = rows.map(({ name, figures: [step], percent = 0, margin = 0, counts = false }, index) =>
    ({ name, step, percent, margin, counts, ...(steps[index - 1] ?? { hasFailed: false, direct: 0 }) }));
  const holder = make("div", "");
  onresize = () => holder.replaceChildren(makePlot(points, limit, holder.clientWidth));
  const legend = make("p", "legend", makeKey("accent", "all steps so far"), makeKey("meter", "a step's margin"),
    makeKey("alarm", `the limit: ${limit}% over the report before`), makeKey("faint", "against the first report"));
  return [holder, legend, makeHint("A cross is a step that fails the limit, and a filled point one that counts as a change. " +
    "The two lines are measured apart, so they differ by noise, and by creep that is too small for any step to show.")];
}
