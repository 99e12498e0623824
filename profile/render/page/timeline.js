// One timeline, from the build down to a template: a compile opens once it is wide enough.

/**
 * Times are microseconds, and text is an index of `labels`.
 * @typedef {[track: number, depth: number, offset: number, length: number, kind: number, name: number, detail: number]} InnerData
 * @typedef {[lane: number, depth: number, start: number, length: number, kind: number, label: number,
 *   outputOrCommand: number, isCritical: boolean, inside: InnerData[]]} ProcessData
 * @typedef {{labels: string[], processes: ProcessData[], idle: [start: number, length: number, cores: number][],
 *   drawn: number, shortest_ns: number, memory: MemoryData}} TimelineData
 * @typedef {Bar & {lane: number, depth: number, inside: InnerData[], tracks?: Bar[][][]}} ProcessBar
 */

// Of the chart's width, for a process to open.
const OPENING_SHARE = 0.4;
const THINNEST_PIXELS = 3;

/**
 * @param {string} name A function or a template, with its arguments.
 * @returns {string} Roughly, its set's name.
 */
function setOf(name) {
  let depth = 0;
  let set = "";
  for (const letter of name.replace(/\(.*/, "")) {
    if (letter === ">") depth--;
    if (depth <= 0) set += letter === "<" ? "<$" : letter;
    if (letter === "<") depth++;
  }
  return set;
}

/**
 * @param {ProcessBar} process
 * @returns {Bar[][][]} For each track, its rows. The headers come last.
 */
function tracksOf(process) {
  if (process.tracks) return process.tracks;
  const { labels } = DATA.timeline;
  /** @type {Map<number, Bar[][]>} */
  const tracks = new Map();
  for (const [track, depth, offset, length, kind, step, detail] of [...process.inside].sort((a, b) => a[2] - b[2])) {
    const rows = tracks.get(track) ?? [];
    tracks.set(track, rows);
    const [name, about] = [labels[step], labels[detail]];
    const isAbout = about && (!track || labels[kind] === "template");
    (rows[depth] ??= []).push({
      start: process.start + offset, length, kind: labels[kind], label: isAbout ? about : `${name} ${about}`.trim(),
      note: isAbout ? name : "",
      subject: () => names().resolve(about) ?? names().resolve(setOf(about)) ?? names().resolve(name),
    });
  }
  // Threads that never overlap share their rows.
  /** @type {{rows: Bar[][], end: number}[]} */
  const shared = [];
  for (const [, rows] of [...tracks].filter(([track]) => track)) {
    const all = rows.flat();
    const start = all.reduce((first, bar) => Math.min(first, bar.start), Infinity);
    if (!shared.some(({ end }) => end <= start)) shared.push({ rows: [], end: 0 });
    const free = shared.find(({ end }) => end <= start) ?? shared[0];
    rows.forEach((row, depth) => (free.rows[depth] = [...(free.rows[depth] ?? []), ...row]));
    free.end = all.reduce((last, bar) => Math.max(last, bar.start + bar.length), 0);
  }
  return (process.tracks = [...shared.map(({ rows }) => rows), tracks.get(0) ?? []]);
}

/** @type {ProcessBar[] | undefined} */
let allProcesses;

/** @returns {ProcessBar[]} In order of time. */
function processBars() {
  const { labels, processes } = DATA.timeline;
  return (allProcesses ??= processes
    .map(([lane, depth, start, length, kind, label, note, isCritical, inside]) => ({
      lane, depth, start, length, kind: labels[kind], label: labels[label], note: labels[note], isCritical, inside,
      subject: () => names().spellings.get(labels[label])?.find(({ kind, at }) => kind === "unit" && at.startsWith(labels[note])),
    }))
    .sort((a, b) => a.start - b.start));
}

/**
 * @param {Bar[]} idle
 * @param {number} from
 * @param {number} span
 * @param {number} pixel
 * @returns {Bar[][]}
 */
function timelineRows(idle, from, span, pixel) {
  /** @type {{rows: Bar[][], inner: Bar[][]}[]} */
  const lanes = [];
  for (const process of processBars().filter((bar) => isInSight(bar, from, span))) {
    const lane = (lanes[process.lane] ??= { rows: [], inner: [] });
    (lane.rows[process.depth] ??= []).push(process);
    const shown = Math.min(process.start + process.length, from + span) - Math.max(process.start, from);
    if (shown < OPENING_SHARE * span) continue;
    const rows = tracksOf(process).flat().map((row) => row.filter((bar) => isInSight(bar, from, span) && bar.length >= pixel));
    rows.filter((row) => row.some((bar) => bar.length >= THINNEST_PIXELS * pixel))
      .forEach((row, index) => (lane.inner[index] = [...(lane.inner[index] ?? []), ...row]));
  }
  const rows = lanes.flatMap((lane) => [...lane.rows.filter(Boolean), ...lane.inner]);
  return idle.length ? [idle.filter((bar) => isInSight(bar, from, span)), ...rows] : rows;
}

/** @returns {HTMLElement} */
function makeTimeline() {
  const { build, timeline } = DATA;
  if (!timeline.processes.length) return makeSection("Timeline", makeAbsence("times of processes"));
  const idle = build.cores > 1 ? [...timeline.idle].sort((a, b) => a[0] - b[0]) : [];
  const idleBars = idle.map(([start, length, cores]) => ({
    start, length, kind: "idle", label: `${cores} of ${build.cores} cores idle`, subject: () => undefined,
  }));
  const memory = makeMemoryTracks(timeline.memory);
  const chart = new Chart({
    extent: Math.max(build.wall_ns / 1000, 10), label: "Each process of the build over time", hasAxis: true,
    place: (bar) => `from ${formatTime(bar.start * 1000)}`,
    rowsAt: (from, span, pixel) => (memory.follow(from, span), timelineRows(idleBars, from, span, pixel)),
  });
  const cut = timeline.shortest_ns
    ? ` To keep this page small, scopes under ${formatTime(timeline.shortest_ns)} are left out: ` +
      "`ccprof export --format chrome` has all, for Perfetto."
    : "";
  const missing = build.processes - timeline.drawn;
  const unseen = missing > 0 ? ` ${formatCount(missing)} short or deeply nested processes have no bar of their own.` : "";
  const section = makeSection("Timeline", ...chart.elements(), make("p", "hint", ...withCode(`A compile opens its scopes and headers as you zoom into it.${cut}${unseen}`)));
  section.querySelector(".chart")?.prepend(...memory.elements);
  section.id = "timeline";
  return section;
}
