// A finding as a card, and the evidence of one that is about no single subject.

/** @type {Record<string, string>} What a finding's share is of, if not the time of all units. */
const BASES = { schedule: "wall time", stall: "wall time", tool: "all processes" };
/** @type {Record<string, string>} The section that has a finding's evidence, if it is not called as its kind is. */
const EVIDENCE = { schedule: "critical_path", stall: "critical_path", tool: "tools", profile: "phases", waiting: "phases", rebuild: "units" };
/** @type {Record<string, string>} The same for rules whose cost is spent outside the subject that they name, and so is not in its view. */
const SPREAD_EVIDENCE = { "forced-inlining": "inlined", "constexpr-function": "evaluated", "repeated-proof": "traits", "downstream-code": "rebuild" };

/**
 * @param {Row} finding
 * @returns {Subject | undefined} The one whose own view is the evidence.
 */
function subjectWithEvidence(finding) {
  return SPREAD_EVIDENCE[String(finding.rule)] ? undefined : NAMES.ofRows.get(finding);
}

/**
 * @param {Row} finding
 * @returns {string}
 */
function addressOfEvidence(finding) {
  const subject = subjectWithEvidence(finding);
  return subject ? addressOfSubject(subject) : addressOf("finding", { number: rowsOf("findings").indexOf(finding) + 1, name: finding.name });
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

/**
 * @param {Row} row
 * @returns {HTMLElement}
 */
function makeShareOfFinding(row) {
  const kind = String(row.kind);
  const [figure, base] = kind === "edit" ? [formatTime(timeOf(row)), "for each edit"]
    : row.of_ns && row.total_ns ? [formatShare(timeOf(row), Number(row.of_ns)), `of ${BASES[kind] ?? "all units"}`] : ["", kind];
  return make("div", "share", figure, make("small", "", base));
}

/**
 * @param {Row} row
 * @param {boolean} withEvidence Whether it links to that.
 * @returns {HTMLElement}
 */
function makeFinding(row, withEvidence) {
  const subject = NAMES.ofRows.get(row);
  const saving = row.saving_ns && !row.saving_is_guess ? `Saves about ${formatTime(Number(row.saving_ns))}` : "";
  const place = placeOf(row);
  const facts = [
    ...(place ? [make("span", "", linkTo(NAMES.get("file", String(row.file)), make("code", "place", place)), makeCopyButton(place, "the place"))] : []),
    ...(saving ? [make("b", "", saving)] : []),
    ...(withEvidence ? [Object.assign(makeLink(addressOfEvidence(row), "See the evidence"), { className: "evidence" })] : []),
  ];
  const advice = saving ? String(row.advice).replace(/ Estimated saving: [^`]*$/, "") : row.advice;
  return make("article", "card", makeShareOfFinding(row), make("div", "",
    make("p", "summary", ...withLinks(row.summary, subject)), make("p", "advice", ...withLinks(advice, subject)),
    ...makeSource(row.file, row.line, Number(row.line_ns ?? row.total_ns)), make("p", "facts", ...facts), ...makeRulePage(String(row.rule))));
}

/**
 * @param {Row} finding
 * @returns {Section | undefined} With only the rows that it names, if there are any such.
 */
function evidenceOf(finding) {
  const kind = String(finding.kind);
  const keys = [SPREAD_EVIDENCE[String(finding.rule)], finding.rule === "debug-info" && "rebuild", EVIDENCE[kind], kind, "units"];
  const section = keys.map((wanted) => DATA.sections.find(({ key, rows }) => key === wanted && rows.length)).find(Boolean);
  const wanted = new Set(Array.isArray(finding.headers) ? finding.headers : [finding.name]);
  const rows = section?.rows.filter((row) => wanted.has(row.name) || wanted.has(row.included_as)) ?? [];
  return section && rows.length && section.key !== "critical_path" ? { ...section, rows, leftOut: 0 } : section;
}

/**
 * @param {Record<string, string>} choices
 * @returns {HTMLElement[]}
 */
function showFinding(choices) {
  const finding = rowsOf("findings")[Number(choices.number) - 1];
  if (!finding || finding.name !== choices.name) return [makeMissing(choices.name)];
  const section = evidenceOf(finding);
  const isOverTime = !DATA.isSaved && (String(finding.kind) in BASES || DATA.timeline.tracks.some(({ findingKind }) => findingKind === finding.kind));
  return [
    Object.assign(makeSection(finding.name, makeFinding(finding, false)), { className: "subject" }),
    ...(isOverTime ? [makeTimeline()] : []),
    ...(section ? [makeSection(section.title, makeHint(section.legend), ...makeSectionTable(section))] : []),
  ];
}
