// The report's sections as tables that sort and filter. Only a page of rows is in the document.

/**
 * @typedef {{key: string, heading: string, type: "text" | "count" | "time" | "bytes"}} Column
 * @typedef {{through: string, unit: string, count: number, total_ns: number}} IncludeChain
 * @typedef {{name: string, detail: string}} OpenScope
 * @typedef {Record<string, unknown> & {name: string, chains?: IncludeChain[], open_scopes?: OpenScope[]}} Row
 * @typedef {{key: string, title: string, legend: string, columns: Column[], rows: Row[], leftOut: number}} Section
 */

const PAGE_ROWS = 50;
const NUMBER_FORMATS = { count: formatCount, time: formatTime, bytes: formatBytes };

/**
 * What a row says when it is opened.
 * @param {Row} row
 * @returns {string[]}
 */
function linesUnder(row) {
  const chains = Array.isArray(row.chains) ? row.chains : [];
  const scopes = Array.isArray(row.open_scopes) ? row.open_scopes : [];
  return [
    ...chains.map(({ through, unit, count }) => {
      const way = through ? `through ${through}` : "directly";
      return `${count}× ${way}${count === 1 ? `, in ${unit}` : ""}`;
    }),
    ...scopes.map(({ name, detail }) => `in ${name} ${detail}`),
    ...(Array.isArray(row.native_stack) ? row.native_stack : []).map(({ name }) => `at ${name}`).reverse(),
  ];
}

/**
 * @param {Row} row
 * @returns {string}
 */
function shownName(row) {
  return `${row.title ?? row.name}${row.title && row.kind === "link" ? " [link]" : ""}`;
}

class Tables {
  /** @param {Section[]} sections */
  constructor(sections) {
    this.section = sections[0];
    /** @type {Column | undefined} */
    this.sortColumn = undefined;
    this.ascending = false;
    this.limit = PAGE_ROWS;
    this.filter = find("#tables input", HTMLInputElement);
    this.filter.oninput = () => this.render(PAGE_ROWS);
    this.more = find("#tables .footer button", HTMLButtonElement);
    this.more.onclick = () => this.render(this.limit * 4);
    const titles = sections.map((section) => section.title);
    makeTabs(find("#tables .tabs", HTMLElement), titles, (index) => {
      this.section = sections[index];
      this.sortColumn = undefined;
      this.render(PAGE_ROWS);
    });
  }

  /** @returns {Row[]} */
  chosenRows() {
    const wanted = this.filter.value.toLowerCase();
    const rows = this.section.rows.filter((row) => shownName(row).toLowerCase().includes(wanted));
    if (!this.sortColumn) return rows;
    const { key, type } = this.sortColumn;
    const sign = this.ascending ? 1 : -1;
    const collator = new Intl.Collator("en");
    return rows.sort((a, b) =>
      sign * (type === "text" ? collator.compare(String(a[key]), String(b[key])) : Number(a[key]) - Number(b[key])),
    );
  }

  /**
   * @param {Column} column
   * @returns {HTMLElement}
   */
  makeHeading(column) {
    const button = make("button", "", column.heading);
    const heading = make("th", column.type, button);
    if (column === this.sortColumn) heading.ariaSort = this.ascending ? "ascending" : "descending";
    button.onclick = () => {
      this.ascending = column === this.sortColumn ? !this.ascending : column.type === "text";
      this.sortColumn = column;
      this.render(this.limit);
    };
    return heading;
  }

  /**
   * @param {Row} row
   * @param {number} share Of the largest row's cost.
   * @returns {HTMLElement}
   */
  makeRow(row, share) {
    const name = make("td", "name", shownName(row), ...linesUnder(row).map((line) => make("div", "", line)));
    name.style.setProperty("--share", `${share * 100}%`);
    const cells = this.section.columns.slice(1).map(({ key, type }) => {
      if (type === "text") return make("td", type, String(row[key] ?? ""));
      const value = Number(row[key]);
      return make("td", type, value || key === "start_ns" ? NUMBER_FORMATS[type](value) : "–");
    });
    const line = make("tr", "", name, ...cells);
    name.onclick = () => getSelection()?.isCollapsed && line.classList.toggle("open");
    return line;
  }

  /** @param {number} limit */
  render(limit) {
    const { columns, legend, leftOut } = this.section;
    const rows = this.chosenRows();
    const costOf = (/** @type {Row} */ row) => Number(row.total_ns ?? row.wall_ns);
    const largest = rows.reduce((most, row) => Math.max(most, costOf(row)), 1);
    const shown = rows.slice(0, limit);
    this.limit = limit;
    this.more.hidden = shown.length === rows.length;
    find("#tables .hint", HTMLElement).textContent = `${legend} Click a name to see all of it.`;
    find("thead", HTMLElement).replaceChildren(make("tr", "", ...columns.map((c) => this.makeHeading(c))));
    const body = find("tbody", HTMLElement);
    body.replaceChildren();
    for (const row of shown) body.append(this.makeRow(row, costOf(row) / largest));
    const rest = leftOut ? `; ${formatCount(leftOut)} cheaper ones are not in this page (--top 0)` : "";
    find("#tables .footer span", HTMLElement).textContent =
      `${formatCount(shown.length)} of ${formatCount(rows.length)} rows${rest}`;
  }
}
