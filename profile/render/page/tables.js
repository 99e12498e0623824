// Tables of names and figures, and the report's sections as tables that sort and filter. Only the first
// rows of a long list are in the document.

/**
 * @typedef {{name: Node[], text: string, size: number, cells: (Node | string)[]}} Line
 *   `text` is what its button copies, and `size` the length of the bar behind its name.
 * @typedef {{heading: string, type: string, control?: HTMLElement, order?: string}} Heading
 */

const PAGE_ROWS = 50;
const LONGEST_CELL = 36;
// These are numbers, and no amounts.
const PLAIN_NUMBERS = ["line", "id", "parent", "pid"];

/**
 * @param {Column} column
 * @param {Row} row
 * @returns {string}
 */
function formatCell({ key, type }, row) {
  if (type === "text") return String(row[key] ?? "");
  if (!Number(row[key]) && key !== "start_ns") return "–";
  return PLAIN_NUMBERS.includes(key) ? String(row[key]) : NUMBER_FORMATS[type](Number(row[key]));
}

/** @param {KeyboardEvent} event Up and down go from row to row, where Tab would stop at all that is in each. */
function moveAmongRows(event) {
  const row = event.target instanceof Element && !event.altKey ? event.target.closest("tbody tr") : null;
  const next = { ArrowDown: row?.nextElementSibling, ArrowUp: row?.previousElementSibling }[event.key]?.querySelector("a, button");
  if (!(next instanceof HTMLElement)) return;
  event.preventDefault();
  next.focus();
}

/**
 * @param {Heading[]} headings The first is that of the names.
 * @param {Line[]} lines
 * @param {number} [largest] The size that fills a row.
 * @returns {HTMLElement}
 */
function makeTable(headings, lines, largest = lines.reduce((most, { size }) => Math.max(most, size), 1)) {
  const head = headings.map(({ heading, type, control, order }) => {
    const cell = make("th", type, control ?? heading);
    if (order) cell.setAttribute("aria-sort", order);
    return cell;
  });
  const body = lines.map(({ name, text, size, cells }) => {
    const first = make("td", "first", ...name);
    first.style.setProperty("--share", `${(100 * size) / largest}%`);
    const others = cells.map((content, index) => {
      const cell = make("td", headings[index + 1].type, content);
      // On a phone each figure has its own label.
      if (!["", "–"].includes(cell.textContent ?? "")) cell.dataset.label = headings[index + 1].heading;
      return cell;
    });
    return make("tr", "", first, make("td", "action", makeCopyButton(text, "the name")), ...others);
  });
  head.splice(1, 0, make("th", "action"));
  const table = make("table", "names", make("thead", "", make("tr", "", ...head)), make("tbody", "", ...body));
  return Object.assign(make("div", "scroller", table), { tabIndex: -1, onkeydown: moveAmongRows });
}

/**
 * @template Item
 * @param {Item[]} items
 * @param {string} key Under which the address says how many of them are shown.
 * @param {number} least
 * @param {string} noun
 * @returns {[shown: Item[], footer: HTMLElement]}
 */
function firstOf(items, key, least, noun) {
  const shown = items.slice(0, Number(readAddress().choices[key]) || least);
  const footer = make("p", "footer");
  const more = Math.max(4 * shown.length, 2 * PAGE_ROWS);
  if (shown.length < items.length) {
    footer.append(`${formatCount(shown.length)} of ${formatMany(items.length, noun)} `,
      makeButton(more < items.length ? "Show more" : "Show all", () => reshow({ [key]: more })), " ");
  }
  return [shown, footer];
}

/**
 * @param {Section} section
 * @param {Record<string, string>} choices
 * @returns {Row[]} The filter looks at all the text of a row, and at its `file:line`.
 */
function chosenRows(section, choices) {
  const wanted = (choices.filter ?? "").trim().toLowerCase();
  const keys = ["included_as", "spelling", "output", ...section.columns.filter(({ type }) => type === "text").map(({ key }) => key)];
  const rows = section.rows.filter((row) =>
    !wanted || [titleOf(row), placeOf(row), ...keys.map((key) => row[key])].some((text) => text && String(text).toLowerCase().includes(wanted)));
  const column = section.columns.find(({ key }) => key === choices.sort);
  if (!column) return rows;
  const sign = choices.order === "up" ? 1 : -1;
  const { compare } = new Intl.Collator("en", { numeric: true });
  const { key, type } = column;
  const textOf = (/** @type {Row} */ row) => (key === "name" ? titleOf(row) : String(row[key] ?? ""));
  return rows.sort((a, b) => sign * (type === "text" ? compare(textOf(a), textOf(b)) : Number(a[key] ?? 0) - Number(b[key] ?? 0)));
}

/**
 * @param {Column} column
 * @param {Record<string, string>} choices
 * @returns {Heading}
 */
function sortingHeading({ key, heading, type }, choices) {
  const isUp = key === choices.sort ? choices.order !== "up" : type === "text";
  const control = makeButton(heading, () => reshow({ sort: key, order: isUp ? "up" : "" }));
  return { heading, type, control, order: key === choices.sort ? (isUp ? "descending" : "ascending") : "" };
}

/**
 * @param {Column} column
 * @param {Row[]} rows
 * @returns {(row: Row) => Node | string}
 */
function cellMaker(column, rows) {
  if (column.type !== "text") return (row) => formatCell(column, row);
  const textOf = (/** @type {Row} */ row) => formatCell(column, row).replaceAll("`", "");
  const kind = { file: "file", defined_at: "file", unit: "unit" }[column.key];
  if (!kind) return (row) => Object.assign(make("span", "prose", textOf(row)), { title: textOf(row) });
  const name = nameMaker(rows.map(textOf), LONGEST_CELL);
  return (row) => linkTo(NAMES.only(textOf(row).replace(/:\d+$/, ""), [kind]), name(textOf(row)));
}

/**
 * @param {Subject | undefined} subject
 * @param {boolean} hasNamesake
 * @returns {HTMLElement[]} What tells it from that one.
 */
function makeTag(subject, hasNamesake) {
  const where = subject && (subject.at || placeOf(subject));
  return hasNamesake && where ? [make("span", "tag", nameMaker([], 2 * LONGEST_CELL)(where))] : [];
}

/**
 * @param {string[]} texts
 * @returns {(text: string) => boolean}
 */
function repeatedIn(texts) {
  const last = new Map(texts.map((text, index) => [text, index]));
  const repeated = new Set(texts.filter((text, index) => last.get(text) !== index));
  return (text) => repeated.has(text);
}

/**
 * @param {Section} section
 * @returns {HTMLElement[]} In the order and with the filter that the address has.
 */
function makeSectionTable(section) {
  const { choices } = readAddress();
  const rows = chosenRows(section, choices);
  const [shown, footer] = firstOf(rows, "rows", PAGE_ROWS, "row");
  const columns = section.columns.filter(({ key }) => section.rows.some((row) => row[key] !== undefined));
  const measure = columns.find(({ key }) => key === "total_ns") ?? columns.find(({ type }) => type === "time" || type === "bytes");
  const sizeOf = (/** @type {Row} */ row) => Number(row[measure?.key ?? "count"] ?? 0);
  const name = nameMaker(shown.map(titleOf));
  const isRepeated = repeatedIn(columns.some(({ key }) => key === "line") ? [] : section.rows.map(titleOf));
  const cells = columns.slice(1).map((column) => cellMaker(column, shown));
  const lines = shown.map((row) => {
    const [subject, title] = [NAMES.ofRows.get(row), titleOf(row)];
    return { name: [linkTo(subject, name(title)), ...makeTag(subject, isRepeated(title))], text: row.name, size: sizeOf(row), cells: cells.map((cell) => cell(row)) };
  });
  if (!rows.length) footer.append("No row has that text. ");
  if (section.leftOut) footer.append(...withCode(`${formatMany(section.leftOut, "cheaper row")} did not fit in this page; \`--top 0\` puts in all.`));
  const table = makeTable(columns.map((column) => sortingHeading(column, choices)), lines, rows.reduce((most, row) => Math.max(most, sizeOf(row)), 1));
  return [table, footer, ...explainSets(table)];
}

/**
 * @param {Record<string, string>} choices
 * @returns {HTMLElement[]}
 */
function showTables(choices) {
  const sections = DATA.sections.filter(({ key, rows }) => key !== "findings" && rows.length);
  if (!sections.length) return [makeSection("Tables", makeAbsence("rows"))];
  const section = sections.find(({ key }) => key === choices.section) ?? sections[0];
  const holder = make("div", "", ...makeSectionTable(section));
  const filter = Object.assign(make("input", ""), { type: "search", placeholder: "Filter this table", value: choices.filter ?? "" });
  filter.setAttribute("aria-label", "Filter this table");
  filter.oninput = () => {
    amendAddress({ filter: filter.value, rows: "" });
    holder.replaceChildren(...makeSectionTable(section));
  };
  const tabs = makeTabs("tables", sections.map((other) => [other.title, { section: other.key }, other === section]));
  return [makeSection("Tables", tabs, make("div", "controls", makeHint(section.legend), filter), holder)];
}
