// The page's data, and the subjects in it: each is one thing that time was spent on, with a view of its own.

/**
 * @typedef {{key: string, heading: string, type: "text" | "count" | "time" | "bytes"}} Column
 * @typedef {Record<string, unknown> & {name: string, subject?: number}} Row
 * @typedef {{key: string, title: string, legend: string, columns: Column[], rows: Row[], leftOut: number}} Section
 * @typedef {Record<"wall_ns" | "cpu_ns" | "processes" | "compiles" | "links" | "failures" | "unit_ns" | "frontend_ns"
 *   | "backend_ns" | "link_ns" | "cores" | "idle_core_ns", number>
 *   & {folder: string, source: string, outcome?: string, wall_ns_by_cores?: Record<string, number>}} Build
 * @typedef {[kind: string, name: string, spelling: string, ns: number, set: number, file: number, line: number,
 *   output: string]} SubjectData Subjects are numbered from 1, and 0 is none.
 * @typedef {number | [subject: number, text: string]} Step
 * @typedef {[microseconds: number, count: number, ...steps: Step[]]} AnswerRow
 * @typedef {Record<string, AnswerRow[] | undefined> & {notes: string[], left_out: Record<string, number>,
 *   ir_sizes?: {name: string, before: number, after: number}[]}} Answer What `ccprof why` says.
 * @typedef {{build: Build, manual: Record<string, string>, warnings: string[], sections: Section[], subjects: SubjectData[],
 *   answers: Record<number, Answer>, whyTables: [key: string, title: string, heading: string][], includes: IncludeData,
 *   timeline: TimelineData, flames: Record<string, FlameData[]>, commands: {words: string[], of: Record<string, number[]>},
 *   sources?: Record<string, SourceData>, isSaved: boolean, filter: string, only: string, profile: string}} PageData
 * @typedef {{kind: string, name: string, at: string, spelling: string, shown: string, ns: number, rows: [Section, Row][],
 *   set?: Subject, file?: string, line?: number, answer?: Answer}} Subject
 *   `at` tells apart those of one kind and name: it is an output, or a line.
 */

/** @type {PageData} */
let DATA;

/** @type {Record<string, string>} The kind of subject that a section's rows are, where they have no number. */
const KIND_OF = {
  units: "unit", dependencies: "crate", headers: "file", rebuild_costs: "file", places: "place", macros: "macro",
  templates: "template", template_sets: "template set", functions: "function", function_sets: "function set",
  passes: "pass", phases: "phase", items: "item", codegen_units: "codegen unit", samples: "sampled function",
  probes: "probed function",
};

/** @type {Record<string, string[]>} The kinds of subject that a row may mean by its `kind`, if not just that one. */
const KINDS_MEANT = {
  header: ["file"], edit: ["file"], rebuild: ["file"], template: ["template set", "template"], function: ["function", "function set"],
  repeated: ["template set"], link: ["unit"], unfinished: ["unit"], dependency: ["crate"],
};

/** @returns {Promise<PageData>} */
async function unpackData() {
  const letters = atob(JSON.parse(find("#data", HTMLElement).textContent ?? ""));
  const bytes = new Uint8Array(letters.length).map((_, index) => letters.charCodeAt(index));
  const { DecompressionStream } = /** @type {any} */ (window);
  return new Response(new Response(bytes).body?.pipeThrough(new DecompressionStream("gzip"))).json();
}

/**
 * @param {string} key
 * @returns {Row[]}
 */
function rowsOf(key) {
  return DATA.sections.find((section) => section.key === key)?.rows ?? [];
}

/**
 * @param {{file?: unknown, line?: unknown, name: string}} thing A row or a subject.
 * @returns {string}
 */
function placeOf({ file, line }) {
  return file && line ? `${file}:${line}` : "";
}

/**
 * @param {Row} row
 * @returns {string}
 */
function titleOf(row) {
  return `${row.title ?? row.name}${row.title && row.kind === "link" ? " [link]" : ""}${row.is_gap ? " [between]" : ""}`;
}

/**
 * @param {Row} row
 * @returns {number}
 */
function timeOf(row) {
  return Number(row.total_ns ?? row.busy_ns ?? row.wall_ns ?? 0);
}

class Names {
  constructor() {
    /** @type {Map<string, Subject>} By their kinds, names and places. */
    this.subjects = new Map();
    /** @type {Map<string, Subject[]>} By each way in which they are spelt. */
    this.spellings = new Map();
    /** @type {Map<Row, Subject | undefined>} */
    this.ofRows = new Map();
    /** @type {(Subject | undefined)[]} */
    this.numbered = [undefined];
    DATA.subjects.forEach((data) => this.addNumbered(data));
    for (const section of DATA.sections) {
      for (const row of section.rows) row.name ??= this.numbered[row.subject ?? 0]?.name ?? "";
      if (KIND_OF[section.key]) section.rows.forEach((row) => this.addRow(section, row));
    }
    for (const section of DATA.sections.filter(({ key }) => !KIND_OF[key])) section.rows.forEach((row) => this.addMention(section, row));
  }

  /** @param {SubjectData} data */
  addNumbered([kind, name, spelling, ns, set, fileNumber, line, output]) {
    const file = this.numbered[fileNumber]?.name;
    const subject = this.add({
      kind, name, at: kind === "place" || kind === "item" ? placeOf({ name, file, line }) : output,
      spelling: (kind !== "unit" && spelling) || name, shown: name, ns, rows: [], set: this.numbered[set], file, line,
      answer: DATA.answers[this.numbered.length],
    });
    if (spelling) this.spell(spelling, subject);
    this.numbered.push(subject);
  }

  /**
   * A saved report has no numbers, and so each row of it says what its subject is.
   * @param {Section} section
   * @param {Row} row
   */
  addRow(section, row) {
    const kind = KIND_OF[section.key];
    const name = kind === "unit" ? String(row.title ?? row.name) : row.name;
    const at = kind === "unit" ? String(row.output ?? "") : kind === "place" || kind === "item" ? placeOf(row) : "";
    const spelling = String(row.included_as ?? name);
    const subject = this.numbered[row.subject ?? 0] ?? (at ? undefined : this.get(kind, name, at)) ?? this.add({
      kind, name, at, spelling, shown: name, ns: section.key === "rebuild_costs" ? 0 : timeOf(row), rows: [],
      file: row.file ? String(row.file) : undefined, line: Number(row.line),
    });
    if (kind === "unit") subject.shown = subject.spelling = titleOf(row);
    for (const text of [row.name, spelling]) this.spell(text, subject);
    subject.rows.push([section, row]);
    this.ofRows.set(row, subject);
  }

  /**
   * A row of any other section may be about a subject, though its figures are not that one's totals.
   * @param {Section} section
   * @param {Row} row
   */
  addMention(section, row) {
    const kind = String({ includes: "file", critical_path: "unit" }[section.key] ?? row.kind);
    const meant = row.is_gap ? undefined : this.only(row.name, KINDS_MEANT[kind] ?? [kind], placeOf(row));
    const subject = this.numbered[row.subject ?? 0] ?? meant;
    this.ofRows.set(row, subject);
    const isFirst = !subject?.rows.some(([other]) => other === section);
    if (isFirst && !["findings", "includes", "critical_path"].includes(section.key)) subject?.rows.push([section, row]);
  }

  /**
   * @param {Subject} subject
   * @returns {Subject}
   */
  add(subject) {
    const { kind, name, at } = subject;
    // Such as two compiles of one source to one output.
    for (let count = 2; this.get(kind, name, subject.at); count++) subject.at = `${at} #${count}`.trim();
    this.subjects.set([kind, name, subject.at].join("\n"), subject);
    this.spell(name, subject);
    return subject;
  }

  /**
   * @param {string} spelling
   * @param {Subject} subject
   */
  spell(spelling, subject) {
    const list = this.spellings.get(spelling) ?? [];
    this.spellings.set(spelling, list);
    if (!list.includes(subject)) list.push(subject);
  }

  /**
   * @param {string} kind
   * @param {string} name
   * @param {string} [at]
   * @returns {Subject | undefined}
   */
  get(kind, name, at = "") {
    return this.subjects.get([kind, name, at].join("\n"));
  }

  /**
   * @param {string} text
   * @param {string[]} kinds The first that has a subject so spelt decides.
   * @param {string} [place]
   * @returns {Subject | undefined} None where it would be a guess.
   */
  only(text, kinds, place) {
    const lists = kinds.map((kind) => (this.spellings.get(text) ?? []).filter((subject) => subject.kind === kind));
    const alike = lists.find((list) => list.length) ?? [];
    const found = alike.length > 1 ? alike.filter((subject) => place && placeOf(subject) === place) : alike;
    return found.length === 1 ? found[0] : undefined;
  }
}

/** @type {Names} */
let NAMES;
