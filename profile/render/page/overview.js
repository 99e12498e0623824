// The first view: the build's figures, its findings, and its timeline.

/** @type {Record<string, string>} What a finding's share is of, if not the time of all units. */
const BASES = { schedule: "wall time", tool: "all processes" };
/** @type {Record<string, string>} The kind of view that a finding is about, if not its own. */
const FINDING_VIEWS = { header: "file", rebuild: "file", edit: "file", link: "unit", unfinished: "unit", dependency: "crate" };
/** @type {Record<string, string>} The table that has a finding's evidence, if it is about no one name. */
const EVIDENCE = { headers: "headers", schedule: "critical_path", tool: "tools", profile: "phases", rebuild: "units", waiting: "phases" };

/**
 * @param {string} what
 * @returns {HTMLElement} Why a view is empty.
 */
function makeAbsence(what) {
  const reason = DATA.isSaved
    ? `A saved report has no ${what}: make the page from the recording to see them.`
    : `This recording has no ${what}${DATA.filter ? ` that match \`${DATA.filter}\`` : ""}.`;
  return make("p", "absence", ...withCode(reason));
}

/** @returns {string[]} What the text report opens with, and what this page lacks. */
function alertsOf() {
  const { outcome, failures, compiles, links } = DATA.build;
  return [
    outcome && `${String(outcome).replace(/^./, (letter) => letter.toUpperCase())}. These figures are of the part that ran.`,
    failures && `${formatCount(failures)} unit${failures === 1 ? "" : "s"} did not succeed.`,
    !compiles && !links && "No compiler ran in this recording.",
    DATA.filter && `The findings and tables have only the names that match \`${DATA.filter}\`.`,
    DATA.only && `This page was made with one table alone: ${DATA.only}.`,
    DATA.isSaved && "This page was made from a saved report, so it has no timeline, flame graph or details of names.",
  ].flatMap((alert) => (alert ? [alert] : []));
}

/** @returns {HTMLElement} */
function makeFigures() {
  const { build } = DATA;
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
  const list = figures.map(([name, value]) => make("div", "", make("dt", "", name), make("dd", "", value)));
  return make("div", "", make("dl", "figures", ...list), split, legend);
}

/**
 * @param {Row} row
 * @returns {Subject | undefined}
 */
function subjectOfFinding(row) {
  const kind = String(row.kind);
  const wanted = FINDING_VIEWS[kind] ?? kind;
  return names().get(wanted, row.name, placeOf(row)) ?? (kind === "schedule" ? undefined : names().resolve(row.name, wanted));
}

/**
 * @param {Row} row
 * @param {boolean} withEvidence
 * @returns {HTMLElement}
 */
function makeFinding(row, withEvidence) {
  const kind = String(row.kind);
  const subject = subjectOfFinding(row);
  const saving = row.saving_ns && !row.saving_is_guess ? `Saves about ${formatTime(Number(row.saving_ns))}` : "";
  const facts = [
    ...(row.line ? [linkTo(names().resolve(String(row.file), "file"), make("code", "", placeOf(row)))] : []),
    ...(saving ? [make("b", "", saving)] : []),
    ...(!withEvidence ? []
      : subject ? [linkTo(subject, make("span", "", "See the evidence"))]
      : [makeLink("tables", { section: EVIDENCE[kind] ?? "units" }, "See the evidence")]),
  ];
  const share = kind === "edit"
    ? make("div", "share", formatTime(Number(row.total_ns)), make("small", "", "for each edit"))
    : make("div", "share", formatShare(Number(row.total_ns), Number(row.of_ns)), make("small", "", `of ${BASES[kind] ?? "all units"}`));
  const advice = saving ? String(row.advice).replace(/ Estimated saving: [^`]*$/, "") : row.advice;
  const words = [make("p", "", ...withCode(row.summary)), make("p", "advice", ...withCode(advice))];
  return make("article", "card", share, make("div", "", ...words, ...makeSource(row), make("p", "facts", ...facts), ...makeRulePage(String(row.rule))));
}

/**
 * The manual's text has only paragraphs and fenced code.
 * @param {string} rule
 * @returns {HTMLElement[]}
 */
function makeRulePage(rule) {
  if (!Object.keys(DATA.manual).includes(rule)) return [];
  const parts = String(DATA.manual[rule]).split(/^```.*\n/m).flatMap(/** @returns {HTMLElement[]} */ (part, index) =>
    index % 2 ? [make("pre", "", part)] : part.split("\n\n").filter((text) => text.trim()).map((text) => make("p", "", ...withCode(text))));
  return [make("details", "rule", make("summary", "", `About ${rule}`), ...parts)];
}

/** @returns {HTMLElement[]} */
function showOverview() {
  const rows = rowsOf("findings");
  const findings = makeSection("Findings", ...(rows.length ? rows.map((row) => makeFinding(row, true)) : [makeAbsence("findings")]));
  findings.append(...explainSets(findings));
  findings.id = "findings";
  const lines = DATA.warnings.filter((warning) => warning !== DATA.build.outcome).map((line) => make("li", "", ...withCode(line)));
  const warnings = makeSection("Not seen", make("ul", "", ...lines));
  warnings.id = "warnings";
  return [makeFigures(), ...(lines.length ? [warnings] : []), findings, ...(DATA.isSaved ? [] : [makeTimeline()])];
}
