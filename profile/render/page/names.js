// The page's data, and every name in it as a link to its own view.

/**
 * @typedef {{key: string, heading: string, type: "text" | "count" | "time" | "bytes"}} Column
 * @typedef {Record<string, unknown> & {name: string}} Row
 * @typedef {{key: string, title: string, legend: string, columns: Column[], rows: Row[], leftOut: number}} Section
 * @typedef {Record<"wall_ns" | "cpu_ns" | "processes" | "compiles" | "links" | "failures" | "unit_ns" | "frontend_ns"
 *   | "backend_ns" | "link_ns" | "cores" | "idle_core_ns", number>
 *   & {folder: string, source: string, outcome?: string, wall_ns_by_cores?: Record<string, number>}} Build
 * @typedef {Row & {notes: string[], left_out: Record<string, number>}} Answer What `ccprof why` says.
 * @typedef {{build: Build, manual: Record<string, string>, warnings: string[], sections: Section[], timeline: TimelineData,
 *   flames: Record<string, [row: number, start: number, length: number, kind: string, label: string][]>,
 *   commands: {words: string[], of: Record<string, number[]>}, whyTables: [key: string, title: string, heading: string][],
 *   answers: Record<string, [name: string, answer: Answer][]>, sources?: Record<string, Record<string, string>>,
 *   isSaved: boolean, filter: string, only: string, story?: Story}} PageData One with a story has nothing else.
 * @typedef {{kind: string, name: string, at: string, shown: string, rows: [Section, Row][], answer?: Answer}} Subject
 *   `at` tells apart those of one name: an output, or a line.
 */

/** @type {PageData} */
const DATA = JSON.parse(find("#data", HTMLElement).textContent ?? "");

/** @type {Record<string, string>} The kind of view that each section's rows, or each table of an answer, lead to. */
const KIND_OF = {
  units: "unit", dependencies: "crate", headers: "file", includes: "file", rebuild_costs: "file", places: "place",
  macros: "macro", templates: "template", template_sets: "template", functions: "function", function_sets: "function",
  passes: "pass", phases: "phase", items: "item", critical_path: "unit", includers: "file", cut: "file",
  needed_by: "crate", brings: "crate", reruns: "unit",
};

/**
 * @param {string} key
 * @returns {Row[]}
 */
function rowsOf(key) {
  return DATA.sections.find((section) => section.key === key)?.rows ?? [];
}

/**
 * @param {Row} row
 * @returns {string}
 */
function placeOf(row) {
  return row.line ? `${row.file}:${row.line}` : "";
}

class Names {
  constructor() {
    /** @type {Map<string, Subject>} */
    this.subjects = new Map();
    /** @type {Map<string, Subject[]>} By each way in which they are spelt. */
    this.spellings = new Map();
    for (const section of DATA.sections.filter(({ key }) => KIND_OF[key] && key !== "critical_path")) {
      for (const row of section.rows) {
        const subject = this.add(KIND_OF[section.key], row.name, row);
        if (section.key !== "includes") subject.rows.push([section, row]);
        subject.shown = String(row.title ?? subject.shown) + (row.title && row.kind === "link" ? " [link]" : "");
        const other = row.included_as ?? row.spelling ?? row.title;
        if (other) this.spell(String(other), subject);
      }
    }
    for (const [kind, answers] of Object.entries(DATA.answers)) {
      for (const [name, answer] of answers) {
        const same = kind === "unit" ? this.spellings.get(name)?.find(({ at }) => at === Names.at(kind, answer)) : undefined;
        (same ?? this.add(kind, name, answer)).answer = answer;
        if (answer.name !== name) this.add(kind, answer.name, answer).answer = answer;
      }
    }
  }

  /**
   * @param {string} kind
   * @param {Row} row
   * @returns {string}
   */
  static at(kind, row) {
    if (kind === "unit") return `${row.output ?? ""}${row.kind === "link" && row.title ? " [link]" : ""}`;
    return kind === "place" || kind === "item" ? placeOf(row) : "";
  }

  /**
   * @param {string} spelling
   * @param {Subject} subject
   */
  spell(spelling, subject) {
    const list = this.spellings.get(spelling) ?? [];
    if (list[list.length - 1] !== subject) this.spellings.set(spelling, list).get(spelling)?.push(subject);
  }

  /**
   * @param {string} kind
   * @param {string} name
   * @param {Row} row
   * @returns {Subject}
   */
  add(kind, name, row) {
    const at = Names.at(kind, row);
    let subject = this.get(kind, name, at);
    if (!subject) {
      subject = { kind, name, at, shown: name, rows: [] };
      this.subjects.set([kind, name, at].join("\n"), subject);
      this.spell(name, subject);
    }
    return subject;
  }

  /**
   * @param {string} kind
   * @param {string} name
   * @param {string} at
   * @returns {Subject | undefined}
   */
  get(kind, name, at) {
    return this.subjects.get([kind, name, at].join("\n"));
  }

  /**
   * @param {string} text A name as any table or sentence spells it, or `file:line`.
   * @param {string} [kind] The one to prefer.
   * @returns {Subject | undefined}
   */
  resolve(text, kind) {
    const found = this.spellings.get(text) ?? this.spellings.get(text.replace(/:\d+(: .*|, in .*)?$/, "")) ?? [];
    return found.find((subject) => subject.kind === kind) ?? found.find(({ answer }) => answer) ?? found[0];
  }
}

/** @type {Names | undefined} */
let allNames;

/** @returns {Names} */
function names() {
  return (allNames ??= new Names());
}

/**
 * @param {string} text
 * @returns {number} 0 if it is no path.
 */
function folderLength(text) {
  return /^[^<(]*\//.test(text) && !text.includes("::") ? text.lastIndexOf("/") + 1 : 0;
}

/**
 * A path keeps its file's name in sight, however little room it has.
 * @param {string} text
 * @returns {HTMLElement}
 */
function makeName(text) {
  const slash = folderLength(text);
  const name = slash
    ? make("span", "name path", make("span", "folder", make("bdi", "", text.slice(0, slash))), text.slice(slash))
    : make("span", "name", text);
  name.title = text + (text.includes("<$>") ? `\n${ANY_ARGUMENTS}` : "");
  return name;
}

const ANY_ARGUMENTS = "<$> stands for any template arguments: all instances together.";

/**
 * @param {Subject | undefined} subject
 * @param {Node} content
 * @returns {Node}
 */
function linkTo(subject, content) {
  return subject ? makeLink("name", { kind: subject.kind, name: subject.name, at: subject.at }, content) : content;
}

/**
 * @param {unknown} sentence Its names stand between backquotes.
 * @returns {(Node | string)[]}
 */
function withCode(sentence) {
  const parts = String(sentence).split("`");
  return parts.map((part, index) => (index % 2 ? linkTo(DATA.story ? undefined : names().resolve(part), make("code", "", part)) : part));
}

/**
 * @param {Element} view
 * @returns {HTMLElement[]} A note on `<$>`, if it has any.
 */
function explainSets(view) {
  return view.textContent?.includes("<$>") ? [makeHint(ANY_ARGUMENTS)] : [];
}

/**
 * @param {Row} row
 * @returns {HTMLElement[]} The lines around its place, if the page has them.
 */
function makeSource(row) {
  const file = String(row.file);
  const lines = DATA.sources && Object.keys(DATA.sources).includes(file) ? DATA.sources[file] : {};
  const wanted = Number(row.line);
  if (lines[wanted] === undefined) return [];
  const near = Object.entries(lines).filter(([number]) => Math.abs(Number(number) - wanted) <= 3);
  const listing = make("pre", "source");
  for (const [number, text] of near) {
    const cost = Number(number) === wanted ? formatTime(Number(row.total_ns)) : "";
    listing.append(make("div", cost ? "here" : "", make("span", "cost", cost), make("span", "number", number), text));
  }
  return [listing];
}
