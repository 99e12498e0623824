// The source tree as a map, in which a file's area is its cost, or what an edit to it costs.

/**
 * @typedef {{name: string, path: string, ns: number, children: Map<string, Folder>, kind: string, subject?: Subject}} Folder
 * @typedef {[x: number, y: number, width: number, height: number]} Box
 */

// In pixels. It also bounds the number of tiles, and so the time to draw them.
const SMALLEST_AREA = 2000;
const TITLE_HEIGHT = 22;

/** @type {Record<string, [tab: string, what: string, legend: string]>} Only the sources' times add up. */
const MAPS = {
  "": ["Sources", "compiles", "A source's area is its compile's time."],
  header: ["Headers", "headers of yours", "A header's area is its time in all units, with what it includes. So they overlap, and a folder has no figure."],
  edit: ["Edits", "costs of edits", "A file's area is the time of all that touching it runs again. Files share units, so a folder has no figure."],
};

/**
 * @param {string} by
 * @returns {[path: string, ns: number, kind: string, subject: Subject | undefined][]}
 */
function filesOfMap(by) {
  if (by) {
    const rows = by === "edit" ? rowsOf("rebuild_costs") : rowsOf("headers").filter(({ system }) => !system);
    return rows.map((row) => [row.name, Number(row.total_ns), "own", names().get("file", row.name, "")]);
  }
  return rowsOf("units").filter(({ kind }) => kind !== "link").map((row) => [
    `${row.is_dependency ? "dependencies/" : ""}${row.title ?? row.name}`, Number(row.busy_ns ?? row.wall_ns),
    row.is_dependency ? "library" : "compile", names().get("unit", row.name, Names.at("unit", row)),
  ]);
}

/**
 * @param {string} by
 * @returns {Folder}
 */
function treeOfMap(by) {
  /** @type {Folder} */
  const top = { name: "", path: "", ns: 0, children: new Map(), kind: "tool" };
  for (const [path, ns, kind, subject] of filesOfMap(by)) {
    let at = top;
    top.ns += ns;
    for (const name of path.split("/").filter(Boolean)) {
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
 * @param {HTMLElement} map
 * @param {Folder} parent
 * @param {Box} box
 * @param {string} by
 */
function fillMap(map, parent, box, by) {
  const children = [...parent.children.values()].sort((a, b) => b.ns - a.ns).map(pastLoneFolders);
  const least = (parent.ns * SMALLEST_AREA) / (box[2] * box[3]);
  const [large, small] = [children.filter(({ ns }) => ns >= least), children.filter(({ ns }) => ns && ns < least)];
  const rest = { name: `${formatCount(small.length)} smaller`, path: parent.path, children: new Map(), kind: "tool",
    ns: small.reduce((sum, { ns }) => sum + ns, 0) };
  const shown = [...large, ...(small.length > 1 ? [rest] : small)].sort((a, b) => b.ns - a.ns);
  for (const [folder, [x, y, width, height]] of squarify(shown, box)) {
    const time = by && (folder.children.size || folder === rest) ? "" : formatTime(folder.ns);
    const label = make("span", "", folder.name, make("small", "", time));
    const link = folder.children.size ? makeLink("map", { by, in: folder.path }, label) : linkTo(folder.subject, label);
    const tile = map.appendChild(make("div", folder.children.size ? "tile folder" : "tile", link));
    tile.title = `${folder.path.slice(1)} ${time}`;
    tile.style.cssText = `left: ${x}px; top: ${y}px; width: ${width}px; height: ${height}px; background: var(--${folder.kind})`;
    if (width > 40 && height > 2 * TITLE_HEIGHT) fillMap(map, folder, [x + 3, y + TITLE_HEIGHT, width - 6, height - TITLE_HEIGHT - 3], by);
  }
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
  const way = make("p", "way", makeLink("map", { by }, "all"));
  for (const name of (choices.in ?? "").split("/").filter(Boolean)) {
    const child = folder.children.get(name);
    if (!child) break;
    folder = child;
    way.append(" / ", makeLink("map", { by, in: folder.path }, name));
  }
  const map = make("div", "map");
  const draw = () => {
    map.replaceChildren();
    if (map.clientWidth) fillMap(map, folder, [0, 0, map.clientWidth, map.clientHeight], by);
  };
  onresize = draw;
  onShown(draw);
  return [makeSection("Map", tabs, way, map, makeHint(`${legend} Click a folder to open it. The tables have what is too small to draw.`))];
}
