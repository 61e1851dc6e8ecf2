// The tree of the design, the source of what is selected, and the critical path.

import { byId, count, element, write } from "./dom.js";
import { boxAround, boxOf } from "./overlay.js";

const CONTEXT_LINES = 3; // either side of a selected line
const MOST_LINES = 200;
const MOST_UNFOLDED = 30; // regions; a larger tree starts folded
const PORT_MARGIN = 60; // cells

const widened = (box) => box.map((edge, n) => edge + (n < 2 ? -PORT_MARGIN : PORT_MARGIN));
const placeName = ({ file, line }) => (line ? `${file}:${line}` : file);

/** A title, and remarks, for anything that can be pointed at. */
export function describe(shape) {
  switch (shape.is) {
    case "terminal":
      return [shape.name, shape.isInput ? "input: click to flip it" : "output"];
    case "lane":
      return [shape.signal || "unnamed signal", "lane"];
    case "region":
      return [
        shape.name,
        [shape.detail, `${count(shape.parts.length)} parts`].filter(Boolean).join("; "),
      ];
    case "part":
      return [
        shape.role || shape.name,
        shape.region ? `${shape.name} in ${shape.region.name}` : shape.name,
      ];
    case "line":
      return [
        placeName(shape),
        `${count(shape.parts.length)} parts${shape.instance && ` in ${shape.instance}`}`,
      ];
    default:
      return [shape.name, shape.detail];
  }
}

export function tipFor(shape) {
  const [title, remark] = describe(shape);
  const lines = [element("strong", {}, title), element("span", {}, remark)];
  if (!shape.place) return lines;
  return [
    ...lines,
    element("code", {}, shape.place.text),
    element("span", {}, placeName(shape.place)),
  ];
}

export class Inspector {
  /** `show(shape, box)` marks a shape in the picture, and goes to the box if there is one. */
  constructor(design, overlay, show) {
    Object.assign(this, { design, overlay, show });
    this.buttons = new Map(); // by what they select
    // One entry for each line of the source, with the parts of all its instances.
    const lines = new Map();
    for (const place of overlay.places) {
      const name = placeName(place);
      if (!lines.has(name)) lines.set(name, { ...place, instance: "", parts: [] });
      place.everywhere = lines.get(name);
      place.everywhere.parts = place.everywhere.parts.concat(place.parts);
    }
    this.lines = [...lines.values()].sort(
      (a, b) => a.file.localeCompare(b.file) || a.line - b.line,
    );
    this.#growTree();
    this.#listPath();
    this.select(null);
  }

  /** A line that was picked from the source leaves that list as it is. */
  select(shape, travel = false, picked = null) {
    for (const [own, button] of this.buttons) button.ariaCurrent = `${own === shape}`;
    for (let outer = shape?.outer; outer; outer = outer.outer) {
      this.buttons.get(outer).closest("details").open = true;
    }
    const [title, remark] = shape ? describe(shape) : ["", "Select anything to see its source."];
    write(byId("selected"), title);
    write(byId("about"), remark);
    if (picked) {
      for (const row of byId("source").children) row.ariaCurrent = `${row === picked}`;
    } else this.#listSource(shape);
    const whole = shape?.box ?? (shape?.parts?.length ? boxAround(shape.parts) : null);
    this.show(shape, travel ? whole : null);
  }

  #button(shape, className, ...children) {
    const onclick = (event) => {
      event.preventDefault(); // inside a summary, the click would fold the branch
      this.select(shape, true, event.currentTarget.closest("#source .line"));
      const branch = event.currentTarget.closest("summary")?.parentElement;
      if (branch) branch.open = true;
    };
    return element("button", { type: "button", className, onclick }, ...children);
  }

  #entry(shape, name, detail, colour) {
    const swatch = element("i", {});
    swatch.style.background = colour;
    const label = element("span", { className: "name" }, name);
    const button = this.#button(shape, "entry", swatch, label, element("small", {}, detail));
    this.buttons.set(shape, button);
    return button;
  }

  #growTree() {
    const { design, overlay } = this;
    const branch = (entry, twigs, open) =>
      element("details", { open }, element("summary", {}, entry), element("div", {}, ...twigs));
    const unfolded = overlay.regions.length <= MOST_UNFOLDED;
    const grow = (region) => {
      const entry = this.#entry(region, region.shortName, region.detail, region.colour);
      return region.pieces.length ? branch(entry, region.pieces.map(grow), unfolded) : entry;
    };
    const ports = (name, isInput, colour) => {
      const twigs = design[name].flatMap((bus, port) => {
        const bits = overlay.terminals.filter(
          (bit) => bit.isInput === isInput && bit.port === port,
        );
        if (bits.length === 0) return [];
        const lamps = isInput ? [] : this.#lampsOf(bus.name);
        const box = widened(boxAround(lamps.length ? lamps : bits));
        const detail = `${isInput ? "input" : "output"}${bits.length > 1 ? `, ${bits.length} bits` : ""}`;
        return [this.#entry({ is: "port", name: bus.name, detail, box }, bus.name, detail, colour)];
      });
      return twigs.length ? [branch(name, twigs, overlay.regions.length === 0)] : [];
    };
    byId("tree").append(
      ...overlay.regions.filter(({ outer }) => !outer).map(grow),
      ...ports("inputs", true, design.colours.input),
      ...ports("outputs", false, design.colours.output),
    );
  }

  /** Those of an output, and of the digits that spell it. */
  #lampsOf(name) {
    const digits = this.design.displays.find(({ spells }) => spells === name)?.output;
    const roles = [name, digits].map((own) => `lamp ${own}`);
    return this.overlay.parts.filter(({ role }) => roles.includes(role.replace(/\[\d+\]$/, "")));
  }

  #listPath() {
    const { path, route } = this.overlay;
    byId("path").hidden = path.length === 0;
    if (path.length === 0) return;
    const whole = {
      is: "path",
      name: "critical path",
      detail: `the slowest signal takes ${count(path.at(-1).generation)} generations`,
      box: route.length ? widened(boxOf(route.flat())) : null,
    };
    const { clock, settle, rest } = this.design;
    const term = (sign, text, generations) =>
      element(
        "p",
        { className: "line term" },
        ...[element("small", {}, sign), element("span", {}, text)],
        element("small", {}, count(Math.abs(generations))),
      );
    byId("path").append(
      this.#entry(whole, "Show it in the picture", "", this.design.colours.warning),
      ...path.slice(0, MOST_LINES).map(({ place, generation }, n) => {
        const step = this.#codeLine(place, `${n + 1}`);
        step.append(element("small", { title: "generation" }, count(generation)));
        return step;
      }),
      ...rest.map(([cause, generations]) => term(generations < 0 ? "−" : "+", cause, generations)),
      term("=", clock ? "a clock cycle" : "the settling time", clock ?? settle),
    );
  }

  #codeLine(place, number) {
    const text = element("code", {}, place.text || placeName(place));
    const button = this.#button(place, "line", element("small", {}, number), text);
    button.title = `${placeName(place)}\n${place.text}`;
    return button;
  }

  /** The places in the source that made a shape. */
  #sourcesOf(shape) {
    const { places, path } = this.overlay;
    if (shape?.is === "line") return [shape];
    if (shape?.is === "path") return path.map(({ place }) => place);
    if (shape?.is === "region") {
      const inside = places.filter(({ instance }) => `${instance}.`.startsWith(`${shape.name}.`));
      return [places[shape.declared], ...inside, ...shape.parts.map(({ place }) => place)];
    }
    if (shape?.is === "part") return [shape.place];
    // A port or a named wire has no position of its own, so take the lines that name it.
    const name = (shape?.signal ?? shape?.name)
      ?.replace(/^~|\[\d+\]$/g, "")
      .split(".")
      .at(-1);
    return name ? places.filter(({ text }) => text.split(/\W+/).includes(name)) : [];
  }

  #listSource(shape) {
    const sources = this.#sourcesOf(shape).filter(Boolean);
    const own = new Set(sources.map((place) => place.everywhere ?? place));
    const [only] = own.size === 1 ? own : [];
    const near = ({ file, line }) =>
      file === only?.file && Math.abs(line - only.line) <= CONTEXT_LINES;
    const shown = this.lines.filter((line) => own.has(line) || near(line)).slice(0, MOST_LINES);
    const rows = shown.flatMap((line, n) => {
      const button = this.#codeLine(line, `${line.line || ""}`);
      button.classList.toggle("own", own.has(line));
      const heading = element("p", { className: "note" }, line.file);
      return line.file === shown[n - 1]?.file ? [button] : [heading, button];
    });
    const source = byId("source");
    source.replaceChildren(...rows);
    const first = source.querySelector(".own");
    source.scrollTop = first ? first.offsetTop - (source.clientHeight - first.offsetHeight) / 3 : 0;
  }
}
