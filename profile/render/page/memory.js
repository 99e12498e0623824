// The tracks of memory above the timeline, which zoom and pan with it.

/**
 * Times are microseconds, and each value holds until the next.
 * @typedef {[time: number, value: number][]} Steps
 * @typedef {{bytes: Steps, held: Steps}} MemoryData
 * @typedef {{elements: HTMLElement[], follow: (from: number, span: number) => void}} Track
 */

const TRACK_HEIGHT = "36px";

/**
 * @param {Steps} steps
 * @param {string} colour
 * @param {(value: number) => string} describe Is given the highest value in sight.
 * @returns {Track}
 */
function makeTrack(steps, colour, describe) {
  const top = steps.reduce((most, [, value]) => Math.max(most, value), 0);
  const caption = make("p", "legend");
  const area = make("div", "track");
  Object.assign(area.style, { height: TRACK_HEIGHT, background: `var(--${colour})` });
  const follow = (/** @type {number} */ from, /** @type {number} */ span) => {
    const across = (/** @type {number} */ time) => Math.min(Math.max((100 * (time - from)) / span, 0), 100);
    const corners = ["0% 100%"];
    let highest = 0;
    steps.forEach(([time, value], index) => {
      const [left, right] = [across(time), across(steps[index + 1]?.[0] ?? Infinity)];
      if (left === right) return;
      highest = Math.max(highest, value);
      const down = 100 - (100 * value) / top;
      corners.push(...(corners.length > 1 ? [] : [`${left}% 100%`]), `${left}% ${down}%`, `${right}% ${down}%`);
    });
    area.style.clipPath = `polygon(${[...corners, "100% 100%"].join()})`;
    caption.textContent = describe(highest);
  };
  return { elements: top ? [caption, area] : [], follow };
}

/**
 * @param {MemoryData} memory
 * @returns {Track}
 */
function makeMemoryTracks(memory) {
  const tracks = [
    makeTrack(memory.bytes, "backend", (bytes) => `Memory: up to ${formatBytes(bytes)}`),
    makeTrack(memory.held, "link", (jobs) => `Jobs held back for lack of memory: up to ${formatCount(jobs)}`),
  ];
  return {
    elements: tracks.flatMap((track) => track.elements),
    follow: (from, span) => tracks.forEach((track) => track.follow(from, span)),
  };
}
