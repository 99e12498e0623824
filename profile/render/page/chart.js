// Draws bars in rows on a canvas, with zoom, panning, a tooltip and a cursor for the keyboard: the
// timeline and the flame graphs alike.

/**
 * @typedef {{start: number, length: number, kind: string, label: string, note?: string, isCritical?: boolean,
 *   subject: () => Subject | undefined}} Bar Times are microseconds.
 * @typedef {{extent: number, label: string, hasAxis: boolean, place: (bar: Bar) => string,
 *   rowsAt: (from: number, span: number, pixel: number) => Bar[][]}} Scene
 */

const ROW_HEIGHT = 20;
const AXIS_HEIGHT = 20;
// A canvas much taller than this does not draw at all.
const TALLEST_CHART = 8000;

/** @type {Record<string, string>} */
const KIND_NAMES = {
  compile: "compile", link: "link", failed: "did not succeed", tool: "other", frontend: "front end",
  template: "instantiation", backend: "back end", analysis: "analysis", own: "yours", library: "header or library",
  native: "sampled function", idle: "idle cores", critical: "critical path",
};

/**
 * @param {string} kind
 * @param {string} label
 * @returns {HTMLElement}
 */
function makeKey(kind, label) {
  const swatch = make("span", "swatch");
  swatch.style.background = `var(--${kind})`;
  return make("span", "", swatch, label);
}

class Chart {
  /** @param {Scene} scene */
  constructor(scene) {
    this.scene = scene;
    this.canvas = make("canvas", "");
    this.canvas.tabIndex = 0;
    this.canvas.setAttribute("aria-label", scene.label);
    this.legend = make("p", "legend");
    this.chosen = make("p", "chosen");
    this.chosen.setAttribute("aria-live", "polite");
    this.top = scene.hasAxis ? AXIS_HEIGHT : 0;
    /** @type {Bar[][]} */
    this.rows = [];
    this.rowHeight = ROW_HEIGHT;
    /** @type {Bar | undefined} */
    this.cursor = undefined;
    const { from, span } = readAddress().choices;
    this.span = Math.min(Math.max(Number(span) || scene.extent, 10), scene.extent);
    this.from = Math.min(Math.max(Number(from) || 0, 0), scene.extent - this.span);
    this.saving = 0;
    this.listenToPointer();
    this.listenToKeys();
    onresize = () => this.draw();
    onShown(() => this.draw());
  }

  /** @returns {HTMLElement[]} */
  elements() {
    const buttons = [
      makeButton("Zoom in", () => this.magnify(2, 0.5)),
      makeButton("Zoom out", () => this.magnify(0.5, 0.5)),
      makeButton("Reset zoom", () => this.zoom(0, this.scene.extent)),
    ];
    return [
      make("div", "controls", this.chosen, ...buttons), make("div", "chart", this.canvas), this.legend,
      makeHint("Click a bar to zoom to it, and drag to pan. With the keyboard: the arrows choose a bar, Enter zooms " +
        "to it, + and − zoom, and Escape resets."),
    ];
  }

  /**
   * @param {number} from
   * @param {number} span
   */
  zoom(from, span) {
    this.span = Math.min(Math.max(span, 10), this.scene.extent);
    this.from = Math.min(Math.max(from, 0), this.scene.extent - this.span);
    this.draw();
  }

  save() {
    const isWhole = this.span === this.scene.extent;
    if (this.canvas.isConnected) amendAddress({ from: isWhole ? "" : Math.round(this.from), span: isWhole ? "" : Math.round(this.span) });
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
    return row.find((bar) => bar.start <= time && time <= bar.start + Math.max(bar.length, pixel));
  }

  /** @param {Bar | undefined} bar */
  choose(bar) {
    this.cursor = bar;
    this.chosen.replaceChildren(...(bar ? [linkTo(bar.subject(), makeName(bar.label)), make("span", "", this.measure(bar))] : []));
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
      if (dragged > 4 || !bar) return;
      this.choose(bar);
      this.zoom(bar.start, bar.length);
    };
    canvas.onwheel = (event) => {
      if (!event.ctrlKey && !event.metaKey) return;
      event.preventDefault();
      this.magnify(event.deltaY < 0 ? 1.25 : 0.8, event.offsetX / canvas.clientWidth);
    };
  }

  /**
   * @param {number} down
   * @param {number} right
   */
  moveCursor(down, right) {
    const cursor = this.cursor;
    let index = cursor ? this.rows.findIndex((row) => row.includes(cursor)) : -1;
    if (!cursor || index < 0) {
      this.choose(this.rows.find((row) => row.length)?.[0]);
    } else if (right) {
      this.choose(this.rows[index][this.rows[index].indexOf(cursor) + right] ?? cursor);
    } else {
      do index += down;
      while (this.rows[index]?.length === 0);
      const overlap = (/** @type {Bar} */ bar) =>
        Math.min(bar.start + bar.length, cursor.start + cursor.length) - Math.max(bar.start, cursor.start);
      this.choose(this.rows[index]?.reduce((best, bar) => (overlap(bar) > overlap(best) ? bar : best)) ?? cursor);
    }
    this.draw();
  }

  listenToKeys() {
    /** @type {Record<string, () => void>} */
    const actions = {
      "+": () => this.magnify(1.5, 0.5),
      "=": () => this.magnify(1.5, 0.5),
      "-": () => this.magnify(1 / 1.5, 0.5),
      ArrowLeft: () => this.moveCursor(0, -1),
      ArrowRight: () => this.moveCursor(0, 1),
      ArrowUp: () => this.moveCursor(-1, 0),
      ArrowDown: () => this.moveCursor(1, 0),
      Enter: () => this.cursor && this.zoom(this.cursor.start, this.cursor.length),
      Escape: () => this.zoom(0, this.scene.extent),
    };
    this.canvas.onkeydown = (event) => {
      if (!actions[event.key] || event.altKey || event.ctrlKey || event.metaKey) return;
      event.preventDefault();
      actions[event.key]();
    };
  }

  /**
   * @param {Bar} bar
   * @returns {string}
   */
  measure(bar) {
    return `${formatTime(bar.length * 1000)}, ${this.scene.place(bar)}${bar.isCritical ? ", on the critical path" : ""}`;
  }

  /**
   * @param {Bar | undefined} bar
   * @param {MouseEvent} event
   */
  describe(bar, event) {
    const tooltip = find("#tooltip", HTMLElement);
    tooltip.hidden = !bar;
    if (!bar) return;
    tooltip.replaceChildren(make("b", "", bar.label), this.measure(bar), ...(bar.note ? [make("small", "", bar.note)] : []));
    const left = Math.min(event.clientX + 12, innerWidth - tooltip.offsetWidth - 20);
    const fitsBelow = event.clientY + 20 + tooltip.offsetHeight < innerHeight;
    tooltip.style.left = `${Math.max(left, 4)}px`;
    tooltip.style.top = `${event.clientY + (fitsBelow ? 16 : -8 - tooltip.offsetHeight)}px`;
  }

  draw() {
    const canvas = this.canvas;
    const context = canvas.getContext("2d");
    if (!context || !canvas.clientWidth) return;
    // Browsers refuse a flood of changes to the address.
    clearTimeout(this.saving);
    this.saving = setTimeout(() => this.save(), 100);
    this.rows = this.scene.rowsAt(this.from, this.span, this.span / canvas.clientWidth);
    this.rowHeight = Math.min(ROW_HEIGHT, TALLEST_CHART / this.rows.length);
    const height = Math.ceil(this.top + this.rows.length * this.rowHeight);
    canvas.style.height = `${height}px`;
    canvas.width = canvas.clientWidth * devicePixelRatio;
    canvas.height = height * devicePixelRatio;
    context.scale(devicePixelRatio, devicePixelRatio);
    context.font = "12px system-ui, sans-serif";
    context.textBaseline = "middle";
    const style = getComputedStyle(canvas);
    /** @type {Record<string, string>} */
    const colours = {};
    const colour = (/** @type {string} */ name) => (colours[name] ??= style.getPropertyValue(`--${name}`));
    if (this.top) this.drawAxis(context, height, colour);
    this.rows.forEach((_, index) => this.drawRow(context, index, colour));
    const keys = Object.entries(KIND_NAMES).filter(([kind]) => colours[kind]);
    this.legend.replaceChildren(...keys.map(([kind, name]) => makeKey(kind, name)));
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
    for (const bar of this.rows[index]) {
      const x = Math.max((bar.start - this.from) * scale, 0);
      const end = Math.min((bar.start + bar.length - this.from) * scale, canvasWidth);
      // Many thin bars share a pixel, and one is enough to paint it.
      if (end < painted + 1 && !bar.isCritical && bar !== this.cursor) continue;
      painted = end;
      const width = Math.max(end - x - 1, 1);
      context.fillStyle = colour(bar.kind);
      context.fillRect(x, y, width, height);
      if (bar.isCritical) {
        context.fillStyle = colour("critical");
        context.fillRect(x, y + height - 3, width, 3);
      }
      if (bar === this.cursor) {
        context.strokeStyle = colour("ink");
        context.strokeRect(x + 0.5, y + 0.5, width - 1, height - 1);
      }
      if (width > 30 && height > 12) {
        context.fillStyle = colour("label");
        context.fillText(fitLabel(context, bar.label, width - 8), x + 4, y + height / 2);
      }
    }
  }
}

/**
 * @param {Bar} bar
 * @param {number} from
 * @param {number} span
 * @returns {boolean}
 */
function isInSight(bar, from, span) {
  return bar.start < from + span && bar.start + bar.length > from;
}

/**
 * A path gives up its folder first.
 * @param {CanvasRenderingContext2D} context
 * @param {string} label
 * @param {number} room
 * @returns {string}
 */
function fitLabel(context, label, room) {
  const width = context.measureText(label).width;
  if (width <= room) return label;
  if (folderLength(label)) return fitLabel(context, label.slice(folderLength(label)), room);
  return `${label.slice(0, Math.max(Math.floor((label.length * room) / width) - 2, 1))}…`;
}
