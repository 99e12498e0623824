// The search through all names, places and findings, as reports and compilers spell them.

/**
 * @typedef {{text: string, kind: string, where: string, ns: number, address: () => string, closeness: number}} Match
 * @typedef {{text: string, file: string, line: number}} Query With no line, `file` is empty.
 */

// How well a match fits. The closest come first.
const CLOSENESS = { findingThere: 4, whole: 3, file: 2, part: 1, mention: 0 };

/**
 * @param {string} typed
 * @returns {Query}
 */
function readQuery(typed) {
  const text = typed.trim().replace(/^`|`$/g, "").toLowerCase();
  // A compiler's message has a column and a colon after the line.
  const [, file = "", line = 0] = text.match(/^(.*?[^:]):(\d+)(:\d+)?:?$/) ?? [];
  return { text, file, line: Number(line) };
}

/**
 * @param {Query} query
 * @param {unknown} file
 * @param {unknown} [line]
 * @returns {boolean}
 */
function isThere(query, file, line = query.line) {
  return query.line > 0 && line === query.line && `/${file}`.toLowerCase().endsWith(`/${query.file.replace(/^\.?\//, "")}`);
}

/**
 * @param {Subject} subject
 * @param {number} closeness
 * @returns {Match}
 */
function matchOf(subject, closeness) {
  const { shown, kind, at, ns } = subject;
  return { text: shown, kind, where: at || placeOf(subject), ns, address: () => addressOfSubject(subject), closeness };
}

/**
 * @param {Query} query
 * @returns {Match[]}
 */
function matchingSubjects(query) {
  /** @type {Map<Subject, number>} */
  const found = new Map();
  const offer = (/** @type {Subject} */ subject, /** @type {number} */ closeness) => found.set(subject, Math.max(closeness, found.get(subject) ?? 0));
  for (const [spelling, subjects] of NAMES.spellings) {
    const text = spelling.toLowerCase();
    if (!text.includes(query.text)) continue;
    const isWhole = text === query.text || text.endsWith(`/${query.text}`);
    subjects.forEach((subject) => offer(subject, isWhole ? CLOSENESS.whole : CLOSENESS.part));
  }
  for (const subject of query.line ? NAMES.subjects.values() : []) {
    if (isThere(query, subject.file, subject.line ?? 0)) offer(subject, CLOSENESS.whole);
    else if (subject.kind === "file" && isThere(query, subject.name)) offer(subject, CLOSENESS.file);
  }
  return [...found].map(([subject, closeness]) => matchOf(subject, closeness));
}

/**
 * @param {Query} query
 * @returns {Match[]} The headers that the line includes.
 */
function matchingIncludes(query) {
  return DATA.includes.edges.flatMap(([includer, line, number, , microseconds]) => {
    const [file, header] = [NAMES.numbered[includer]?.name, NAMES.numbered[number]];
    if (!header || !isThere(query, file, line)) return [];
    return [{ ...matchOf(header, CLOSENESS.whole), kind: "include", where: `${file}:${line}`, ns: microseconds * 1000 }];
  });
}

/**
 * @param {Query} query
 * @returns {Match[]}
 */
function matchingFindings(query) {
  return rowsOf("findings").flatMap((row) => {
    const isAtPlace = isThere(query, row.file, row.line ?? 0);
    if (!isAtPlace && !`${row.summary} ${row.advice} ${row.file ?? ""} ${row.rule ?? ""}`.toLowerCase().includes(query.text)) return [];
    const closeness = isAtPlace ? CLOSENESS.findingThere : CLOSENESS.mention;
    return [{ text: row.name, kind: "finding", where: placeOf(row), ns: timeOf(row), address: () => addressOfEvidence(row), closeness }];
  });
}

/**
 * @param {Query} query
 * @returns {Match[]} Rows that have no subject, such as tools. Each leads to its table.
 */
function matchingRows(query) {
  return DATA.sections.filter(({ key }) => key !== "findings" && key !== "critical_path").flatMap(({ key, title, rows }) => rows
    .filter((row) => !NAMES.ofRows.get(row) && row.name.toLowerCase().includes(query.text))
    .map((row) => ({
      text: row.name, kind: title.toLowerCase(), where: placeOf(row), ns: timeOf(row), address: () => addressOf("tables", { section: key, filter: row.name }),
      closeness: row.name.toLowerCase() === query.text ? CLOSENESS.file : CLOSENESS.mention,
    })));
}

/**
 * @param {Record<string, string>} choices
 * @returns {HTMLElement[]}
 */
function showSearch(choices) {
  const query = readQuery(choices.for ?? "");
  const matches = [matchingSubjects, matchingIncludes, matchingFindings, matchingRows].flatMap((search) => search(query));
  const [shown, footer] = firstOf(matches.sort((a, b) => b.closeness - a.closeness || b.ns - a.ns), "rows", PAGE_ROWS, "result");
  const name = nameMaker(shown.map(({ text }) => text));
  const place = nameMaker(shown.map(({ where }) => where), LONGEST_CELL);
  const lines = shown.map(({ text, kind, where, ns, address }) =>
    ({ name: [makeLink(address(), name(text))], text, size: ns, cells: [kind, place(where), ns ? formatTime(ns) : "–"] }));
  const headings = [...["name", "kind", "where"].map((heading) => ({ heading, type: "text" })), { heading: "time", type: "time" }];
  if (!lines.length) footer.append("Nothing in this page has that text. ");
  if (DATA.sections.some(({ leftOut }) => leftOut)) footer.append(...withCode("The cheapest names are not in this page, and `ccprof why` finds them."));
  const section = makeSection("Search", ...(lines.length ? [makeTable(headings, lines)] : []), footer);
  return [section, ...explainSets(section)];
}
