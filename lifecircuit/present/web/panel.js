// The switches and fields of the inputs, and the lamps and values of the outputs.

import { byId, element } from "./dom.js";
import { Field } from "./field.js";
import { bitIsSet, parseValue, valueHint, valueText } from "./values.js";

const SEGMENTS = "abcdefg";
const MOST_BITS_SHOWN = 256; // wider ports have only their value,
const MOST_PIXELS_SHOWN = 4096; // unless they are a display

function portRow(section, { name, bits, names }, field, shown) {
  const strip = element("div", { className: "bits" }, ...[...shown].reverse());
  const title = element("span", { className: "name", title: name }, name);
  const className = bits.length === 1 && names.length === 0 ? "port single" : "port";
  const row = element("div", { className }, title, field, strip);
  section.append(row);
  section.hidden = false;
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
    portRow(byId("inputs"), port, input, this.switches).append(note);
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
function arrange(lamps, { kind, columns, order }) {
  const strip = lamps[0].parentElement;
  strip.className = kind === "segments" ? "bits" : "pixels";
  if (kind !== "segments") {
    strip.style.gridTemplateColumns = `repeat(${columns || lamps.length}, minmax(0, 25px))`;
    strip.classList.toggle("fine", columns > 12);
    return strip.replaceChildren(...order.map((bit) => lamps[bit] ?? element("span", {})));
  }
  for (let first = 0; first < lamps.length; first += SEGMENTS.length) {
    const bars = lamps.slice(first, first + SEGMENTS.length);
    for (const [n, bar] of bars.entries()) bar.style.gridArea = SEGMENTS[n];
    strip.prepend(element("div", { className: "digit" }, ...bars));
  }
}

function outputRow(section, port, display) {
  const width = port.bits.length;
  const field = element("output", { ariaLabel: port.name, ariaLive: "off" });
  const lamps = (width > (display ? MOST_PIXELS_SHOWN : MOST_BITS_SHOWN) ? [] : port.bits).map(
    (_, bit) => element("span", { className: "bit", title: `${port.name}[${bit}]` }),
  );
  const row = portRow(section, port, field, lamps);
  if (display && lamps.length) {
    arrange(lamps, display);
    field.hidden = Boolean(display.spells) || width > 64;
    row.firstChild.hidden = Boolean(display.spells);
  }
  let value;
  return (shown) => {
    if (shown === value) return;
    value = shown;
    field.value = valueText(port, value, width);
    lamps.forEach((lamp, bit) => {
      lamp.classList.toggle("on", bitIsSet(value, bit));
    });
  };
}

export class Panel {
  /** `change(port, value, byKey)` is called for a new value, and `refuse()` for a bad one. */
  constructor(design, change, refuse) {
    this.design = design;
    this.inputs = design.inputs.map(
      (port, index) => new InputRow(port, (...choice) => change(index, ...choice), refuse),
    );
    const display = ({ name }) => design.displays.find(({ output }) => output === name);
    this.outputs = design.outputs.map((port) => outputRow(byId("outputs"), port, display(port)));
    this.registers = design.registers.map((port) => outputRow(byId("registers"), port));
    // The digits that spell an output go under it.
    const rows = [...byId("outputs").querySelectorAll(".port")];
    design.outputs.forEach((port, index) => {
      const spelt = design.outputs.findIndex(({ name }) => name === display(port)?.spells);
      rows[spelt]?.after(rows[index]);
    });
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
        this[kind][port](value);
      });
    }
  }
}
