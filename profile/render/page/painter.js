// Paints the part of a chart that is in sight.

const AXIS_HEIGHT = 20;
const ROW_HEIGHT = 20;
const ROW_TITLE_HEIGHT = 18;
const SMALLEST_TICK_GAP = 90;

/** @type {Record<string, string>} */
const KIND_NAMES = {
  compile: "compile", link: "link", failed: "did not succeed", tool: "other", frontend: "front end",
  template: "instantiation", backend: "back end", analysis: "analysis", own: "yours", library: "header or library",
  native: "sampled function", critical: "critical path",
};

/**
 * @param {ChartRow} row
 * @returns {number}
 */
function heightOf({ title }) {
  return ROW_HEIGHT + (title ? ROW_TITLE_HEIGHT : 0);
}

class Painter {
  /**
   * @param {Chart} chart
   * @param {CanvasRenderingContext2D} context
   */
  constructor(chart, context) {
    this.chart = chart;
    this.context = context;
    this.width = chart.canvas.clientWidth;
    this.height = chart.scroller.clientHeight;
    this.scale = this.width / chart.span;
    this.style = getComputedStyle(chart.canvas);
    /** @type {Record<string, string>} */
    this.colours = {};
  }

  paint() {
    const { chart, context } = this;
    chart.canvas.style.height = `${this.height}px`;
    chart.canvas.width = this.width * devicePixelRatio;
    chart.canvas.height = this.height * devicePixelRatio;
    context.scale(devicePixelRatio, devicePixelRatio);
    context.font = "12px system-ui, sans-serif";
    context.textBaseline = "middle";
    const ticks = chart.scene.hasAxis ? this.ticks() : [];
    ticks.forEach(([x]) => this.fill("line", x, 0, 1, this.height));
    chart.rows.forEach((row, index) => {
      const y = chart.axisHeight + chart.tops[index] - chart.scroller.scrollTop;
      if (y < this.height && y + heightOf(row) > 0) this.paintRow(row, y);
    });
    // The axis stays, and the rows scroll beneath it.
    this.fill("card", 0, 0, this.width, chart.axisHeight);
    for (const [x, label] of ticks) {
      this.fill("line", x, 0, 1, AXIS_HEIGHT);
      if (x + 5 + context.measureText(label).width <= this.width) this.write("faint", label, x + 5, AXIS_HEIGHT / 2);
    }
  }

  /**
   * @param {string} name
   * @returns {string}
   */
  colour(name) {
    return (this.colours[name] ??= this.style.getPropertyValue(`--${name}`));
  }

  /**
   * @param {string} colour
   * @param {...number} box
   */
  fill(colour, ...box) {
    this.context.fillStyle = this.colour(colour);
    this.context.fillRect(box[0], box[1], box[2], box[3]);
  }

  /**
   * @param {string} colour
   * @param {string} text
   * @param {number} x
   * @param {number} y
   */
  write(colour, text, x, y) {
    this.context.fillStyle = this.colour(colour);
    this.context.fillText(text, x, y);
  }

  /** @returns {[x: number, label: string][]} */
  ticks() {
    const { from, span } = this.chart;
    const least = SMALLEST_TICK_GAP / this.scale;
    const power = 10 ** Math.floor(Math.log10(least));
    const step = power * ([1, 2, 5].find((digit) => digit * power >= least) ?? 10);
    const decimals = Math.max(0, 6 - Math.floor(Math.log10(step)));
    /** @type {[number, string][]} */
    const ticks = [];
    for (let time = Math.ceil(from / step) * step; time < from + span; time += step) {
      ticks.push([Math.round((time - from) * this.scale), `${Math.abs(time / 1e6).toFixed(decimals)} s`]);
    }
    return ticks;
  }

  /**
   * @param {ChartRow} row
   * @param {number} top
   */
  paintRow(row, top) {
    const { from, span, cursor } = this.chart;
    if (row.isInner) this.fill("code", 0, top, this.width, heightOf(row));
    if (row.title) this.write("faint", this.fit(row.title, this.width - 8), 4, top + ROW_TITLE_HEIGHT / 2 + 1);
    const y = top + heightOf(row) - ROW_HEIGHT;
    let painted = -1;
    for (const bar of row.bars) {
      const end = (bar.start + bar.length - from) * this.scale;
      // Many thin bars share a pixel, and one is enough to paint it.
      if (!isInSight(bar, from, span) || (end < painted + 1 && !bar.isCritical && bar.level === undefined)) continue;
      painted = end;
      this.paintBar(bar, y);
    }
    if (cursor && row.bars.includes(cursor) && isInSight(cursor, from, span)) {
      const [x, width] = this.extentOf(cursor);
      this.context.strokeStyle = this.colour("ink");
      this.context.lineWidth = 2;
      this.context.strokeRect(x + 1, y + 1, Math.max(width - 2, 1), ROW_HEIGHT - 3);
    }
  }

  /**
   * @param {Bar} bar
   * @returns {[x: number, width: number]}
   */
  extentOf({ start, length, level }) {
    const x = Math.max((start - this.chart.from) * this.scale, 0);
    const end = Math.min((start + length - this.chart.from) * this.scale, this.width);
    return [x, level === undefined ? Math.max(end - x - 1, 1) : end - x];
  }

  /**
   * @param {Bar} bar
   * @param {number} y
   */
  paintBar(bar, y) {
    const [x, width] = this.extentOf(bar);
    const full = ROW_HEIGHT - 1;
    const height = Math.max(full * (bar.level ?? 1), 1);
    this.fill(bar.kind, x, y + full - height, width, height);
    if (bar.isCritical) this.fill("critical", x, y + full - 3, width, 3);
    const label = width > 30 ? this.fit(bar.label, width - 8) : "";
    // A figure that is cut short would be another.
    if (label && (bar.level === undefined || label === bar.label)) this.write("label", label, x + 4, y + full / 2);
  }

  /**
   * A path gives up its folder first, and a qualified name its arguments and then its scopes.
   * @param {string} label
   * @param {number} room
   * @returns {string}
   */
  fit(label, room) {
    const { width } = this.context.measureText(label);
    if (width <= room) return label;
    if (folderLength(label)) return this.fit(label.slice(folderLength(label)), room);
    const shorter = [label.replace(/(\w)<[^<>]+>/g, "$1"), label.replace(/^…?\w+::(?=.)/, "…")].find((other) => other !== label);
    if (shorter) return this.fit(shorter, room);
    return `${label.slice(0, Math.max(Math.floor((label.length * room) / width) - 2, 1))}…`;
  }
}
