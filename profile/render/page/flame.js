// Time summed over all units, by the stack of scopes, of includes, or of templates.

/** @typedef {[row: number, start: number, length: number, kind: string, label: string, subject: number]} FlameData */

/** @type {Record<string, string>} What each graph's shares are of. */
const FLAMES = { Scopes: "all processes", Headers: "all headers", Templates: "all templates" };

/**
 * @param {Record<string, string>} choices
 * @returns {HTMLElement[]}
 */
function showFlame(choices) {
  const titles = Object.keys(FLAMES).filter((title) => DATA.flames[title].length);
  if (!titles.length) return [makeSection("Flame graph", makeAbsence("scopes"))];
  const chosen = titles.includes(choices.of) ? choices.of : titles[0];
  const extent = DATA.flames[chosen].reduce((most, [, start, length]) => Math.max(most, start + length), SHORTEST_SPAN);
  /** @type {ChartRow[]} */
  const rows = [];
  DATA.flames[chosen].forEach(([row, start, length, kind, label, number], index) => {
    const subject = NAMES.numbered[number];
    /** @type {BarFacts["figures"]} */
    const whole = subject?.ns ? [["on all paths", formatTime(subject.ns)]] : [];
    /** @returns {BarFacts} */
    const describe = () => ({
      names: [[label, subject]],
      figures: [["on this path", formatTime(length * 1000)], [`of the time in ${FLAMES[chosen]}`, formatShare(length, extent)], ...whole],
    });
    (rows[row] ??= { bars: [] }).bars.push({ id: String(index), start, length, kind, label, describe });
  });
  const chart = new Chart({ extent, label: "Time summed over all units", hasAxis: false, rowsWith: () => rows });
  const tabs = makeTabs("flame", titles.map((title) => [title, { of: title }, title === chosen]));
  const hasSets = rows.some(({ bars }) => bars.some(({ label }) => label.includes("<$>")));
  return [makeSection("Flame graph", tabs, ...chart.elements(), makeHint(`What is too thin to see is left out.${hasSets ? ` ${ANY_ARGUMENTS}` : ""}`))];
}
