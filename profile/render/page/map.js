// The source tree as a map, in which a file's area is its cost, or what an edit to it costs.

/**
 * @typedef {{name: string, path: string, ns: number, children: Map<string, Folder>, kind: string, subject?: Subject,
 *   ranks?: [first: number, end: number], largest?: string}} Folder One with `ranks` stands for so many of the children at `path`, largest first.
 * @typedef {[x: number, y: number, width: number, height: number]} Box
 */

// In pixels. It also bounds the number of tiles, and so the time to draw them.
const SMALLEST_AREA = 2000;
const TITLE_HEIGHT = 22;
// So many of the open folder's largest are drawn, however small.
const ALWAYS_DRAWN = 20;

/** @type {Record<string, [tab: string, what: string, legend: string]>} Only the sources' times add up. */
const MAPS = {
  "": ["Sources", "compiles", "A source's area is its compile's time."],
  header: ["Headers", "headers of yours", "A header's area is its time in all units, with what it includes. So they overlap, and a folder has no figure."],
  edit: ["Edits", "costs of edits", "A file's area is the time of all that touching it runs again. Files share units, so a folder has no figure."],
};

/**
 * @param {string} by
 * @returns {[way: string[], ns: number, kind: string, subject: Subject | undefined][]} A source that is compiled twice is a folder.
 */
function filesOfMap(by) {
  if (by) {
    const rows = by === "edit" ? rowsOf("rebuild_costs") : rowsOf("headers").filter(({ system }) => !system);
    return rows.map((row) => [row.name.split("/"), timeOf(row), "own", NAMES.ofRows.get(row)]);
  }
  const rows = rowsOf("units").filter(({ kind }) => kind !== "link");
  const isRepeated = repeatedIn(rows.map(titleOf));
  return rows.map((row, index) => {
    const subject = NAMES.ofRows.get(row);
    const build = isRepeated(titleOf(row)) ? [subject?.at || String(row.output || index)] : [];
    return [[...(row.is_dependency ? ["dependencies"] : []), ...titleOf(row).split("/"), ...build], timeOf(row), row.is_dependency ? "library" : "compile", subject];
  });
}

/**
 * @param {string} by
 * @returns {Folder}
 */
function treeOfMap(by) {
  /** @type {Folder} */
  const top = { name: "", path: "", ns: 0, children: new Map(), kind: "tool" };
  for (const [way, ns, kind, subject] of filesOfMap(by)) {
    let at = top;
    top.ns += ns;
    for (const name of way.filter(Boolean)) {
      const child = at.children.get(name) ?? { name, path: `${at.path}/${name}`, ns: 0, children: new Map(), kind: "tool" };
      at.children.set(name, child);
      at = child;
      at.ns += ns;
    }
    Object.assign(at, { kind, subject: at.subject ?? subject });
  }
  return top;
}

/**
 * Lays them in strips along the shorter side, each as long as its tiles get squarer.
 * @param {Folder[]} folders Largest first.
 * @param {Box} box
 * @returns {[Folder, Box][]}
 */
function squarify(folders, [x, y, width, height]) {
  const scale = (width * height) / folders.reduce((sum, { ns }) => sum + ns, 0);
  /** @type {[Folder, Box][]} */
  const tiles = [];
  for (let first = 0, end = 0; first < folders.length; first = end) {
    const side = Math.min(width, height);
    let area = 0;
    for (let worst = Infinity; end < folders.length; end++) {
      const thickness = (area + folders[end].ns * scale) / side;
      const ratio = Math.max((folders[first].ns * scale) / thickness ** 2, thickness ** 2 / (folders[end].ns * scale));
      if (ratio > worst) break;
      worst = ratio;
      area = thickness * side;
    }
    const thickness = area / side;
    let offset = 0;
    for (const folder of folders.slice(first, end)) {
      const length = (folder.ns * scale) / thickness;
      tiles.push([folder, width >= height ? [x, y + offset, thickness, length] : [x + offset, y, length, thickness]]);
      offset += length;
    }
    if (width >= height) [x, width] = [x + thickness, width - thickness];
    else [y, height] = [y + thickness, height - thickness];
  }
  return tiles;
}

/**
 * @param {Folder} folder
 * @returns {Folder} The first below it that has more than one thing, under the whole way's name.
 */
function pastLoneFolders(folder) {
  const [only] = folder.children.values();
  if (folder.children.size !== 1 || !only.children.size) return folder;
  return pastLoneFolders({ ...only, name: `${folder.name}/${only.name}` });
}

/**
 * @param {Folder} folder
 * @returns {Folder[]} Largest first.
 */
function childrenOf({ children, ranks = [0, Infinity] }) {
  return [...children.values()].filter(({ ns }) => ns).sort((a, b) => b.ns - a.ns).slice(...ranks).map(pastLoneFolders);
}

/**
 * What is too small to draw goes into groups, each of which can be drawn whole once it is opened.
 * @param {Folder} parent
 * @param {number} area That it has.
 * @param {number} wholeArea
 * @returns {Folder[]}
 */
function tilesOf(parent, area, wholeArea) {
  const children = childrenOf(parent);
  const offset = parent.ranks?.[0] ?? 0;
  let rest = children.reduce((sum, { ns }) => sum + ns, 0);
  const least = (rest * SMALLEST_AREA) / area;
  const tiles = [];
  for (let first = 0, end = 1; first < children.length; first = end++) {
    let ns = children[first].ns;
    const isDrawn = ns >= least || first < (area === wholeArea ? ALWAYS_DRAWN : 1);
    const fits = () => ns < least || rest - ns < least || children[end].ns * wholeArea >= (ns + children[end].ns) * SMALLEST_AREA;
    while (!isDrawn && end < children.length && fits()) ns += children[end++].ns;
    rest -= ns;
    /** @type {[number, number]} */
    const ranks = [offset + first, offset + end];
    tiles.push(end - first === 1 ? children[first] : { ...parent, name: `${formatCount(end - first)} smaller`, ns, kind: "tool", ranks, largest: children[first].name });
  }
  return tiles.sort((a, b) => b.ns - a.ns);
}

/**
 * @param {Folder} folder
 * @param {string} by
 * @param {Node} content
 * @returns {Node}
 */
function linkToFolder({ path, children, ranks, subject }, by, content) {
  return children.size ? makeLink(addressOf("map", { by, in: path, ranks: ranks?.join("-") }), content) : linkTo(subject, content);
}

/**
 * @param {Folder} folder
 * @param {string} by
 * @returns {string}
 */
function timeOfFolder({ children, ns }, by) {
  return by && children.size ? "" : formatTime(ns);
}

/**
 * @param {HTMLElement} map
 * @param {Folder} parent
 * @param {Box} box
 * @param {{by: string, area: number}} whole
 */
function fillMap(map, parent, box, whole) {
  for (const [folder, [x, y, width, height]] of squarify(tilesOf(parent, box[2] * box[3], whole.area), box)) {
    const time = timeOfFolder(folder, whole.by);
    const first = folder.largest ? [make("i", "", `from ${folder.largest} down`)] : [];
    const link = linkToFolder(folder, whole.by, make("span", "", folder.name, make("small", "", time), ...first));
    const tile = map.appendChild(make("div", folder.children.size ? "tile folder" : "tile", link));
    tile.title = `${folder.ranks ? folder.name : folder.path.slice(1)} ${time}`;
    tile.style.cssText = `left: ${x}px; top: ${y}px; width: ${width}px; height: ${height}px; background: var(--${folder.kind})`;
    const hasRoom = !folder.ranks && width > 40 && height > 2 * TITLE_HEIGHT;
    if (hasRoom) fillMap(map, folder, [x + 3, y + TITLE_HEIGHT, width - 6, height - TITLE_HEIGHT - 3], whole);
  }
}

/**
 * @param {Folder} folder
 * @param {string} by
 * @returns {HTMLElement[]} A small tile has no room for its name.
 */
function makeFolderList(folder, by) {
  const [shown, footer] = firstOf(childrenOf(folder), "rows", PAGE_ROWS, "row");
  const name = nameMaker(shown.map((child) => child.name));
  const lines = shown.map((child) => ({
    name: [linkToFolder(child, by, name(child.name))], text: child.subject?.name ?? child.path.slice(1), size: child.ns,
    cells: [child.children.size ? formatCount(child.children.size) : "–", timeOfFolder(child, by) || "–"],
  }));
  return [makeTable([{ heading: "name", type: "text" }, { heading: "holds", type: "count" }, { heading: "time", type: "time" }], lines), footer];
}

/**
 * @param {Record<string, string>} choices
 * @returns {HTMLElement[]}
 */
function showMap(choices) {
  const by = Object.keys(MAPS).includes(choices.by) ? choices.by : "";
  const tabs = makeTabs("map", Object.entries(MAPS).map(([key, [tab]]) => [tab, { by: key }, key === by]));
  const [, what, legend] = MAPS[by];
  let folder = treeOfMap(by);
  if (!folder.ns) return [makeSection("Map", tabs, makeAbsence(what))];
  const way = make("p", "way", makeLink(addressOf("map", { by }), "all"));
  for (const name of (choices.in ?? "").split("/").filter(Boolean)) {
    const child = folder.children.get(name);
    if (!child?.children.size) break;
    folder = child;
    way.append(" / ", makeLink(addressOf("map", { by, in: folder.path }), name));
  }
  const [first, end] = (choices.ranks ?? "").split("-").map(Number);
  if (first < end && first < folder.children.size) {
    folder = { ...folder, ranks: [first, end] };
    way.append(` / numbers ${formatCount(first + 1)} to ${formatCount(end)} by size`);
  }
  const map = make("div", "map");
  let drawnSize = "";
  const draw = () => {
    const [width, height] = [map.clientWidth, map.clientHeight];
    if (!width || drawnSize === `${width} ${height}`) return;
    drawnSize = `${width} ${height}`;
    map.replaceChildren();
    fillMap(map, folder, [0, 0, width, height], { by, area: width * height });
  };
  onresize = draw;
  onShown(draw);
  return [makeSection("Map", tabs, way, map, makeHint(`${legend} Click a folder or a grey tile to open it.`), ...makeFolderList(folder, by))];
}
