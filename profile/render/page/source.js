// The lines of source around a place, with its cost beside them.

/** @typedef {{state: "same" | "changed" | "unsure", lines: Record<string, string>}} SourceData */

const CONTEXT_LINES = 3;

/**
 * @param {unknown} file
 * @param {unknown} line
 * @param {number} ns
 * @returns {HTMLElement[]} Nothing, if the page was made without them.
 */
function makeSource(file, line, ns) {
  const source = DATA.sources && Object.keys(DATA.sources).includes(String(file)) ? DATA.sources[String(file)] : undefined;
  if (!source || !line) return [];
  if (source.state === "changed") return [make("p", "stale", make("code", "", String(file)), " has changed since it was recorded, so its lines are not shown.")];
  if (source.lines[Number(line)] === undefined) return [];
  const near = Object.entries(source.lines).filter(([number]) => Math.abs(Number(number) - Number(line)) <= CONTEXT_LINES);
  const listing = make("pre", "source");
  for (const [number, text] of near) {
    const cost = Number(number) === Number(line) ? formatTime(ns) : "";
    listing.append(make("div", cost ? "here" : "", make("span", "cost", cost), make("span", "number", number), text));
  }
  const doubt = make("p", "stale", "ccprof cannot tell if this file has changed since it was recorded. If so, the cost may be beside the wrong line.");
  return source.state === "unsure" ? [listing, doubt] : [listing];
}
