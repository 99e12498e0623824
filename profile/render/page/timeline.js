// One timeline, from the build down to a template: tracks of values, the processes, and the inside of one compile.

/**
 * Times are microseconds, and text is an index of `labels`. Track 0 has the headers, and the others are threads.
 * @typedef {[track: number, depth: number, offset: number, length: number, waits: number, about: number,
 *   detail?: number, step?: number, stepName?: number, kind?: number]} InnerData
 * @typedef {[lane: number, depth: number, start: number, length: number, kind: number, label: number,
 *   outputOrCommand: number, isCritical: boolean, work: number, subject: number, unit: number, inside: InnerData[]]} ProcessData
 * @typedef {{title: string, findingKind: string, type: keyof typeof NUMBER_FORMATS, ceiling: number, keepsPeaks: boolean,
 *   slice_ns: number, spans: [start: number, length: number, value: number][]}} TrackData
 * @typedef {{labels: string[], processes: ProcessData[], tracks: TrackData[], drawn: number, least_ns: number}} TimelineData
 * @typedef {Bar & {lane: number, depth: number, unit: number, subject?: Subject, inside: InnerData[]}} ProcessBar
 */

/** @type {Record<string, string>} What a subject's cost is of, if not of all its bars. */
const WHOLE_COSTS = {
  "template set": "all its instances, ", "function set": "all its instances, ", item: "without the items inside it, ",
};

/**
 * @param {number} start
 * @param {number} length
 * @param {number} work
 * @returns {[string, string][]}
 */
function timesOfBar(start, length, work) {
  return [["from", formatTime(start * 1000)], ["elapsed", formatTime(length * 1000)], ["cost, without waits for a core", formatTime(work * 1000)]];
}

/**
 * @param {ProcessBar} process
 * @param {InnerData} data
 * @param {number} index
 * @returns {Bar}
 */
function innerBar(process, [track, , offset, length, waits, about, detail = 0, step = 0, stepName = 0, kind = 0], index) {
  const { labels } = DATA.timeline;
  const subject = NAMES.numbered[about];
  const start = process.start + offset;
  /** @type {BarFacts["names"]} */
  const names = track ? [[labels[detail], subject], [labels[stepName], NAMES.numbered[step]]] : [[subject?.spelling ?? "", subject]];
  const named = names.filter(([text]) => text);
  const isOwnLabel = !track || labels[kind] === "template";
  const describe = () => {
    const figures = timesOfBar(start, length, length - waits);
    const whole = named[0][1];
    if (whole?.ns) figures.push([`${WHOLE_COSTS[whole.kind] ?? ""}in the whole build`, formatTime(whole.ns)]);
    return { names: named, figures, note: waits < 0 ? "Its cost has its lexing, which ran earlier." : "" };
  };
  const label = isOwnLabel ? named[0][0] : named.map(([text]) => text).reverse().join(" ");
  return { id: `${process.id}.${index}`, start, length, kind: track ? labels[kind] : "library", label, describe };
}

/**
 * Threads that never overlap share their rows.
 * @param {Bar[][][]} threads For each, its bars by depth.
 * @returns {Bar[][][]}
 */
function shareThreads(threads) {
  const spans = threads.map((rows) => rows.flat().reduce(
    ({ start, end }, bar) => ({ rows, start: Math.min(start, bar.start), end: Math.max(end, bar.start + bar.length) }), { rows, start: Infinity, end: 0 }));
  /** @type {{rows: Bar[][], end: number}[]} */
  const shared = [];
  for (const { rows, start, end } of spans.sort((a, b) => a.start - b.start)) {
    const free = shared.find((other) => other.end <= start) ?? shared[shared.push({ rows: [], end: 0 }) - 1];
    rows.forEach((bars, depth) => (free.rows[depth] = [...(free.rows[depth] ?? []), ...bars]));
    free.end = end;
  }
  return shared.map(({ rows }) => rows);
}

/**
 * @param {ProcessBar} opened
 * @returns {ChartRow[]} Those of all the steps of its unit.
 */
function innerRows(opened) {
  /** @type {Map<string, Bar[][]>} */
  const threads = new Map();
  /** @type {Bar[][]} */
  const headers = [];
  for (const process of processBars().filter(({ unit }) => unit === opened.unit)) {
    process.inside.forEach((data, index) => {
      const [track, depth] = data;
      const rows = track ? threads.get(`${process.id} ${track}`) ?? [] : headers;
      if (track) threads.set(`${process.id} ${track}`, rows);
      (rows[depth] ??= []).push(innerBar(process, data, index));
    });
  }
  const name = opened.subject?.shown ?? opened.label;
  const titled = (/** @type {Bar[][]} */ rows, /** @type {string} */ title) =>
    rows.filter(Boolean).map((bars, index) => ({ bars, isInner: true, title: index ? "" : title }));
  const scopes = shareThreads([...threads.values()]).flatMap((rows, index) => titled(rows, index ? "Other threads" : `Inside ${name}`));
  return [...scopes, ...titled(headers, "Its headers")];
}

/** @type {ProcessBar[] | undefined} */
let allProcesses;

/** @returns {ProcessBar[]} In order of time. */
function processBars() {
  if (allProcesses) return allProcesses;
  const { labels, processes } = DATA.timeline;
  const seenInside = new Set(processes.filter((process) => process[11].length).map((process) => process[10]));
  allProcesses = processes.map(([lane, depth, start, length, kind, label, note, isCritical, work, number, unit, inside], index) => {
    const subject = NAMES.numbered[number];
    /** @returns {BarFacts} */
    const describe = () => ({
      names: [[labels[label], subject]], figures: timesOfBar(start, length, work).slice(0, work ? 3 : 2),
      note: [isCritical && "On the critical path.", labels[note]].filter(Boolean).join(" "),
    });
    const isOpener = unit > 0 && seenInside.has(unit);
    return { id: `p${index}`, lane, depth, start, length, kind: labels[kind], label: labels[label], isCritical, isOpener, unit, subject, inside, describe };
  });
  return allProcesses.sort((a, b) => a.start - b.start);
}

/**
 * @param {TrackData} track
 * @param {number} number
 * @returns {ChartRow}
 */
function trackRow({ title, type, ceiling, keepsPeaks, slice_ns, spans }, number) {
  const format = (/** @type {number} */ value) => NUMBER_FORMATS[type](Math.round(value * 10) / 10);
  const peak = spans.reduce((most, [, , value]) => Math.max(most, value), 0);
  const bars = spans.map(([start, length, value], index) => {
    const label = `${format(value)}${ceiling ? ` of ${format(ceiling)}` : ""}`;
    /** @returns {BarFacts} */
    const describe = () => ({ names: [[`${title}: ${label}`]], figures: timesOfBar(start, length, 0).slice(0, 2) });
    return { id: `t${number}.${index}`, start, length, kind: "track", label, level: value / Math.max(ceiling, peak), describe };
  });
  const slices = slice_ns ? ` (the ${keepsPeaks ? "highest" : "mean"} of each ${formatTime(slice_ns)})` : "";
  return { bars, title: `${title}, ${ceiling ? `of ${format(ceiling)}` : `up to ${format(peak)}`}${slices}` };
}

/** @returns {(open: string) => ChartRow[]} The opened compile's inside lies just below its lane. */
function timelineRows() {
  const tracks = DATA.timeline.tracks.map(trackRow);
  /** @type {Bar[][][]} */
  const lanes = [];
  for (const process of processBars()) ((lanes[process.lane] ??= [])[process.depth] ??= []).push(process);
  return (open) => {
    const opened = processBars().find(({ id, isOpener }) => id === open && isOpener);
    const rows = lanes.flatMap((depths, lane) => [
      ...depths.filter(Boolean).map((bars) => /** @type {ChartRow} */ ({ bars })), ...(opened?.lane === lane ? innerRows(opened) : []),
    ]);
    if (tracks.length) rows[0].title = "Processes";
    return [...tracks, ...rows];
  };
}

/**
 * @param {ProcessBar[]} bars
 * @returns {ProcessBar | undefined}
 */
function longestOf(bars) {
  return bars.length ? bars.reduce((longest, bar) => (bar.length > longest.length ? bar : longest)) : undefined;
}

/**
 * @param {Subject} unit
 * @returns {string | undefined}
 */
function addressOnTimeline(unit) {
  const bar = longestOf(processBars().filter(({ subject }) => subject === unit));
  return bar && addressOf("timeline", { ...rangeAround(bar), bar: bar.id, open: bar.isOpener ? bar.id : "" });
}

/** @returns {HTMLElement} */
function makeTimeline() {
  const { build, timeline } = DATA;
  if (!timeline.processes.length) return makeSection("Timeline", makeAbsence("times of processes"));
  const openers = processBars().filter(({ isOpener }) => isOpener);
  const chart = new Chart({
    extent: Math.max(build.wall_ns / 1000, SHORTEST_SPAN), label: "Each process of the build over time", hasAxis: true, rowsWith: timelineRows(),
    open: new Set(openers.map(({ unit }) => unit)).size === 1 ? longestOf(openers)?.id : undefined,
    landmark: longestOf(processBars().filter(({ isCritical, unit }) => isCritical && unit)),
  });
  const missing = build.processes - timeline.drawn;
  const notes = [
    openers.length && "A compile that you zoom to opens its scopes and headers.",
    timeline.least_ns && `Those that cost under ${formatTime(timeline.least_ns)} are left out: \`${commandOf("export", "--format", "chrome", "-o", "trace.json")}\` has all, for Perfetto.`,
    missing > 0 && `${formatCount(missing)} short or deeply nested processes have no bar of their own.`,
  ];
  return makeSection("Timeline", ...chart.elements(), makeHint(notes.filter(Boolean).join(" ")));
}
