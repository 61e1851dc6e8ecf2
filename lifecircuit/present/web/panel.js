// The switches and fields of the inputs, and the lamps and values of the outputs.

import { byId, element } from "./dom.js";
import { Field } from "./field.js";
import { bitIsSet, longestText, parseValue, valueHint, valueText } from "./values.js";

const SEGMENTS = "abcdefg";
const MOST_BITS_SHOWN = 256; // wider ports have only their value,
const MOST_PIXELS_SHOWN = 4096; // unless they are a display
const LEAST_SCREEN_ROWS = 4; // a display of so many takes all the room that the outputs can give
const BYTE = 8;

/** Its bits go in rows of eight, with the lowest at the bottom right. */
function portRow(list, { name, bits, names }, shown, ...middle) {
  const strip = element("div", { className: "bits" }, ...[...shown].reverse());
  strip.style.setProperty("--columns", Math.min(shown.length, BYTE));
  if (shown.length > BYTE)
    strip.firstChild.style.gridColumnStart = -1 - (shown.length % BYTE || BYTE);
  const title = element("span", { className: "name", title: name }, name);
  const className = bits.length === 1 && names.length === 0 ? "port single" : "port";
  const row = element("div", { className }, title, ...middle, strip);
  list.append(row);
  list.closest("section").hidden = false;
  return row;
}

class InputRow {
  constructor(port, change, refuse) {
    const width = port.bits.length;
    Object.assign(this, { width, change });
    this.field = new Field({
      label: port.name,
      hint: valueHint(port, width),
      parse: (text) => parseValue(port, text, width),
      format: (value) => valueText(port, value, width),
      apply: (value) => this.choose(value),
      refuse,
    });
    const { input, note } = this.field;
    input.addEventListener("keydown", (event) => {
      const step = { ArrowUp: 1n, ArrowDown: -1n }[event.key];
      if (!step) return;
      event.preventDefault();
      this.choose((this.field.parse(input.value) ?? this.field.value) + step);
      input.select();
    });
    this.switches = (width > MOST_BITS_SHOWN ? [] : port.bits).map((_, bit) => {
      const title = width > 1 ? `${port.name}[${bit}]` : port.name;
      const onclick = () => this.flip(bit);
      return element("button", {
        className: "bit",
        role: "switch",
        title,
        ariaLabel: title,
        onclick,
      });
    });
    portRow(byId("inputs"), port, this.switches, note, input);
    if (port.names.length) input.before(this.#choices(port));
    this.show(BigInt(port.value));
  }

  /** The names of an enum, which the browser offers under the field. */
  #choices({ names }) {
    const id = `choices-${document.querySelectorAll("datalist").length}`;
    this.field.input.setAttribute("list", id);
    return element("datalist", { id }, ...names.map(([value]) => element("option", { value })));
  }

  flip(bit) {
    this.field.commit(); // a finger on the picture leaves the focus where it was
    this.choose(this.field.value ^ (1n << BigInt(bit)));
  }

  choose(value, byKey = false) {
    this.show(BigInt.asUintN(this.width, value));
    this.change(this.field.value, byKey);
  }

  show(value) {
    this.field.set(value);
    this.switches.forEach((button, bit) => {
      button.ariaChecked = `${bitIsSet(value, bit)}`;
    });
  }
}

/** Set a row's lamps out as the digits or pixels that the design asks for. */
function arrange(lamps, { kind, columns, order, hexadecimal }) {
  const strip = lamps[0].parentElement;
  lamps.at(-1).style.gridColumnStart = "";
  strip.className = kind === "segments" ? "digits" : "pixels";
  if (kind !== "segments") {
    const across = columns || lamps.length;
    strip.style.setProperty("--columns", across);
    strip.style.setProperty("--rows", lamps.length / across);
    strip.classList.toggle("fine", across > 16);
    return strip.replaceChildren(...order.map((bit) => lamps[bit] ?? element("span", {})));
  }
  for (let first = 0; first < lamps.length; first += SEGMENTS.length) {
    const bars = lamps.slice(first, first + SEGMENTS.length);
    for (const [n, bar] of bars.entries()) bar.style.gridArea = SEGMENTS[n];
    strip.prepend(element("div", { className: "digit" }, ...bars));
  }
  if (hexadecimal) strip.prepend(element("small", { title: "hexadecimal" }, "hex"));
}

function outputRow(list, port, display) {
  const width = port.bits.length;
  const field = element("output", { ariaLabel: port.name, ariaLive: "off" });
  // It keeps the room of its longest value, so that nothing moves as the value changes.
  field.style.setProperty("--letters", longestText(port, width));
  const lamps = (width > (display ? MOST_PIXELS_SHOWN : MOST_BITS_SHOWN) ? [] : port.bits).map(
    (_, bit) => element("span", { className: "bit", title: `${port.name}[${bit}]` }),
  );
  const row = portRow(list, port, lamps, field);
  if (display && lamps.length) {
    const rows = display.kind === "pixels" ? width / (display.columns || width) : 1;
    arrange(lamps, display);
    field.hidden = display.kind === "segments" || rows > 1;
    row.firstChild.hidden = Boolean(display.spells);
    row.classList.toggle("spelling", Boolean(display.spells));
    if (rows >= LEAST_SCREEN_ROWS) {
      byId("screens").append(row);
      document.body.dataset.screen = display.columns > rows ? "wide" : "tall";
    }
  }
  let value;
  const show = (shown) => {
    if (shown === value) return;
    value = shown;
    field.value = valueText(port, value, width);
    lamps.forEach((lamp, bit) => {
      lamp.classList.toggle("on", bitIsSet(value, bit));
    });
  };
  return { row, show };
}

export class Panel {
  /** `change(port, value, byKey)` is called for a new value, and `refuse()` for a bad one. */
  constructor(design, change, refuse) {
    this.design = design;
    this.inputs = design.inputs.map(
      (port, index) => new InputRow(port, (...choice) => change(index, ...choice), refuse),
    );
    const display = ({ name }) => design.displays.find(({ output }) => output === name);
    this.outputs = design.outputs.map((port) => outputRow(byId("values"), port, display(port)));
    this.registers = design.registers.map((port) => outputRow(byId("registers"), port));
    // The digits that spell an output go under it.
    design.outputs.forEach((port, index) => {
      const spelt = design.outputs.findIndex(({ name }) => name === display(port)?.spells);
      this.outputs[spelt]?.row.after(this.outputs[index].row);
      this.outputs[spelt]?.row.classList.add("spelt");
    });
    addEventListener("resize", () => this.fit());
  }

  /** Where the outputs have too little room, first their lamps shrink, and then they go. */
  fit() {
    const list = byId("values");
    for (const squeeze of ["", "small", "bare"]) {
      list.className = squeeze;
      if (list.scrollHeight <= list.clientHeight + 1) break;
    }
  }

  /** The field that holds text which is no value, if any does. */
  get refused() {
    return this.inputs.find(({ field }) => field.state === "refused")?.field;
  }

  reset() {
    this.inputs.forEach((row, port) => {
      row.show(BigInt(this.design.inputs[port].value));
    });
  }

  show(reading) {
    for (const kind of ["outputs", "registers"]) {
      reading[kind].forEach((value, port) => {
        this[kind][port].show(value);
      });
    }
  }
}
