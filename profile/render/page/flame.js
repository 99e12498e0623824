// Time summed over all units, by the stack of scopes, of includes, or of templates.

/** @type {Record<string, [base: string, kind: string]>} */
const FLAMES = {
  Scopes: ["the time of all processes", "template"],
  Headers: ["the time in all headers", "file"],
  Templates: ["the time in all templates", "template"],
};

/**
 * @param {Record<string, string>} choices
 * @returns {HTMLElement[]}
 */
function showFlame(choices) {
  const titles = Object.keys(FLAMES).filter((title) => DATA.flames[title].length);
  if (!titles.length) return [makeSection("Flame graph", makeAbsence("scopes"))];
  const chosen = titles.includes(choices.of) ? choices.of : titles[0];
  const [base, preferred] = FLAMES[chosen];
  /** @type {Bar[][]} */
  const rows = [];
  for (const [row, start, length, kind, label] of DATA.flames[chosen]) {
    (rows[row] ??= []).push({ start, length, kind, label, subject: () => names().resolve(label, preferred) });
  }
  const extent = rows[0].reduce((sum, bar) => Math.max(sum, bar.start + bar.length), 10);
  const chart = new Chart({
    extent, label: "Time summed over all units", hasAxis: false,
    place: (bar) => `${formatShare(bar.length, extent)} of ${base}`,
    rowsAt: (from, span, pixel) =>
      rows.map((row) => row.filter((bar) => isInSight(bar, from, span) && bar.length >= pixel)).filter((row) => row.length),
  });
  const tabs = makeTabs("flame", titles.map((title) => [title, { of: title }, title === chosen]));
  const hasSets = rows.some((row) => row.some(({ label }) => label.includes("<$>")));
  return [makeSection("Flame graph", tabs, ...chart.elements(), makeHint(`What is too thin to see is left out.${hasSets ? ` ${ANY_ARGUMENTS}` : ""}`))];
}
