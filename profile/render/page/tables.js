// The report's sections as tables that sort and filter, and the search through all of them. Only a
// page of rows is in the document.

const PAGE_ROWS = 50;
const NUMBER_FORMATS = { count: formatCount, time: formatTime, bytes: formatBytes };

/**
 * @param {Column} column
 * @param {Row} row
 * @returns {string}
 */
function formatCell({ key, type }, row) {
  if (type === "text") return String(row[key] ?? "");
  return Number(row[key]) || key === "start_ns" ? NUMBER_FORMATS[type](Number(row[key])) : "–";
}

/**
 * @param {Node[]} content
 * @param {number} share Of the largest row's cost.
 * @returns {HTMLElement}
 */
function makeNameCell(content, share) {
  const cell = make("td", "first", make("div", "", ...content));
  cell.style.setProperty("--share", `${share * 100}%`);
  return cell;
}

/**
 * @param {HTMLElement[]} headings
 * @param {HTMLElement[]} rows
 * @returns {HTMLElement}
 */
function makeTable(headings, rows) {
  const scroller = make("div", "scroller", make("table", "", make("thead", "", make("tr", "", ...headings)), make("tbody", "", ...rows)));
  scroller.tabIndex = -1;
  return scroller;
}

/**
 * Rows of one name are told apart by their output or their place.
 * @param {Section} section
 * @param {Row} row
 * @returns {Node[]}
 */
function nameOfRow(section, row) {
  const kind = KIND_OF[section.key];
  const text = String(row.title ?? row.name) + (row.title && row.kind === "link" ? " [link]" : "");
  if (row.is_gap) return [makeName(`${text} [between]`)];
  const subject = kind ? names().get(kind, row.name, Names.at(kind, row)) ?? names().resolve(String(row.title ?? row.name), kind) : undefined;
  const namesakes = names().spellings.get(String(row.title ?? row.name))?.filter((other) => other.kind === kind && other.shown === text) ?? [];
  const tag = section.key === "units" && namesakes.length > 1 ? [make("span", "tag", makeName(String(row.output)))] : [];
  return [linkTo(subject, makeName(text)), ...tag];
}

/**
 * @param {Section} section
 * @param {Record<string, string>} choices
 * @returns {Row[]}
 */
function chosenRows(section, choices) {
  const wanted = (choices.filter ?? "").toLowerCase();
  const rows = section.rows.filter((row) =>
    [row.name, row.title, row.included_as, row.spelling].some((text) => text && String(text).toLowerCase().includes(wanted)));
  const column = section.columns.find(({ key }) => key === choices.sort);
  if (!column) return rows;
  const sign = choices.order === "up" ? 1 : -1;
  const collator = new Intl.Collator("en");
  const { key, type } = column;
  return rows.sort((a, b) =>
    sign * (type === "text" ? collator.compare(String(a[key] ?? ""), String(b[key] ?? "")) : Number(a[key] ?? 0) - Number(b[key] ?? 0)));
}

/**
 * @param {Section} section
 * @param {HTMLElement} holder
 */
function fillTable(section, holder) {
  const { choices } = readAddress();
  const change = (/** @type {Choices} */ changes) => keepingFocus(() => {
    amendAddress(changes);
    fillTable(section, holder);
  });
  const rows = chosenRows(section, choices);
  const shown = rows.slice(0, Number(choices.rows) || PAGE_ROWS);
  const columns = section.columns.filter(({ key }) => section.rows.some((row) => row[key] !== undefined));
  const headings = columns.map(({ key, heading, type }) => {
    const isUp = key === choices.sort ? choices.order !== "up" : type === "text";
    const cell = make("th", type, makeButton(heading, () => change({ sort: key, order: isUp ? "up" : "" })));
    if (key === choices.sort) cell.setAttribute("aria-sort", isUp ? "descending" : "ascending");
    return cell;
  });
  const costOf = (/** @type {Row} */ row) => Number(row.total_ns ?? row.busy_ns ?? row.wall_ns ?? row.count);
  const largest = rows.reduce((most, row) => Math.max(most, costOf(row)), 1);
  const lines = shown.map((row) => make("tr", "", makeNameCell(nameOfRow(section, row), costOf(row) / largest),
    ...columns.slice(1).map((column) => {
      const text = formatCell(column, row);
      const file = column.key === "file" ? names().resolve(text, "file") : undefined;
      return make("td", column.type, column.type === "text" ? linkTo(file, makeName(text.replaceAll("`", ""))) : text);
    })));
  const rest = section.leftOut ? `; ${formatCount(section.leftOut)} cheaper ones are not in this page (--top 0)` : "";
  const footer = make("p", "footer", `${formatCount(shown.length)} of ${formatCount(rows.length)} rows${rest} `);
  if (shown.length < rows.length) footer.append(makeButton("Show more", () => change({ rows: shown.length * 4 })));
  holder.replaceChildren(makeTable(headings, lines), footer);
  holder.append(...explainSets(holder));
}

/**
 * @param {Record<string, string>} choices
 * @returns {HTMLElement[]}
 */
function showTables(choices) {
  const sections = DATA.sections.filter(({ key, rows }) => key !== "findings" && rows.length);
  if (!sections.length) return [makeSection("Tables", makeAbsence("rows"))];
  const section = sections.find(({ key }) => key === choices.section) ?? sections[0];
  const holder = make("div", "");
  const filter = make("input", "");
  Object.assign(filter, { type: "search", placeholder: "Filter this table", value: choices.filter ?? "" });
  filter.setAttribute("aria-label", "Filter this table");
  filter.oninput = () => {
    amendAddress({ filter: filter.value, rows: "" });
    fillTable(section, holder);
  };
  fillTable(section, holder);
  const tabs = makeTabs("tables", sections.map((other) => [other.title, { section: other.key }, other === section]));
  return [makeSection("Tables", tabs, make("div", "controls", make("p", "hint", ...withCode(section.legend)), filter), holder)];
}

/**
 * @param {Subject} subject
 * @returns {number}
 */
function costOfSubject({ rows, answer }) {
  return Number(rows[0]?.[1].busy_ns ?? rows[0]?.[1].total_ns ?? answer?.total_ns ?? 0);
}

/**
 * @param {Record<string, string>} choices
 * @returns {HTMLElement[]}
 */
function showSearch(choices) {
  const wanted = (choices.for ?? "").trim().replace(/^`|`$/g, "").toLowerCase();
  /** @type {Map<Subject, boolean>} Whether one of its spellings is the very text. */
  const found = new Map();
  for (const [spelling, subjects] of names().spellings) {
    const text = spelling.toLowerCase();
    if (text.includes(wanted)) subjects.forEach((subject) => found.set(subject, found.get(subject) || text === wanted));
  }
  const ranked = [...found].sort(([a, isA], [b, isB]) => Number(isB) - Number(isA) || costOfSubject(b) - costOfSubject(a));
  const shown = ranked.slice(0, 2 * PAGE_ROWS).map(([subject]) => subject);
  const largest = Math.max(1, ...shown.map(costOfSubject));
  const lines = shown.map((subject) => make("tr", "",
    makeNameCell([linkTo(subject, makeName(subject.shown))], costOfSubject(subject) / largest), make("td", "text", subject.kind),
    make("td", "text", makeName(subject.at)), make("td", "time", formatTime(costOfSubject(subject)))));
  const headings = [make("th", "text", "name"), make("th", "text", "kind"), make("th", "text", "where"), make("th", "time", "time")];
  const isCut = DATA.sections.some(({ leftOut }) => leftOut);
  const count = `${formatCount(shown.length)} of ${formatCount(ranked.length)} names${isCut ? ". Cheap ones are not in this page: ask `ccprof why`." : ""}`;
  const section = makeSection("Search", ...(lines.length ? [makeTable(headings, lines)] : []), make("p", "footer", ...withCode(count)));
  return [section, ...explainSets(section)];
}
