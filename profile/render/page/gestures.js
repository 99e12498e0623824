// What the mouse, the fingers and the keys do to a chart.

// In pixels.
const SHORTEST_DRAG = 5;
const REACH_OF_POINTER = 4;
// Turns of the wheel that are closer than this are one step of the history.
const WHEEL_PAUSE_MILLISECONDS = 600;
const PAN_SHARE = 0.25;

/**
 * @param {Chart} chart
 * @param {MouseEvent} event
 * @returns {Bar | undefined} The nearest within reach, since many are a pixel wide.
 */
function barAt(chart, event) {
  const box = chart.canvas.getBoundingClientRect();
  const below = event.clientY - box.top - chart.axisHeight;
  const row = below < 0 ? undefined : chart.rows[chart.tops.findIndex((top) => top > below + chart.scroller.scrollTop) - 1];
  const pixel = chart.span / box.width;
  const time = chart.from + (event.clientX - box.left) * pixel;
  const distance = (/** @type {Bar} */ bar) => Math.max(bar.start - time, time - bar.start - bar.length, 0);
  return row?.bars.filter((bar) => distance(bar) <= REACH_OF_POINTER * pixel).sort((a, b) => distance(a) - distance(b))[0];
}

/**
 * @param {Bar | undefined} bar
 * @param {MouseEvent} event
 */
function showTooltip(bar, event) {
  const tooltip = find("#tooltip", HTMLElement);
  tooltip.hidden = !bar;
  if (!bar) return;
  const facts = bar.describe();
  tooltip.replaceChildren(...facts.names.map(([text]) => make("b", "", text)), ...makeBarFigures(facts));
  const left = Math.min(event.clientX + 12, innerWidth - tooltip.offsetWidth - 20);
  const fitsBelow = event.clientY + 20 + tooltip.offsetHeight < innerHeight;
  tooltip.style.left = `${Math.max(left, 4)}px`;
  tooltip.style.top = `${event.clientY + (fitsBelow ? 16 : -8 - tooltip.offsetHeight)}px`;
}

/** @param {Chart} chart */
function listenToPointer(chart) {
  const { canvas } = chart;
  /** @type {Map<number, number>} Where each finger or button that is down was last seen. */
  const held = new Map();
  let isDragging = false;
  canvas.onpointerdown = (event) => {
    if (event.button) return;
    isDragging &&= held.size > 0;
    held.set(event.pointerId, event.clientX);
    if (event.isTrusted) canvas.setPointerCapture(event.pointerId);
  };
  canvas.onpointerup = canvas.onpointercancel = (event) => held.delete(event.pointerId);
  canvas.onpointermove = (event) => {
    const last = held.get(event.pointerId);
    showTooltip(last === undefined && event.pointerType !== "touch" ? barAt(chart, event) : undefined, event);
    if (last === undefined || (!isDragging && Math.abs(event.clientX - last) < SHORTEST_DRAG)) return;
    const [, other] = [...held].find(([id]) => id !== event.pointerId) ?? [];
    const { left, width } = canvas.getBoundingClientRect();
    const apart = (/** @type {number} */ x) => Math.max(Math.abs(x - (other ?? 0)), 4 * SHORTEST_DRAG);
    if (other === undefined) chart.pan((last - event.clientX) / width, !isDragging);
    else chart.magnify(apart(event.clientX) / apart(last), !isDragging, (other - left) / width);
    held.set(event.pointerId, event.clientX);
    isDragging = true;
  };
  canvas.onpointerleave = (event) => showTooltip(undefined, event);
  canvas.onclick = (event) => {
    const bar = isDragging ? undefined : barAt(chart, event);
    showTooltip(undefined, event);
    if (bar) chart.zoomTo(bar);
  };
  let turnedAt = -Infinity;
  canvas.onwheel = (event) => {
    const isZoom = event.ctrlKey || event.metaKey;
    if (!isZoom && (Math.abs(event.deltaX) <= Math.abs(event.deltaY) || chart.span === chart.scene.extent)) return;
    event.preventDefault();
    const isStep = event.timeStamp - turnedAt > WHEEL_PAUSE_MILLISECONDS;
    turnedAt = event.timeStamp;
    if (isZoom) chart.magnify(event.deltaY < 0 ? 1.25 : 0.8, isStep, event.offsetX / canvas.clientWidth);
    else chart.pan(event.deltaX / canvas.clientWidth, isStep);
  };
}

/**
 * @param {Chart} chart
 * @param {number} rows How many down to go, of those that have a bar in sight.
 * @returns {Bar | undefined} The one that lies most beneath the chosen bar; with none chosen, the first row's widest.
 */
function barBelow(chart, rows) {
  const { from, span, cursor } = chart;
  const isHeld = cursor && isInSight(cursor, from, span);
  const [start, end] = isHeld ? [Math.max(cursor.start, from), Math.min(cursor.start + cursor.length, from + span)] : [from, from + span];
  const overlap = (/** @type {Bar} */ bar) => Math.min(bar.start + bar.length, end) - Math.max(bar.start, start);
  const index = chart.rowOf(cursor);
  const ahead = rows < 0 && index >= 0 ? chart.rows.slice(0, index).reverse() : chart.rows.slice(index + 1);
  const lists = ahead.map(({ bars }) => bars.filter((bar) => isInSight(bar, from, span))).filter((bars) => bars.length);
  return lists[Math.min(Math.abs(rows), lists.length) - 1]?.reduce((best, bar) => (overlap(bar) > overlap(best) ? bar : best)) ?? cursor;
}

/**
 * @param {Chart} chart
 * @param {number} bars How many to the right to go.
 * @returns {Bar | undefined}
 */
function barBeside(chart, bars) {
  const row = chart.rows[chart.rowOf(chart.cursor)]?.bars;
  if (!row || !chart.cursor) return barBelow(chart, 1);
  return row[Math.min(Math.max(row.indexOf(chart.cursor) + bars, 0), row.length - 1)];
}

/** @param {Chart} chart */
function listenToKeys(chart) {
  const pageRows = () => Math.max(Math.floor(chart.scroller.clientHeight / ROW_HEIGHT) - 2, 1);
  /** @type {Record<string, (isStep: boolean) => void>} A key that is held down makes one step of the history. */
  const actions = {
    "+": (isStep) => chart.magnify(1.5, isStep),
    "=": (isStep) => chart.magnify(1.5, isStep),
    "-": (isStep) => chart.magnify(1 / 1.5, isStep),
    ArrowLeft: () => chart.choose(barBeside(chart, -1)),
    ArrowRight: () => chart.choose(barBeside(chart, 1)),
    Home: () => chart.choose(barBeside(chart, -Infinity)),
    End: () => chart.choose(barBeside(chart, Infinity)),
    ArrowUp: () => chart.choose(barBelow(chart, -1)),
    ArrowDown: () => chart.choose(barBelow(chart, 1)),
    PageUp: () => chart.choose(barBelow(chart, -pageRows())),
    PageDown: () => chart.choose(barBelow(chart, pageRows())),
    "Shift ArrowLeft": (isStep) => chart.pan(-PAN_SHARE, isStep),
    "Shift ArrowRight": (isStep) => chart.pan(PAN_SHARE, isStep),
    "Shift ArrowUp": () => chart.scroller.scrollBy(0, -PAN_SHARE * chart.scroller.clientHeight),
    "Shift ArrowDown": () => chart.scroller.scrollBy(0, PAN_SHARE * chart.scroller.clientHeight),
    Enter: () => chart.cursor && chart.zoomTo(chart.cursor),
    Escape: () => chart.reset(),
  };
  chart.canvas.onkeydown = (event) => {
    const action = (event.shiftKey && actions[`Shift ${event.key}`]) || actions[event.key];
    if (!action || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    action(!event.repeat);
  };
}
