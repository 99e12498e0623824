// Fills the page from its data.

/**
 * @typedef {Record<"wall_ns" | "cpu_ns" | "processes" | "compiles" | "links" | "unit_ns" | "frontend_ns"
 *   | "backend_ns" | "link_ns" | "cores" | "idle_core_ns", number> & {folder: string, source: string, outcome?: string}} Build
 * @typedef {{build: Build, warnings: string[], sections: Section[], timeline: Bar[],
 *   flames: Record<string, Bar[]>}} PageData
 */

/** @type {Record<string, string>} */
const KIND_NAMES = {
  compile: "compile", link: "link", failed: "did not succeed", tool: "other", frontend: "front end",
  template: "instantiation", backend: "back end", analysis: "analysis", own: "yours", library: "library",
  native: "sampled function", critical: "critical path",
};

/**
 * @param {string} kind
 * @param {string} label
 * @returns {HTMLElement}
 */
function makeKey(kind, label) {
  const swatch = make("span", "swatch");
  swatch.style.background = `var(--${kind})`;
  return make("span", "", swatch, label);
}

/** @param {Build} build */
function showOverview(build) {
  const project = String(build.folder ?? "").split("/").pop() || "build";
  find("#project", HTMLElement).textContent = project;
  document.title = `${project} · ccprof`;
  if (build.outcome) {
    const outcome = find("#outcome", HTMLElement);
    const sentence = String(build.outcome).replace(/^./, (letter) => letter.toUpperCase());
    outcome.append(...withCode(`${sentence}. These figures are of the part that ran.`));
    outcome.hidden = false;
  }

  const figures = [["Compiles", formatCount(build.compiles ?? 0)], ["Summed over units", formatTime(build.unit_ns)]];
  if (build.source !== "time-trace") {
    figures.unshift(["Wall time", formatTime(build.wall_ns)], ["CPU time", formatTime(build.cpu_ns)]);
    figures.splice(3, 0, ["Links", formatCount(build.links ?? 0)], ["Processes", formatCount(build.processes ?? 0)]);
  }
  if (build.cores > 1) {
    figures.push([`Idle, of ${build.cores} cores`, formatShare(build.idle_core_ns, build.cores * build.wall_ns)]);
  }
  for (const [name, value] of figures) {
    find("#figures", HTMLElement).append(make("div", "", make("dt", "", name), make("dd", "", value)));
  }

  const parts = { frontend: build.frontend_ns, backend: build.backend_ns, link: build.link_ns, tool: 0 };
  parts.tool = build.unit_ns - parts.frontend - parts.backend - parts.link;
  for (const [kind, ns] of Object.entries(parts).filter(([, ns]) => ns > 0)) {
    const piece = make("div", "");
    piece.style.cssText = `flex: ${ns / build.unit_ns}; background: var(--${kind})`;
    find("#split", HTMLElement).append(piece);
    const label = `${KIND_NAMES[kind]} ${formatTime(ns)} (${formatShare(ns, build.unit_ns)})`;
    find("#split-legend", HTMLElement).append(makeKey(kind, label));
  }
}

/**
 * @param {unknown} sentence Its names stand between backquotes.
 * @returns {(Node | string)[]}
 */
function withCode(sentence) {
  return String(sentence).split("`").map((part, index) => (index % 2 ? make("code", "", part) : part));
}

/**
 * @param {string} id
 * @param {HTMLElement[]} items
 */
function showList(id, items) {
  find(`#${id}`, HTMLElement).hidden = items.length === 0;
  find(`#${id} :is(ol, ul)`, HTMLElement).append(...items);
}

/**
 * @param {Row} row
 * @returns {HTMLElement}
 */
function makeFinding(row) {
  const share = formatShare(Number(row.total_ns), Number(row.of_ns));
  return make(
    "li", "",
    make("div", "share", share, make("small", "", String(row.kind))),
    make("div", "", ...(row.line ? [make("code", "", `${row.file}:${row.line}`), ": "] : []), ...withCode(row.summary)),
    make("div", "advice", ...withCode(row.advice)),
  );
}

/**
 * @param {string} id
 * @param {boolean} isTimeline
 * @returns {{chart: Chart, show: (bars: Bar[]) => void}}
 */
function openChart(id, isTimeline) {
  find(`#${id}`, HTMLElement).hidden = false;
  const chart = new Chart(find(`#${id} canvas`, HTMLCanvasElement), isTimeline);
  find(`#${id} .reset`, HTMLElement).onclick = () => chart.reset();
  const show = (/** @type {Bar[]} */ bars) => {
    const kinds = new Set(bars.flatMap((bar) => bar[3].split(" ")));
    const keys = Object.entries(KIND_NAMES).filter(([kind]) => kinds.has(kind));
    find(`#${id} .legend`, HTMLElement).replaceChildren(...keys.map(([kind, name]) => makeKey(kind, name)));
    chart.show(bars);
  };
  return { chart, show };
}

/**
 * @param {PageData} data
 * @returns {Chart[]}
 */
function showCharts(data) {
  const charts = [];
  if (data.timeline.length) {
    const { chart, show } = openChart("timeline", true);
    show(data.timeline);
    charts.push(chart);
  }
  const flames = Object.entries(data.flames).filter(([, bars]) => bars.length);
  if (flames.length) {
    const { chart, show } = openChart("flame", false);
    const titles = flames.map(([title]) => title);
    makeTabs(find("#flame .tabs", HTMLElement), titles, (index) => show(flames[index][1]));
    charts.push(chart);
  }
  return charts;
}

function main() {
  /** @type {PageData} */
  const data = JSON.parse(find("#data", HTMLElement).textContent ?? "");
  const classes = document.documentElement.classList;
  const prefersDark = matchMedia("(prefers-color-scheme: dark)");
  classes.toggle("dark", prefersDark.matches);

  showOverview(data.build);
  const warnings = data.warnings.filter((warning) => warning !== data.build.outcome);
  showList("warnings", warnings.map((warning) => make("li", "", ...withCode(warning))));
  showList("findings", data.sections.find(({ key }) => key === "findings")?.rows.map(makeFinding) ?? []);
  const tables = data.sections.filter(({ key, rows }) => key !== "findings" && rows.length);
  find("#tables", HTMLElement).hidden = tables.length === 0;
  if (tables.length) new Tables(tables);

  const charts = showCharts(data);
  const setTheme = (/** @type {boolean} */ dark) => {
    classes.toggle("dark", dark);
    charts.forEach((chart) => chart.draw());
  };
  prefersDark.onchange = () => setTheme(prefersDark.matches);
  find("#theme", HTMLElement).onclick = () => setTheme(!classes.contains("dark"));
}

main();
