// Draws bars in rows on a canvas, with zoom, panning and a tooltip: the timeline and the flame
// graphs alike.

/** @typedef {[row: number, start: number, length: number, kind: string, label: string, note: string]} Bar */

const ROW_HEIGHT = 20;
const AXIS_HEIGHT = 20;
// A canvas much taller than this does not draw at all.
const TALLEST_CHART = 8000;

class Chart {
  /**
   * @param {HTMLCanvasElement} canvas
   * @param {boolean} isTimeline The horizontal axis is the time of day, and not a sum.
   */
  constructor(canvas, isTimeline) {
    this.canvas = canvas;
    this.top = isTimeline ? AXIS_HEIGHT : 0;
    /** @type {Bar[][]} */
    this.rows = [];
    this.rowHeight = ROW_HEIGHT;
    // All in microseconds.
    this.extent = 1;
    this.from = 0;
    this.span = 1;
    this.listenToPointer();
    this.listenToKeys();
    new ResizeObserver(() => this.draw()).observe(canvas.parentElement ?? canvas);
  }

  /** @param {Bar[]} bars */
  show(bars) {
    this.rows = [];
    this.extent = 1;
    for (const bar of bars) {
      while (this.rows.length <= bar[0]) this.rows.push([]);
      this.rows[bar[0]].push(bar);
      this.extent = Math.max(this.extent, bar[1] + bar[2]);
    }
    this.rows.forEach((row) => row.sort((a, b) => a[1] - b[1]));
    this.rowHeight = Math.min(ROW_HEIGHT, TALLEST_CHART / this.rows.length);
    this.reset();
  }

  reset() {
    this.zoom(0, this.extent);
  }

  /**
   * @param {number} from
   * @param {number} span
   */
  zoom(from, span) {
    this.span = Math.min(Math.max(span, 10), this.extent);
    this.from = Math.min(Math.max(from, 0), this.extent - this.span);
    this.draw();
  }

  /**
   * @param {number} factor
   * @param {number} anchor The point that stays, from 0 at the left to 1 at the right.
   */
  magnify(factor, anchor) {
    this.zoom(this.from + this.span * (1 - 1 / factor) * anchor, this.span / factor);
  }

  /**
   * @param {MouseEvent} event
   * @returns {Bar | undefined}
   */
  barAt(event) {
    const pixel = this.span / this.canvas.clientWidth;
    const time = this.from + event.offsetX * pixel;
    const row = this.rows[Math.floor((event.offsetY - this.top) / this.rowHeight)] ?? [];
    return row.find((bar) => bar[1] <= time && time <= bar[1] + Math.max(bar[2], pixel));
  }

  listenToPointer() {
    const canvas = this.canvas;
    let dragged = 0;
    canvas.onpointerdown = () => {
      dragged = 0;
    };
    canvas.onpointermove = (event) => {
      if (event.buttons) {
        dragged += Math.abs(event.movementX);
        this.zoom(this.from - (event.movementX * this.span) / canvas.clientWidth, this.span);
      }
      this.describe(event.buttons ? undefined : this.barAt(event), event);
    };
    canvas.onpointerleave = (event) => this.describe(undefined, event);
    canvas.onclick = (event) => {
      const bar = this.barAt(event);
      if (dragged > 4) return;
      if (bar) this.zoom(bar[1], bar[2]);
      else this.reset();
    };
    canvas.onwheel = (event) => {
      if (!event.ctrlKey && !event.metaKey) return;
      event.preventDefault();
      this.magnify(event.deltaY < 0 ? 1.25 : 0.8, event.offsetX / canvas.clientWidth);
    };
  }

  listenToKeys() {
    /** @type {Record<string, () => void>} */
    const actions = {
      "+": () => this.magnify(1.5, 0.5),
      "=": () => this.magnify(1.5, 0.5),
      "-": () => this.magnify(1 / 1.5, 0.5),
      ArrowLeft: () => this.zoom(this.from - this.span / 8, this.span),
      ArrowRight: () => this.zoom(this.from + this.span / 8, this.span),
      Escape: () => this.reset(),
    };
    this.canvas.onkeydown = (event) => actions[event.key]?.();
  }

  /**
   * @param {Bar | undefined} bar
   * @param {MouseEvent} event
   */
  describe(bar, event) {
    const tooltip = find("#tooltip", HTMLElement);
    tooltip.hidden = !bar;
    if (!bar) return;
    const [, start, length, kind, label, note] = bar;
    const place = this.top ? `from ${formatTime(start * 1000)}` : formatShare(length, this.extent);
    const critical = kind.endsWith("critical") ? ", on the critical path" : "";
    tooltip.replaceChildren(
      make("b", "", label.slice(0, 600)),
      `${formatTime(length * 1000)}, ${place}${critical}`,
      ...(note ? [make("small", "", note)] : []),
    );
    const left = Math.min(event.clientX + 12, innerWidth - tooltip.offsetWidth - 20);
    const fitsBelow = event.clientY + 20 + tooltip.offsetHeight < innerHeight;
    tooltip.style.left = `${Math.max(left, 4)}px`;
    tooltip.style.top = `${event.clientY + (fitsBelow ? 16 : -8 - tooltip.offsetHeight)}px`;
  }

  draw() {
    const canvas = this.canvas;
    // Rows below the last that shows anything at this zoom take no room.
    const pixel = this.span / (canvas.clientWidth || 1);
    const shows = (/** @type {Bar} */ bar) =>
      bar[2] >= pixel && bar[1] < this.from + this.span && bar[1] + bar[2] > this.from;
    let count = this.rows.length;
    while (!this.top && count > 1 && !this.rows[count - 1].some(shows)) count--;
    const height = Math.ceil(this.top + count * this.rowHeight);
    canvas.style.height = `${height}px`;
    canvas.width = canvas.clientWidth * devicePixelRatio;
    canvas.height = height * devicePixelRatio;

    const context = canvas.getContext("2d");
    if (!context || !canvas.clientWidth) return;
    context.scale(devicePixelRatio, devicePixelRatio);
    context.font = "12px system-ui, sans-serif";
    context.textBaseline = "middle";
    const style = getComputedStyle(canvas);
    /** @type {Record<string, string>} */
    const colours = {};
    const colour = (/** @type {string} */ name) => (colours[name] ??= style.getPropertyValue(`--${name}`));
    if (this.top) this.drawAxis(context, height, colour);
    for (let index = 0; index < count; index++) this.drawRow(context, index, colour);
  }

  /**
   * @param {CanvasRenderingContext2D} context
   * @param {number} height
   * @param {(name: string) => string} colour
   */
  drawAxis(context, height, colour) {
    const scale = this.canvas.clientWidth / this.span;
    const least = 90 / scale;
    const power = 10 ** Math.floor(Math.log10(least));
    const step = power * ([1, 2, 5].find((digit) => digit * power >= least) ?? 10);
    const decimals = Math.max(0, 6 - Math.floor(Math.log10(step)));
    for (let time = Math.ceil(this.from / step) * step; time < this.from + this.span; time += step) {
      const x = Math.round((time - this.from) * scale);
      context.fillStyle = colour("line");
      context.fillRect(x, 0, 1, height);
      context.fillStyle = colour("faint");
      context.fillText(`${(time / 1e6).toFixed(decimals)} s`, x + 5, AXIS_HEIGHT / 2 - 1);
    }
  }

  /**
   * @param {CanvasRenderingContext2D} context
   * @param {number} index
   * @param {(name: string) => string} colour
   */
  drawRow(context, index, colour) {
    const canvasWidth = this.canvas.clientWidth;
    const scale = canvasWidth / this.span;
    const y = this.top + index * this.rowHeight;
    const height = Math.max(this.rowHeight - 1, 1);
    let painted = -1;
    for (const [, start, length, kinds, label] of this.rows[index]) {
      const x = Math.max((start - this.from) * scale, 0);
      const end = Math.min((start + length - this.from) * scale, canvasWidth);
      if (x >= canvasWidth) break;
      // Many thin bars share a pixel, and one is enough to paint it.
      if (end <= 0 || end < painted + 1) continue;
      painted = end;
      const width = Math.max(end - x - 1, 1);
      const [kind, mark] = kinds.split(" ");
      context.fillStyle = colour(kind);
      context.fillRect(x, y, width, height);
      if (mark) {
        context.fillStyle = colour(mark);
        context.fillRect(x, y + height - 2, width, 2);
      }
      if (width > 30 && height > 12) {
        context.fillStyle = colour("label");
        context.fillText(fitLabel(context, label, width - 8), x + 4, y + height / 2);
      }
    }
  }
}

/**
 * A path keeps its end, and a name its start.
 * @param {CanvasRenderingContext2D} context
 * @param {string} label
 * @param {number} room
 * @returns {string}
 */
function fitLabel(context, label, room) {
  const width = context.measureText(label).width;
  if (width <= room) return label;
  const kept = Math.max(Math.floor((label.length * room) / width) - 2, 1);
  return label.includes("/") && !label.includes("::") ? `…${label.slice(-kept)}` : `${label.slice(0, kept)}…`;
}
