// The first view: the build's figures, its findings, and its timeline.

/** @returns {string[]} What the text report opens with, and what this page lacks. */
function alertsOf() {
  const { outcome, failures, compiles, links } = DATA.build;
  return [
    outcome && `${String(outcome).replace(/^./, (letter) => letter.toUpperCase())}. These figures are of the part that ran.`,
    failures && `${formatMany(failures, "unit")} did not succeed.`,
    !compiles && !links && "No compiler ran in this recording.",
    DATA.filter && `The findings and tables have only the names that match \`${DATA.filter}\`.`,
    DATA.only && `This page was made with one table alone: ${DATA.only}.`,
    DATA.isSaved && "This page was made from a saved report, so it has no timeline, flame graph or details of names.",
  ].flatMap((alert) => (alert ? [alert] : []));
}

/** @returns {HTMLElement} */
function makeBuildFigures() {
  const { build } = DATA;
  /** @type {[string, string][]} */
  const figures = [["Compiles", formatCount(build.compiles ?? 0)], ["Summed over units", formatTime(build.unit_ns)]];
  if (build.source !== "time-trace") {
    figures.unshift(["Wall time", formatTime(build.wall_ns)], ["CPU time", formatTime(build.cpu_ns)]);
    figures.splice(3, 0, ["Links", formatCount(build.links ?? 0)]);
  }
  if (build.cores > 1) figures.push([`Idle, of ${build.cores} cores`, formatShare(build.idle_core_ns, build.cores * build.wall_ns)]);
  const more = Object.entries(build.wall_ns_by_cores ?? {}).find(([cores]) => Number(cores) >= 4 * build.cores);
  if (more) figures.push([`Predicted on ${more[0]} cores`, formatTime(more[1])]);
  const split = make("div", "split");
  const legend = make("p", "legend");
  const parts = { frontend: build.frontend_ns, backend: build.backend_ns, link: build.link_ns, tool: 0 };
  parts.tool = build.unit_ns - parts.frontend - parts.backend - parts.link;
  for (const [kind, ns] of Object.entries(parts).filter(([, ns]) => ns > 0)) {
    split.appendChild(make("div", "")).style.cssText = `flex: ${ns / build.unit_ns}; background: var(--${kind})`;
    legend.append(makeKey(kind, `${KIND_NAMES[kind]} ${formatTime(ns)} (${formatShare(ns, build.unit_ns)} of all units)`));
  }
  return make("div", "", makeFigures("", figures), split, legend);
}

/** @returns {HTMLElement[]} */
function showOverview() {
  const rows = rowsOf("findings");
  const findings = makeSection("Findings", ...(rows.length ? rows.map((row) => makeFinding(row, true)) : [makeAbsence("findings")]));
  findings.append(...explainSets(findings));
  findings.id = "findings";
  const lines = DATA.warnings.filter((warning) => warning !== DATA.build.outcome).map((line) => make("li", "", ...withLinks(line)));
  const warnings = makeSection("Not seen", make("ul", "", ...lines));
  warnings.id = "warnings";
  return [makeBuildFigures(), ...(lines.length ? [warnings] : []), findings, ...(DATA.isSaved ? [] : [makeTimeline()])];
}
