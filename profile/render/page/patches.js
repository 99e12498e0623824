// The patches of `tune`, each with what it saves and what it costs.

/**
 * @typedef {{before: number, after: number}} Pair
 * @typedef {{kind: string, name: string, reason: string, program: string, measured_ns: number, margin_ns: number,
 *   price?: Record<"edit_ns" | "wall_ns" | "peak_rss_bytes", Pair>}} Fix
 * @typedef {{fix: Fix, subject: string, path: string, text: string, isCut: boolean}} Patch
 */

const LONGEST_OPEN_PATCH = 60;

/**
 * @param {Fix} fix
 * @param {number} cpuNs Of the whole build.
 * @returns {[string, string][]}
 */
function figuresOfFix({ measured_ns, margin_ns, price, program }, cpuNs) {
  const saving = measured_ns > margin_ns
    ? `${formatTime(measured_ns)} (${formatShare(measured_ns, cpuNs)}) ± ${formatTime(margin_ns)}` : "too little to time";
  /** @type {[string, Pair | undefined, (value: number) => string][]} */
  const prices = [["The average edit", price?.edit_ns, formatTime], ["The least wall time", price?.wall_ns, formatTime], ["The largest step's memory", price?.peak_rss_bytes, formatBytes]];
  const known = prices.flatMap(/** @returns {[string, string][]} */ ([name, pair, format]) => (pair?.before ? [[name, `${format(pair.before)} → ${format(pair.after)}`]] : []));
  return [["A clean build saves", saving], ...known, ["The program is", program]];
}

/**
 * @param {string[]} lines
 * @returns {HTMLElement}
 */
function makeChanges(lines) {
  const listing = make("pre", "patch");
  // A line that is removed can look like the head of a file, so hunks are counted out.
  let left = 0;
  for (const line of lines) {
    const hunk = left > 0 ? null : line.match(/^@@ -\d+(?:,(\d+))? \+\d+(?:,(\d+))? @@/);
    const kind = left > 0 ? { "+": "added", "-": "removed" }[line[0]] ?? "" : hunk ? "hunk" : "file";
    left = hunk ? Number(hunk[1] ?? 1) + Number(hunk[2] ?? 1) : left - (left > 0 && line[0] !== "\\" ? (kind ? 1 : 2) : 0);
    listing.append(make("div", kind, line || " "));
  }
  return listing;
}

/**
 * @param {Patch} patch
 * @param {number} cpuNs
 * @returns {HTMLElement}
 */
function makePatch({ fix, subject, path, text, isCut }, cpuNs) {
  const lines = text.replace(/\n$/, "").split("\n");
  const summary = make("summary", "", make("code", "", path), `, ${formatMany(lines.length, "line")}${isCut ? " of more" : ""}`);
  const details = Object.assign(make("details", "", summary, makeChanges(lines)), { open: lines.length <= LONGEST_OPEN_PATCH });
  const section = makeSection(subject || `${fix.kind} ${fix.name}`, makeFigures("small", figuresOfFix(fix, cpuNs)), make("p", "", ...withCode(fix.reason)), details);
  if (!isCut) section.firstChild?.after(makeCopyButton(text, "the patch"));
  return Object.assign(section, { className: "fix" });
}
