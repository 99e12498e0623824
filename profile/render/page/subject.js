// One subject's own view: its figures, its findings, and all that `ccprof why` says of it.

const FIRST_ANSWER_ROWS = 12;
const LONGEST_HEADING = 400;
const MOST_NAMESAKES = 8;
const SHOWN_IN_HEAD = ["file", "line", "defined_at", "reason"];
/** @type {Record<string, string>} What a subject's place is, where it has many. */
const ONE_OF_MANY_PLACES = { macro: "called at", "function set": "one is at" };

/**
 * @param {string | undefined} name
 * @returns {HTMLElement}
 */
function makeMissing(name) {
  return makeSection("Not in this page", make("p", "absence", "It has no ", make("code", "", name ?? ""), ". ", makeLink(addressOf("search", { for: name }), "Search for it")));
}

/**
 * @param {Subject} subject
 * @returns {HTMLElement[]} How to get what the page lacks of it. `why` takes no codegen unit, and no unit but a crate's.
 */
function makeWayToMore(subject) {
  if (subject.kind === "codegen unit" || (subject.kind === "unit" && !subject.set)) return [];
  const name = subject.kind === "place" && !subject.name.includes("::") ? placeOf(subject) || subject.name : subject.name;
  return [makeCommand(commandOf("why", "--top", "0", ...(name.startsWith("-") ? ["--"] : []), name))];
}

/**
 * @param {Answer} answer
 * @param {[key: string, title: string, heading: string]} table
 * @returns {HTMLElement}
 */
function makeAnswerTable(answer, [key, title, heading]) {
  const [shown, footer] = firstOf(answer[key] ?? [], key, FIRST_ANSWER_ROWS, "row");
  const ways = shown.map(([, , ...steps]) => steps.map(readStep));
  const texts = ways.map((way) => way.map(([, text]) => text).join("\n"));
  const name = nameMaker(ways.flat().map(([, text]) => text));
  const isRepeated = repeatedIn(texts);
  const lines = shown.map(([microseconds, count], index) => {
    const way = ways[index];
    const links = way.map(([subject, text]) => (way.length > 1 ? make("span", "step", linkTo(subject, name(text))) : linkTo(subject, name(text))));
    return {
      name: [...links, ...makeTag(way[0][0], isRepeated(texts[index]))], text: texts[index], size: microseconds,
      cells: [formatTime(microseconds * 1000), count ? formatCount(count) : "–"],
    };
  });
  if (answer.left_out[key]) footer.append(`${formatMany(answer.left_out[key], "cheaper row")} did not fit in this page.`);
  const headings = [{ heading, type: "text" }, { heading: "time", type: "time" }, { heading: "count", type: "count" }];
  return Object.assign(makeSection(title, makeTable(headings, lines), footer), { id: `answer-${key}` });
}

/**
 * @param {Answer} answer
 * @returns {HTMLElement[]}
 */
function makeSizeTable({ ir_sizes }) {
  if (!ir_sizes) return [];
  const lines = ir_sizes.map(({ name, before, after }) =>
    ({ name: [linkTo(NAMES.get("pass", name), makeName(name))], text: name, size: after, cells: [formatCount(before), formatCount(after)] }));
  const headings = [{ heading: "pass", type: "text" }, { heading: "before", type: "count" }, { heading: "after", type: "count" }];
  return [makeSection("Which passes change its IR size most, in their order", makeTable(headings, lines))];
}

/**
 * @param {Subject} subject
 * @returns {HTMLElement[]}
 */
function makeRowFigures({ rows, ns }) {
  return rows.map(([section, row]) => {
    const columns = section.columns.slice(1).filter(({ key }) => row[key] && !SHOWN_IN_HEAD.includes(key) && !(key === "total_ns" && row[key] === ns));
    const link = makeLink(addressOf("tables", { section: section.key }), section.title);
    return makeFigures("small", [["in the table", link], ...columns.map(/** @returns {[string, string]} */ (column) => [column.heading, formatCell(column, row)])]);
  });
}

/**
 * @param {Subject} unit
 * @returns {HTMLElement[]}
 */
function makeUnitParts(unit) {
  const parts = unit.rows.filter(([{ key }]) => key === "units").flatMap(([, row]) => {
    const command = DATA.commands.of[`${row.name}\n${row.output}`]?.map((word) => DATA.commands.words[word]).join(" ");
    const scopes = /** @type {{name: string, detail: string}[] | undefined} */ (row.open_scopes) ?? [];
    const frames = /** @type {{name: string}[] | undefined} */ (row.native_stack) ?? [];
    const open = [...scopes.map(({ name, detail }) => `in ${name} ${detail}`), ...frames.map(({ name }) => `at ${name}`).reverse()];
    return [
      ...(row.reason ? [make("p", "", "Why it ran: ", ...withLinks(row.reason), row.output_is_same ? ". It came out the same." : ".")] : []),
      ...(open.length ? [make("pre", "", open.join("\n"))] : []),
      command ? makeCommand(command) : make("p", "absence", "Its command is not in this page."),
    ];
  });
  const onTimeline = addressOnTimeline(unit);
  return [...parts, ...(onTimeline ? [make("p", "facts", makeLink(onTimeline, "Open it on the timeline"))] : [])];
}

/**
 * @param {Subject} subject
 * @returns {HTMLElement[]} Its set, and the other subjects that are called as it is, each with its own figure.
 */
function makeRelatives(subject) {
  const describe = (/** @type {Subject} */ other, /** @type {string} */ text) =>
    make("span", "", linkTo(other, makeName(text)), other.ns ? ` (${formatTime(other.ns)})` : "");
  const others = (NAMES.spellings.get(subject.name) ?? []).filter((other) => other !== subject && other !== subject.set);
  const namesakes = others.slice(0, MOST_NAMESAKES).map((other) => describe(other, `${other.kind} ${other.at}`.trim()));
  const rest = others.length > MOST_NAMESAKES ? [makeLink(addressOf("search", { for: subject.name }), `all ${formatCount(others.length)}`)] : [];
  const hasSiblings = subject.set && (subject.set.ns !== subject.ns || !subject.answer);
  return [
    ...(subject.set && hasSiblings ? [make("p", "facts", "It is part of", describe(subject.set, subject.set.name))] : []),
    ...(others.length ? [make("p", "facts namesakes", "Others of this name:", ...namesakes, ...rest)] : []),
  ];
}

/**
 * @param {Subject} subject
 * @param {Row[]} findings
 * @returns {HTMLElement}
 */
function makeSubjectHead(subject, findings) {
  const { answer, kind, ns } = subject;
  const place = placeOf(subject);
  const where = place ? [kind in ONE_OF_MANY_PLACES ? `, ${ONE_OF_MANY_PLACES[kind]} ` : ": ", linkTo(NAMES.get("file", subject.file ?? ""), make("span", "", place))] : subject.at ? [`: ${subject.at}`] : [];
  const head = makeSection(nameMaker([], LONGEST_HEADING)(subject.shown), makeCopyButton(subject.name, "its name"), make("p", "hint", kind, ...where));
  head.className = "subject";
  if (ns) head.append(makeFigures("total", [["In the whole build", formatTime(ns)], ["Of all units", formatShare(ns, DATA.build.unit_ns)]]));
  head.append(...makeRowFigures(subject), ...(answer?.notes ?? []).map((note) => make("p", "note", ...withLinks(note, subject))), ...makeRelatives(subject));
  const isNear = (/** @type {Row} */ { file, line }) => file === subject.file && Math.abs(Number(line) - Number(subject.line)) <= CONTEXT_LINES;
  if (!findings.some(isNear)) head.append(...makeSource(subject.file, subject.line, ns));
  if (kind === "unit") head.append(...makeUnitParts(subject));
  return head;
}

/**
 * @param {Subject} subject
 * @param {boolean} hasGraph
 * @returns {HTMLElement[]}
 */
function makeAnswer(subject, hasGraph) {
  const { answer, kind } = subject;
  if (DATA.isSaved) return [makeAbsence("details of names")];
  if (!answer) return subject.ns ? [make("p", "absence", "Only the costliest of its kind have their details in this page."), ...makeWayToMore(subject)] : [];
  const tables = DATA.whyTables.filter(([key]) => answer[key] && !(hasGraph && key === "headers") && !(kind === "unit" && key === "units"));
  const more = tables.some(([key]) => answer.left_out[key]) ? makeWayToMore(subject) : [];
  return [
    make("div", "columns", ...tables.map((table) => makeAnswerTable(answer, table)), ...makeSizeTable(answer)),
    ...(more.length ? [makeHint("This lists every row:"), ...more] : []),
  ];
}

/**
 * @param {Record<string, string>} choices
 * @returns {HTMLElement[]}
 */
function showSubject(choices) {
  const subject = NAMES.get(choices.kind, choices.name, choices.at);
  if (!subject) return [makeMissing(choices.name)];
  const isAbout = (/** @type {Row} */ finding) => NAMES.ofRows.get(finding) === subject;
  const findings = rowsOf("findings").filter((finding) => isAbout(finding) || (subject.kind === "file" && finding.file === subject.name));
  const graph = subject.kind === "file" ? makeIncludeGraph(subject) : undefined;
  const view = make("div", "", makeSubjectHead(subject, findings),
    ...(findings.length ? [makeSection("Findings", ...findings.map((finding) => makeFinding(finding, subjectWithEvidence(finding) !== subject)))] : []),
    ...(graph ? [graph] : []), ...makeAnswer(subject, Boolean(graph)));
  return [view, ...explainSets(view)];
}
