// One column for each clock cycle that has been read from the cells. It follows the newest,
// unless the user has scrolled back.

import { byId } from "./dom.js";
import { bitIsSet, valueText } from "./values.js";

const LINE = 24; // pixels
const LETTER = 7.5;
const LONGEST_NAME = 14;
const WIDEST_COLUMN = 12; // letters
const MOST_TRACES = 64;
const MOST_CYCLES = 10000;

/** A value's text, cut short where it would have to be squeezed too hard. */
function fitted(bus, value, room) {
  const [text, most] = [valueText(bus, value, bus.bits.length), Math.floor((1.3 * room) / LETTER)];
  return text.length > most ? `${text.slice(0, most - 1)}…` : text;
}

function thumbnail(pen, { columns, order }, value, [x, y], [width, height]) {
  const rows = order.length / columns;
  const side = Math.min(width / columns, height / rows);
  const [left, top] = [x - (side * columns) / 2, y - (side * rows) / 2];
  order.forEach((bit, n) => {
    if (!bitIsSet(value, bit)) return;
    pen.fillRect(left + (n % columns) * side, top + Math.floor(n / columns) * side, side, side);
  });
}

export class Waveform {
  constructor(design) {
    this.drawer = byId("drawer");
    this.canvas = byId("waveform");
    this.colours = design.colours;
    const { input, output, lane_on: state } = design.colours;
    const drawn = ({ name }) => !design.displays.some((d) => d.spells && d.output === name);
    const lines = (kind, colour) =>
      design[kind].map((bus, port) => {
        const display = design.displays.find(({ output }) => output === bus.name);
        const screen = display?.kind === "pixels" && display.order.length > display.columns;
        return { kind, port, bus, colour, screen: screen ? display : null };
      });
    this.lines = [
      ...lines("inputs", input),
      ...lines("outputs", output),
      ...lines("registers", state),
    ]
      .filter(({ bus }) => drawn(bus))
      .slice(0, MOST_TRACES);
    const longest = (lengths, most) => Math.min(Math.max(5, ...lengths), most) * LETTER;
    this.names =
      24 +
      longest(
        this.lines.map(({ bus }) => bus.name.length),
        LONGEST_NAME,
      );
    const widths = this.lines.flatMap(({ bus, screen }) => [
      screen ? 0 : bus.bits.length * 0.31 + 1 + bus.signed,
      ...bus.names.map(([name]) => name.length),
    ]);
    this.column = Math.ceil(12 + longest(widths, WIDEST_COLUMN));
    this.canvas.style.height = `${(this.lines.length + 1) * LINE + 8}px`;
    this.drawer.hidden = false;
    this.readings = [];
    this.following = true;
    this.drawer.onscroll = () => {
      const { scrollLeft, clientWidth, scrollWidth } = this.drawer;
      if (scrollLeft === this.scrolledTo) return;
      this.following = scrollLeft + clientWidth >= scrollWidth - 2;
      this.#paint();
    };
    this.drawer.onkeydown = (event) => this.#press(event);
    new ResizeObserver(() => this.#paint()).observe(this.drawer);
  }

  reset() {
    this.readings = [];
    this.following = true;
    this.#paint();
  }

  /** A cycle that was run again takes the place of its earlier reading. */
  add(news) {
    if (news.length === 0) return;
    const { readings } = this;
    for (const reading of news) {
      while (readings.at(-1)?.cycle >= reading.cycle) readings.pop();
      readings.push(reading);
    }
    const dropped = readings.splice(0, readings.length - MOST_CYCLES).length;
    if (!this.following) this.drawer.scrollLeft -= dropped * this.column;
    this.#paint();
  }

  #press(event) {
    const { drawer, column, names } = this;
    const [page, all] = [Math.max(drawer.clientWidth - names - column, column), drawer.scrollWidth];
    const ways = { ArrowLeft: -column, ArrowRight: column, PageUp: -page, PageDown: page };
    const way = { ...ways, Home: -all, End: all, ArrowUp: 0, ArrowDown: 0 }[event.key];
    if (way === undefined) return;
    event.stopPropagation();
    if (way === 0) return;
    event.preventDefault();
    drawer.scrollLeft += way;
    drawer.onscroll(); // before a new cycle can carry it back to the end
  }

  #paint() {
    const { canvas, drawer, colours, readings, names, column } = this;
    const width = drawer.clientWidth;
    if (width === 0) return;
    canvas.style.width = `${width}px`;
    canvas.parentElement.style.width = `${Math.max(names + readings.length * column + 8, width)}px`;
    if (this.following) drawer.scrollLeft = drawer.scrollWidth;
    this.scrolledTo = drawer.scrollLeft;
    const height = canvas.clientHeight;
    canvas.width = width * devicePixelRatio;
    canvas.height = height * devicePixelRatio;
    const pen = canvas.getContext("2d");
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.font = "12px ui-monospace, monospace";
    pen.textBaseline = "middle";
    pen.textAlign = "center";
    const first = Math.max(Math.floor(drawer.scrollLeft / column), 0);
    const shown = readings.slice(first, first + Math.ceil((width - names) / column) + 1);
    const origin = names + first * column - drawer.scrollLeft;
    canvas.ariaLabel = `Waveform of cycles ${shown[0]?.cycle ?? 0} to ${shown.at(-1)?.cycle ?? 0}`;
    shown.forEach(({ cycle }, index) => {
      const x = origin + index * column;
      pen.fillStyle = colours.lane_off;
      pen.fillRect(x, 4, 1, height);
      pen.fillStyle = colours.faint;
      pen.fillText(cycle, x + column / 2, LINE * 0.6, column - 4);
    });
    this.lines.forEach((line, index) => {
      const values = shown.map((reading) => reading[line.kind][line.port]);
      this.#trace(pen, line, values, (index + 1.6) * LINE, origin);
    });

    pen.clearRect(0, 0, names - 1, height);
    pen.textAlign = "left";
    pen.fillStyle = colours.faint;
    pen.fillText("cycle", 14, LINE * 0.6);
    this.lines.forEach(({ bus: { name }, colour }, line) => {
      pen.fillStyle = colour;
      const short = name.length > LONGEST_NAME ? `…${name.slice(1 - LONGEST_NAME)}` : name;
      pen.fillText(short, 14, (line + 1.6) * LINE);
    });
  }

  /** Draw each run of equal values: a level for one bit, a cell with its number or picture for a bus. */
  #trace(pen, { bus, colour, screen }, values, y, origin) {
    const [top, bottom] = [y - 8, y + 8];
    pen.strokeStyle = colour;
    pen.lineWidth = 1.5;
    for (let first = 0, end = 1; first < values.length; first = end++) {
      const value = values[first];
      while (end < values.length && values[end] === value) end++;
      if (value === undefined) continue;
      const [left, right] = [origin + first * this.column, origin + end * this.column];
      pen.fillStyle = `${colour}24`;
      pen.beginPath();
      if (bus.bits.length === 1 && bus.names.length === 0) {
        if (value) pen.fillRect(left, top, right - left, bottom - top);
        if (first) pen.moveTo(left, value ? bottom : top);
        for (const x of [left, right]) pen.lineTo(x, value ? top : bottom);
      } else {
        const xs = [left, left + 4, right - 4, right, right - 4, left + 4];
        for (const [n, level] of [y, top, top, y, bottom, bottom].entries())
          pen.lineTo(xs[n], level);
        pen.closePath();
        pen.fill();
        pen.fillStyle = this.colours.text;
        const [from, to] = [Math.max(left, this.names), Math.min(right, this.canvas.clientWidth)];
        const [middle, room] = [(from + to) / 2, to - from - 10];
        if (to - from > this.column / 2) {
          if (screen) thumbnail(pen, screen, value, [middle, y], [room, bottom - top - 2]);
          else pen.fillText(fitted(bus, value, room), middle, y + 1, room);
        }
      }
      pen.stroke();
    }
  }
}
