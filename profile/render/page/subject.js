// One name's own view: its figures, its findings, and all that `ccprof why` says of it.

/**
 * @param {string} key Of a table of the answer.
 * @param {Answer} answer
 * @returns {Row[]}
 */
function rowsIn(key, answer) {
  return /** @type {Row[] | undefined} */ (answer[key]) ?? [];
}

/**
 * A stack has a step to a line, and a chain has `>` between its files.
 * @param {string} key
 * @param {string} text
 * @returns {Node[]}
 */
function linkSteps(key, text) {
  const steps = text.split(key === "chains" ? " > " : "\n");
  return steps.map((step) => {
    const bare = step.replace(/, at .*/, "");
    const subject = names().resolve(bare.replace(/^.*:\d+, in /, ""), KIND_OF[key]) ?? names().resolve(bare, "file") ?? names().resolve(setOf(bare));
    const link = linkTo(subject, makeName(step));
    return steps.length > 1 ? make("span", "step", link) : link;
  });
}

/**
 * @param {Answer} answer
 * @param {string} key
 * @returns {HTMLElement[]}
 */
function makeRest(answer, key) {
  return answer.left_out[key] ? [make("p", "footer", ...withCode(`and ${formatCount(answer.left_out[key])} more, which \`ccprof why\` lists`))] : [];
}

/**
 * @param {Answer} answer
 * @param {[key: string, title: string, heading: string]} table
 * @returns {HTMLElement}
 */
function makeAnswerTable(answer, [key, title, heading]) {
  const rows = rowsIn(key, answer);
  const largest = Math.max(1, ...rows.map((row) => Number(row.total_ns)));
  const lines = rows.map((row) => make("tr", "", makeNameCell(linkSteps(key, row.name), Number(row.total_ns) / largest),
    make("td", "time", formatTime(Number(row.total_ns))), make("td", "count", row.count ? formatCount(Number(row.count)) : "–")));
  const headings = [make("th", "text", heading), make("th", "time", "time"), make("th", "count", "count")];
  return makeSection(title, makeTable(headings, lines), ...makeRest(answer, key));
}

/**
 * @param {Subject} subject
 * @param {Answer} answer
 * @returns {HTMLElement} Who includes the file, and what it includes. Each is a step either way.
 */
function makeIncludeGraph(subject, answer) {
  const side = (/** @type {string} */ key, /** @type {string} */ title) => {
    const nodes = rowsIn(key, answer).map((row) =>
      make("li", "", ...linkSteps(key, row.name), make("small", "", row.total_ns ? formatTime(Number(row.total_ns)) : "read before")));
    return make("div", key, make("h3", "", title), nodes.length ? make("ul", "", ...nodes) : makeHint("Nothing"), ...makeRest(answer, key));
  };
  const graph = make("div", "graph", side("includers", "Included by"), make("div", "centre", makeName(subject.shown)), side("headers", "Includes"));
  return makeSection("Its includes", graph, makeHint("Each has the time of the visits that it is the first to make."));
}

/**
 * @param {Subject} subject
 * @returns {HTMLElement[]}
 */
function makeRowFigures({ rows }) {
  return rows.map(([section, row]) => {
    const columns = section.columns.slice(1).filter(({ key }) => row[key] && !["file", "line", "reason"].includes(key));
    const figures = columns.map((column) => make("div", "", make("dt", "", column.heading), make("dd", "", formatCell(column, row))));
    const link = makeLink("tables", { section: section.key }, section.title);
    return make("dl", "figures small", make("div", "", make("dt", "", "in the table"), make("dd", "", link)), ...figures);
  });
}

/**
 * @param {Row} row
 * @param {Subject} subject
 * @returns {HTMLElement[]}
 */
function makeUnitParts(row, subject) {
  const command = DATA.commands.of[`${row.name}\n${row.output}`]?.map((word) => DATA.commands.words[word]).join(" ");
  const bar = processBars().find((process) => process.label === (row.title ?? row.name) && process.subject() === subject);
  const scopes = /** @type {{name: string, detail: string}[] | undefined} */ (row.open_scopes) ?? [];
  const frames = /** @type {{name: string}[] | undefined} */ (row.native_stack) ?? [];
  const open = [...scopes.map(({ name, detail }) => `in ${name} ${detail}`), ...frames.map(({ name }) => `at ${name}`).reverse()];
  const file = names().get("file", row.name, "");
  return [
    ...(row.reason ? [make("p", "", "Why it ran: ", ...withCode(row.reason), row.output_is_same ? ". It came out the same." : ".")] : []),
    ...(open.length ? [make("pre", "", open.join("\n"))] : []),
    command ? make("pre", "command", command) : makeHint("Its command is not in this page."),
    make("p", "facts", ...(bar ? [makeLink("timeline", { from: bar.start, span: bar.length }, "Open it on the timeline")] : []),
      ...(file ? [linkTo(file, make("span", "", "What an edit to it costs"))] : [])),
  ];
}

/**
 * @param {Record<string, string>} choices
 * @returns {HTMLElement[]}
 */
function showSubject(choices) {
  const subject = names().get(choices.kind, choices.name, choices.at ?? "");
  if (!subject) return [makeSection("Not in this page", make("p", "absence", "It has no ", make("code", "", choices.name ?? ""), "."))];
  const { answer, kind } = subject;
  const row = subject.rows[0]?.[1];
  const head = makeSection(subject.shown, make("p", "hint", `${kind}${subject.at ? `: ${subject.at}` : ""}`), ...makeRowFigures(subject));
  head.className = "subject";
  head.append(...(answer?.notes ?? []).map((note) => make("p", "", ...withCode(note))));
  const findings = rowsOf("findings").filter((finding) => subjectOfFinding(finding) === subject);
  const place = row ?? answer;
  if (place && !findings.some((finding) => placeOf(finding) === placeOf(place))) head.append(...makeSource(place));
  if (kind === "unit" && row) head.append(...makeUnitParts(row, subject));
  const set = answer ? undefined : names().get(kind, setOf(subject.name), "");
  if (set && set !== subject) head.append(make("p", "", "It is one of ", linkTo(set, make("code", "", set.name)), "."));
  if (!answer) {
    head.append(DATA.isSaved ? makeAbsence("details of names")
      : make("p", "absence", ...withCode("Its details were left out, to keep this page small. `ccprof why` with its name has them.")));
  }
  const parts = [head, ...(findings.length ? [makeSection("Findings", ...findings.map((finding) => makeFinding(finding, false)))] : [])];
  if (answer) {
    const hasGraph = kind === "file" && (answer.includers || answer.headers);
    const tables = DATA.whyTables.filter(([key]) => answer[key] && !(hasGraph && ["includers", "headers"].includes(key)) && !(kind === "unit" && key === "units"));
    parts.push(...(hasGraph ? [makeIncludeGraph(subject, answer)] : []), make("div", "columns", ...tables.map((table) => makeAnswerTable(answer, table))));
  }
  const view = make("div", "", ...parts);
  return [view, ...explainSets(view)];
}
