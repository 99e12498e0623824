// Bars in rows, with a zoom and a chosen bar: the timeline and the flame graphs alike. The rows stay where
// they are as it zooms, and change only when a bar is opened. The address holds all three.

/**
 * @typedef {{id: string, start: number, length: number, kind: string, label: string, isCritical?: boolean, level?: number,
 *   isOpener?: boolean, describe: () => BarFacts}} Bar Times are microseconds. A `level` is a share of the row's height.
 * @typedef {{names: [text: string, subject?: Subject][], figures: [name: string, value: string][], note?: string}} BarFacts
 * @typedef {{bars: Bar[], title?: string, isInner?: boolean}} ChartRow Its bars are in order of time.
 * @typedef {{extent: number, label: string, hasAxis: boolean, rowsWith: (open: string) => ChartRow[], open?: string,
 *   landmark?: Bar}} Scene At first the bar with the id `open` is open, and the `landmark` is in view.
 */

const SHORTEST_SPAN = 10;
// Of a bar that is zoomed to, on each side, so that its ends are seen.
const ZOOM_MARGIN = 0.02;

/**
 * @param {Bar} bar
 * @param {number} from
 * @param {number} span
 * @returns {boolean}
 */
function isInSight(bar, from, span) {
  return bar.start <= from + span && bar.start + bar.length >= from;
}

/**
 * @param {Bar} bar
 * @returns {{from: number, span: number}}
 */
function rangeAround({ start, length }) {
  return { from: Math.round(start - length * ZOOM_MARGIN), span: Math.round(length * (1 + 2 * ZOOM_MARGIN)) };
}

/**
 * @param {BarFacts} facts
 * @returns {HTMLElement[]}
 */
function makeBarFigures({ figures, note }) {
  return [makeFigures("inline", figures), ...(note ? [make("small", "", note)] : [])];
}

class Chart {
  /** @param {Scene} scene */
  constructor(scene) {
    this.scene = scene;
    this.axisHeight = scene.hasAxis ? AXIS_HEIGHT : 0;
    this.canvas = Object.assign(make("canvas", ""), { tabIndex: 0, chart: this });
    this.canvas.setAttribute("role", "application");
    this.canvas.setAttribute("aria-label", scene.label);
    this.holder = make("div", "", this.canvas);
    this.scroller = Object.assign(make("div", "chart", this.holder), { tabIndex: -1, onscroll: () => this.paint() });
    this.caption = make("div", "chosen");
    this.caption.setAttribute("aria-live", "polite");
    this.legend = make("p", "legend");
    this.figure = make("div", "figure", this.makeButtons(), this.scroller, this.caption);
    /** @type {ChartRow[]} */
    this.rows = [];
    /** @type {number[]} Of each row, and last of what would follow. */
    this.tops = [];
    const { choices } = readAddress();
    const [from, span] = this.within(Number(choices.from) || 0, Number(choices.span) || scene.extent);
    this.from = from;
    this.span = span;
    this.open = choices.open ?? scene.open ?? "";
    this.layOut();
    /** @type {Bar | undefined} */
    this.cursor = this.rows.flatMap(({ bars }) => bars).find(({ id }) => id === choices.bar);
    this.describeCursor();
    listenToPointer(this);
    listenToKeys(this);
    onresize = () => this.paint();
    onShown(() => {
      this.scrollTo(this.cursor ?? scene.landmark);
      if (this.cursor) this.figure.scrollIntoView({ block: "nearest" });
      this.paint();
    });
  }

  /** @returns {HTMLElement[]} */
  elements() {
    const keys = "Click a bar to zoom to it, drag to pan, and pinch to zoom. With the keyboard: the arrows choose a bar, Enter zooms to " +
      "it, Tab goes to its link, Shift and the arrows pan, + and − zoom, and Escape resets. Back undoes a zoom.";
    return [this.figure, this.legend, makeHint(keys)];
  }

  /** @returns {HTMLElement} */
  makeButtons() {
    return make("div", "controls", makeButton("Zoom in", () => this.magnify(2)), makeButton("Zoom out", () => this.magnify(0.5)),
      makeButton("Reset zoom", () => this.reset()));
  }

  layOut() {
    this.rows = this.scene.rowsWith(this.open);
    this.tops = [0];
    this.rows.forEach((row, index) => this.tops.push(this.tops[index] + heightOf(row)));
    this.holder.style.height = `${this.axisHeight + this.tops[this.rows.length]}px`;
    const kinds = new Set(this.rows.flatMap(({ bars }) => bars.flatMap(({ kind, isCritical }) => (isCritical ? [kind, "critical"] : [kind]))));
    this.legend.replaceChildren(...Object.entries(KIND_NAMES).filter(([kind]) => kinds.has(kind)).map(([kind, name]) => makeKey(kind, name)));
  }

  paint() {
    const context = this.canvas.getContext("2d");
    if (context && this.canvas.clientWidth) new Painter(this, context).paint();
  }

  describeCursor() {
    const facts = this.cursor?.describe();
    if (!facts) return this.caption.replaceChildren(makeHint("No bar is chosen."));
    const [[text, subject]] = facts.names;
    const [first, ...others] = facts.names.map(([name, meant]) => linkTo(meant, makeName(name)));
    const copy = makeCopyButton(subject && mayStandFor(text, subject) ? subject.name : text, "its name");
    this.caption.replaceChildren(make("p", "facts", make("span", "", first, copy), ...others), ...makeBarFigures(facts));
  }

  /**
   * @param {Bar | undefined} bar
   * @returns {number} -1 if it is in none.
   */
  rowOf(bar) {
    return bar ? this.rows.findIndex(({ bars }) => bars.includes(bar)) : -1;
  }

  /**
   * @param {number} from
   * @param {number} span
   * @returns {[from: number, span: number]}
   */
  within(from, span) {
    const length = Math.min(Math.max(span, SHORTEST_SPAN), this.scene.extent);
    return [Math.min(Math.max(from, 0), this.scene.extent - length), length];
  }

  /**
   * Scrolls as little as shows the bar, and as much as fits of what it has opened.
   * @param {Bar | undefined} bar
   */
  scrollTo(bar) {
    const index = this.rowOf(bar);
    if (index < 0) return;
    const last = bar?.id === this.open ? Math.max(this.rows.map(({ isInner }) => isInner).lastIndexOf(true), index) : index;
    const room = this.scroller.clientHeight - this.axisHeight;
    this.scroller.scrollTop = Math.min(Math.max(this.scroller.scrollTop, this.tops[last + 1] - room), this.tops[index]);
  }

  /**
   * All changes go through here.
   * @param {{from?: number, span?: number, cursor?: Bar, open?: string}} changes
   * @param {boolean} isStep Whether Back is to undo it, and not also what came before.
   */
  change(changes, isStep) {
    const next = { from: this.from, span: this.span, cursor: this.cursor, open: this.open, ...changes };
    const [from, span] = this.within(next.from, next.span);
    const isWhole = span === this.scene.extent;
    const choices = {
      from: isWhole ? "" : Math.round(from), span: isWhole ? "" : Math.round(span), bar: next.cursor?.id,
      open: next.open === this.scene.open ? "" : next.open,
    };
    if (isStep && (from !== this.from || span !== this.span || next.open !== this.open)) pushAddress(amended(choices));
    else amendAddress(choices);
    const [wasOpen, wasChosen] = [this.open, this.cursor];
    Object.assign(this, { from, span, cursor: next.cursor, open: next.open });
    if (this.open !== wasOpen) {
      // The chosen bar stays under the pointer while the rows above it close.
      const offset = (this.tops[this.rowOf(this.cursor)] ?? 0) - this.scroller.scrollTop;
      this.layOut();
      this.scroller.scrollTop = (this.tops[this.rowOf(this.cursor)] ?? 0) - offset;
    }
    if (this.cursor !== wasChosen) this.describeCursor();
    if (changes.cursor) {
      this.scrollTo(this.cursor);
      this.figure.scrollIntoView({ block: "nearest" });
    }
    this.paint();
  }

  /** @param {Bar} bar */
  zoomTo(bar) {
    this.change({ ...rangeAround(bar), cursor: bar, open: bar.isOpener ? bar.id : this.open }, true);
  }

  /** From inside an opened bar, that one stays chosen. */
  reset() {
    const open = this.scene.open ?? "";
    const isClosing = open !== this.open && this.rows[this.rowOf(this.cursor)]?.isInner;
    const cursor = isClosing ? this.rows.flatMap(({ bars }) => bars).find(({ id }) => id === this.open) : this.cursor;
    this.change({ from: 0, span: this.scene.extent, open, cursor }, true);
  }

  /**
   * @param {number} factor
   * @param {boolean} [isStep]
   * @param {number} [anchor] The point that stays, from 0 at the left to 1 at the right. By default the chosen bar does.
   */
  magnify(factor, isStep = true, anchor = undefined) {
    const { from, span, cursor } = this;
    const held = anchor === undefined && cursor && isInSight(cursor, from, span) ? cursor : undefined;
    const [, next] = this.within(from, span / factor);
    if (!held) return this.change({ from: from + (span - next) * (anchor ?? 0.5), span: next }, isStep);
    const middle = (Math.max(held.start, from) + Math.min(held.start + held.length, from + span)) / 2;
    this.change({ from: middle - next / 2, span: next }, isStep);
  }

  /**
   * @param {number} share Of the width, to the right.
   * @param {boolean} isStep
   */
  pan(share, isStep) {
    this.change({ from: this.from + this.span * share }, isStep);
  }

  /**
   * Chooses it, and pans if it is out of sight.
   * @param {Bar | undefined} bar
   */
  choose(bar) {
    if (!bar) return;
    const seen = Math.min(bar.start + bar.length, this.from + this.span) - Math.max(bar.start, this.from);
    const isSeen = seen >= Math.min(bar.length, this.span / 10);
    this.change({ cursor: bar, from: isSeen ? this.from : bar.start - Math.max(this.span - bar.length, 0) / 2 }, false);
  }
}
