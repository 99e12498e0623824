// Names as the page shows them, and links from them to their subjects.

const ANY_ARGUMENTS = "<$> stands for any template arguments: all instances together.";
const NARROW = matchMedia("(max-width: 640px)");
// In letters.
const LONGEST_NAME = { wide: 140, narrow: 84 };
const AROUND_DIFFERENCE = 14;
const SHORTEST_CUT = 8;

/**
 * @param {string} text
 * @returns {number} 0 if it is no path.
 */
function folderLength(text) {
  return /^[^<(]*\//.test(text) && !text.includes("::") ? text.lastIndexOf("/") + 1 : 0;
}

/**
 * @param {string[]} texts
 * @returns {Map<string, number[]>} For each, every index at which it first differs from one of the others.
 */
function differencesOf(texts) {
  const sorted = [...new Set(texts)].sort();
  const shared = sorted.slice(1).map((text, before) => {
    let length = 0;
    while (length < text.length && text[length] === sorted[before][length]) length++;
    return length;
  });
  const differences = new Map(sorted.map((text) => [text, /** @type {number[]} */ ([])]));
  for (const isForward of [true, false]) {
    /** @type {number[]} Rising. */
    let open = [];
    for (let step = 0; step < shared.length; step++) {
      const gap = isForward ? step : shared.length - 1 - step;
      open = [...open.filter((length) => length < shared[gap]), shared[gap]];
      differences.get(sorted[isForward ? gap + 1 : gap])?.push(...open);
    }
  }
  return differences;
}

/**
 * @param {string} text
 * @param {number[]} differences
 * @param {number} longest
 * @returns {[start: number, end: number][]} The stretches to show, in order of their starts.
 */
function stretchesOf(text, differences, longest) {
  if (text.length <= longest) return [[0, text.length]];
  const folder = folderLength(text);
  /** @type {[number, number][]} */
  const middle = differences.map((at) => [at - text.slice(Math.max(at - AROUND_DIFFERENCE, 0), at).replace(/^[^]*\W/, "").length, at + AROUND_DIFFERENCE]);
  const end = folder ? Math.min(folder, text.length - longest / 2) : text.length - longest / 4;
  /** @type {[number, number][]} */
  const all = [[0, Math.floor(longest / (folder ? 4 : 2))], ...middle, [Math.floor(end), text.length]];
  return all.sort((a, b) => a[0] - b[0]);
}

/**
 * A long name keeps its ends, and what tells it from the others. The rest is only hidden, so that it is
 * still found and copied.
 * @param {string[]} texts Those that stand together.
 * @param {number} [longest]
 * @returns {(text: string) => HTMLElement}
 */
function nameMaker(texts, longest = NARROW.matches ? LONGEST_NAME.narrow : LONGEST_NAME.wide) {
  const differences = differencesOf(texts);
  return (text) => {
    const name = make("span", "name");
    let shown = 0;
    for (const [start, end] of stretchesOf(text, differences.get(text) ?? [], longest)) {
      const isCut = start - shown >= SHORTEST_CUT;
      if (isCut) name.append(make("span", "cut", text.slice(shown, start)));
      const words = text.slice(isCut ? start : shown, end).match(/[^]+?(?:\/|::|<|$)/g) ?? [];
      name.append(...words.flatMap((word, index) => (index ? [make("wbr", ""), word] : [word])));
      shown = Math.max(shown, end);
    }
    name.title = text + (text.includes("<$>") ? `\n${ANY_ARGUMENTS}` : "");
    return name;
  };
}

/**
 * @param {string} text
 * @returns {HTMLElement}
 */
function makeName(text) {
  return nameMaker([])(text);
}

/**
 * @param {Subject} subject
 * @returns {string}
 */
function addressOfSubject({ kind, name, at }) {
  return addressOf("name", { kind, name, at });
}

/**
 * @param {Subject | undefined} subject
 * @param {Node} content
 * @returns {Node}
 */
function linkTo(subject, content) {
  return subject ? makeLink(addressOfSubject(subject), content) : content;
}

/**
 * @param {Step} step
 * @returns {[subject: Subject | undefined, text: string]}
 */
function readStep(step) {
  const subject = NAMES.numbered[typeof step === "number" ? step : step[0]];
  return [subject, typeof step === "number" ? subject?.spelling ?? "" : step[1]];
}

/**
 * @param {string} text As a sentence has it, which may have `...` for some of a long name.
 * @param {Subject} subject
 * @returns {boolean}
 */
function mayStandFor(text, subject) {
  const [first, ...rest] = text.split("...");
  if (!rest.length) return NAMES.spellings.get(text)?.includes(subject) ?? false;
  return subject.name.startsWith(first) && subject.name.endsWith(rest[rest.length - 1]);
}

/**
 * A sentence has only the text of a name.
 * @param {string} text
 * @param {Subject | undefined} topic What the sentence is about.
 * @returns {Subject[]} All that it may mean.
 */
function meaningsOf(text, topic) {
  if (topic && mayStandFor(text, topic)) return [topic];
  const file = /:\d+$/.test(text) && !NAMES.spellings.has(text) ? NAMES.only(text.replace(/:\d+$/, ""), ["file"]) : undefined;
  // A source has no cost as a file, and is then meant as a unit.
  const all = file ? [file] : NAMES.spellings.get(text) ?? [];
  const costly = all.length > 1 ? all.filter(({ ns }) => ns) : all;
  const rows = DATA.whyTables.flatMap(([key]) => topic?.answer?.[key] ?? []);
  const evidence = new Set(rows.flatMap(([, , ...steps]) => steps.map((step) => readStep(step)[0])));
  return costly.some((subject) => evidence.has(subject)) ? costly.filter((subject) => evidence.has(subject)) : costly;
}

/**
 * A name that may mean several things leads to the list of them.
 * @param {unknown} sentence
 * @param {Subject} [topic]
 * @returns {(Node | string)[]}
 */
function withLinks(sentence, topic) {
  return withCode(sentence, (text, code) => {
    const meanings = meaningsOf(text, topic);
    return meanings.length > 1 ? makeLink(addressOf("search", { for: text }), code) : linkTo(meanings[0], code);
  });
}

/**
 * @param {Element} view
 * @returns {HTMLElement[]} A note on `<$>`, if it has any.
 */
function explainSets(view) {
  return view.textContent?.includes("<$>") ? [makeHint(ANY_ARGUMENTS)] : [];
}

/**
 * @param {...string} words Those that follow `ccprof`.
 * @returns {string} The command, on the profile that this page was made from.
 */
function commandOf(...words) {
  return ["ccprof", ...words, ...(DATA.profile ? [DATA.profile] : [])].map(quoteForShell).join(" ");
}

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
