// Figures and words as people read them.

const NUMBER_FORMATS = { count: formatCount, time: formatTime, bytes: formatBytes };

/**
 * @param {number} value
 * @param {string} unit
 * @returns {string}
 */
function withUnit(value, unit) {
  return value.toFixed(value < 9.95 ? 1 : 0) + unit;
}

/**
 * @param {number} ns
 * @returns {string}
 */
function formatTime(ns) {
  const seconds = ns / 1e9;
  if (seconds >= 7200) return withUnit(seconds / 3600, " h");
  if (seconds >= 300) return withUnit(seconds / 60, " min");
  if (seconds >= 0.9995) return seconds.toFixed(seconds < 9.995 ? 2 : seconds < 99.95 ? 1 : 0) + " s";
  if (ns >= 99500) return withUnit(ns / 1e6, " ms");
  return ns > 0 ? withUnit(ns / 1e3, " µs") : "0";
}

/**
 * @param {number} bytes
 * @returns {string}
 */
function formatBytes(bytes) {
  const megabytes = bytes / 2 ** 20;
  return megabytes >= 1000 ? withUnit(megabytes / 1024, " GB") : withUnit(megabytes, " MB");
}

/**
 * @param {number} count
 * @returns {string}
 */
function formatCount(count) {
  return count.toLocaleString("en-US");
}

/**
 * @param {number} part
 * @param {number} whole
 * @returns {string}
 */
function formatShare(part, whole) {
  return withUnit(whole ? (100 * part) / whole : 0, "%");
}

/**
 * @param {number} count
 * @param {string} noun
 * @returns {string}
 */
function formatMany(count, noun) {
  return `${formatCount(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/**
 * @param {string} word
 * @returns {string} As a shell must be given it.
 */
function quoteForShell(word) {
  return /^[\w./:+=@,-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

/**
 * @param {string} folder Where the build ran.
 * @returns {string} A folder to build in says nothing of the project, and so the one above it does.
 */
function projectOf(folder) {
  return folder.split("/").filter((name) => name && !/^(_?build(dir)?|build[-_.].*|cmake-build-.*|out|debug|release)$/i.test(name)).pop() ?? "build";
}
