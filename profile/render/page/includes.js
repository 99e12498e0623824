// Who includes a file, and what it includes. Each is a step either way.

/**
 * @typedef {[includer: number, line: number, header: number, units: number, microseconds: number]} EdgeData
 * @typedef {{edges: EdgeData[], leftOut: number}} IncludeData The costliest come first. The command line is includer 0.
 */

const FIRST_EDGES = 25;

/**
 * @param {string} key
 * @param {string} title
 * @param {EdgeData[]} edges
 * @param {(edge: EdgeData) => [subject: Subject | undefined, text: string]} describe
 * @returns {HTMLElement}
 */
function makeGraphSide(key, title, edges, describe) {
  const [shown, footer] = firstOf(edges, key, FIRST_EDGES, "line");
  const name = nameMaker(shown.map((edge) => describe(edge)[1]), 2 * LONGEST_CELL);
  const nodes = shown.map((edge) => {
    const [subject, text] = describe(edge);
    const [, , , units, microseconds] = edge;
    return make("li", "", linkTo(subject, name(text)), make("small", "", `${microseconds ? formatTime(microseconds * 1000) : "read before"}, ${formatMany(units, "unit")}`));
  });
  return make("div", key, make("h3", "", title), nodes.length ? make("ul", "", ...nodes) : makeHint("Nothing"), footer);
}

/**
 * @param {Subject} file
 * @returns {HTMLElement | undefined} None if the recording has no line that includes it, or that it has.
 */
function makeIncludeGraph(file) {
  const { edges, leftOut } = DATA.includes;
  const inward = edges.filter(([, , header]) => NAMES.numbered[header] === file);
  const outward = edges.filter(([includer]) => NAMES.numbered[includer] === file);
  if (!inward.length && !outward.length) return undefined;
  const graph = make("div", "graph",
    makeGraphSide("includers", "Included by", inward, ([number, line]) => {
      const includer = NAMES.numbered[number];
      return [includer, includer ? `${includer.spelling}:${line}` : "the command line"];
    }),
    make("div", "centre", makeName(file.spelling)),
    makeGraphSide("headers", "Includes", outward, ([, , number]) => readStep(number)));
  const cut = leftOut ? ` The build's ${formatCount(leftOut)} cheapest lines did not fit in this page; \`--top 0\` puts in all.` : "";
  return makeSection("Its includes", graph, makeHint(`A line has the time of the visits that it is the first to make, and the units that have it.${cut}`));
}
