// Draws the cells and, by `present/rules.py`, the overlay; and finds what lies under the pointer.

import { Lettering } from "./lettering.js";
import { centreOf, overlapping } from "./overlay.js";
import { atZoom } from "./ramps.js";
import { bitIsSet } from "./values.js";

const PICK_ZOOM = 0.5; // pixels a cell from which the pointer finds parts rather than regions
const MOST_LANES = 12000; // more in view would be a haze, and slow to draw
const ASIDE = 30000; // pixels
const REACH = 12; // pixels within which the pointer finds a port or a lane

export class Painter {
  constructor(canvas, camera, overlay, design) {
    Object.assign(this, { canvas, camera, overlay, design });
    Object.assign(this, { rules: design.rules, colours: design.colours });
    this.pen = canvas.getContext("2d", { alpha: false });
    this.annotated = true;
    this.hovered = null;
    this.selected = null; // a region, a part, a lane, a line of the source, or the critical path
  }

  get showsLanes() {
    return this.annotated && this.#visible(this.overlay.lanes).length <= MOST_LANES;
  }

  paint(state) {
    const { pen, camera, canvas } = this;
    pen.setTransform(canvas.width / camera.width, 0, 0, canvas.height / camera.height, 0, 0);
    pen.globalAlpha = 1;
    pen.fillStyle = this.colours.background;
    pen.fillRect(0, 0, camera.width, camera.height);
    pen.lineJoin = pen.lineCap = "round";
    if (this.annotated) {
      const inks = this.rules.inks.filter(({ leastZoom }) => camera.zoom >= leastZoom);
      for (const ink of inks) this.#apply(ink, state);
    }
    this.#cells(state);
    this.lettering = new Lettering(pen, camera, this.design, this.#obstacles());
    this.#selection();
    if (this.annotated) this.#names();
  }

  /** The port, part, lane or region at a pixel. */
  find([px, py]) {
    if (!this.annotated) return null;
    const { overlay } = this;
    const { zoom } = this.camera;
    const [x, y] = this.camera.toPlane(px, py);
    const nearest = (shapes, limit, distance) => {
      const around = [x - limit, y - limit, x + limit, y + limit];
      const near = shapes.filter((s) => overlapping(s.box, around) && distance(s) <= limit);
      return near.sort((a, b) => distance(a) - distance(b))[0];
    };
    const fromPoint = ({ points }) => Math.hypot(points[0] - x, points[1] - y);
    const fromLine = ({ points: [x0, y0, x1, y1] }) =>
      Math.abs((x1 - x0) * (y - y0) - (y1 - y0) * (x - x0)) / Math.hypot(x1 - x0, y1 - y0);
    const region = overlay.regionAt(x, y, zoom);
    return (
      nearest(this.#marked, Math.max(REACH / zoom, 5), fromPoint) ??
      (zoom < PICK_ZOOM ? region : null) ??
      overlay.partAt(x, y) ??
      nearest(overlay.lanes, REACH / zoom / 2, fromLine) ??
      region ??
      null
    );
  }

  /** The ports that have a marker at this zoom. */
  get #marked() {
    const all = this.camera.zoom >= this.rules.outputZoom;
    return this.overlay.terminals.filter(({ isInput }) => all || isInput);
  }

  get #radius() {
    return atZoom(this.rules.markerRadius, this.camera.zoom);
  }

  #visible(shapes) {
    const { camera } = this;
    const screen = [
      ...camera.toPlane(-100, -100),
      ...camera.toPlane(camera.width + 100, camera.height + 100),
    ];
    return shapes.filter(({ box }) => overlapping(box, screen));
  }

  /** Make the current path from markers, lines and polygons, each a flat list of coordinates. */
  #trace(outlines, closed = true) {
    const { pen } = this;
    const { zoom } = this.camera;
    const [left, top] = this.camera.toScreen(0, 0);
    const radius = this.#radius;
    pen.beginPath();
    for (const points of outlines) {
      const [x, y] = [left + points[0] * zoom, top + points[1] * zoom];
      pen.moveTo(points.length === 2 ? x + radius : x, y);
      if (points.length === 2) pen.arc(x, y, radius, 0, 2 * Math.PI);
      // Back to the start by a line: closePath takes time in proportion to the path so far.
      for (let n = 2; n < points.length + (closed && points.length > 4 ? 2 : 0); n += 2) {
        const at = n % points.length;
        pen.lineTo(left + points[at] * zoom, top + points[at + 1] * zoom);
      }
    }
  }

  #outline(shapes) {
    this.#trace(shapes.map(({ points }) => points));
  }

  #stroke(colour, opacity, width) {
    Object.assign(this.pen, { strokeStyle: colour, globalAlpha: opacity, lineWidth: width });
    this.pen.stroke();
  }

  #fill(colour, opacity) {
    Object.assign(this.pen, { fillStyle: colour, globalAlpha: opacity });
    this.pen.fill();
  }

  #apply(ink, state) {
    const { pen, camera, overlay } = this;
    const [opacity, width, blur] = [ink.opacity, ink.width, ink.blur].map((ramp) =>
      atZoom(ramp, camera.zoom),
    );
    const draw = (outlines, colour) => {
      if (outlines.length === 0) return;
      pen.save();
      if (blur) {
        // Not every browser has filters: draw out of sight, and let the shadow fall in place.
        const { a: ratio } = pen.getTransform();
        pen.translate(-ASIDE, 0);
        Object.assign(pen, { shadowColor: colour, shadowBlur: 2 * blur * ratio });
        pen.shadowOffsetX = ASIDE * ratio;
      }
      this.#trace(outlines);
      if (width) this.#stroke(colour, opacity, width);
      else this.#fill(colour, opacity);
      pen.restore();
    };
    if (ink.shapes !== "regions") return draw(this.#outlinesOf(ink.shapes, state), ink.colour);
    for (const { leastZoom, loops, colour } of this.#visible(overlay.regions)) {
      if (camera.zoom >= leastZoom) draw(loops, colour);
    }
  }

  #outlinesOf(kind, { lights, inputs, reading }) {
    const { lanes, parts, glows, terminals } = this.overlay;
    if (kind.endsWith("lanes") && !(lights.lanes && this.showsLanes)) return [];
    if (kind === "lit lanes") return lights.lanes;
    const ports = (wanted, values) =>
      terminals.filter(
        ({ isInput, port, bit }) => isInput === wanted && (!values || bitIsSet(values[port], bit)),
      );
    const shapes = {
      lanes: () => lanes,
      parts: () => parts,
      lamps: () => glows,
      "lit lamps": () => lights.lamps.map((lamp) => glows[lamp]),
      inputs: () => ports(true),
      "lit inputs": () => ports(true, inputs),
      outputs: () => ports(false),
      "lit outputs": () => ports(false, reading.outputs),
    }[kind]();
    return this.#visible(shapes).map(({ points }) => points);
  }

  #cells({ bitmap, view }) {
    const { pen, camera } = this;
    const [left, top] = camera.toScreen(view.left / view.scale, view.top / view.scale);
    const pixel = camera.zoom / view.scale;
    pen.globalAlpha = this.annotated ? atZoom(this.rules.cellOpacity, camera.zoom) : 1;
    pen.imageSmoothingEnabled = pixel > 1.01 && pixel < 2;
    pen.drawImage(bitmap, left, top, view.width * pixel, view.height * pixel);
    if (camera.zoom < this.rules.gridZoom) return;
    const [x0, y0] = camera.toScreen(...camera.toPlane(0, 0).map(Math.floor));
    pen.beginPath();
    for (let x = x0; x < camera.width; x += camera.zoom) pen.rect(x - 0.5, 0, 1, camera.height);
    for (let y = y0; y < camera.height; y += camera.zoom) pen.rect(0, y - 0.5, camera.width, 1);
    this.#fill(this.colours.background, 0.7);
    this.#fill(this.colours.outline, 0.12);
  }

  /** The boxes of the lamps and of the ports' markers, in pixels. */
  #obstacles() {
    const { camera, overlay } = this;
    const boxes = (shapes, margin) =>
      this.#visible(shapes).map(({ box }) =>
        [...camera.toScreen(box[0], box[1]), ...camera.toScreen(box[2], box[3])].map(
          (edge, n) => edge + (n < 2 ? -margin : margin),
        ),
      );
    return [...boxes(overlay.glows, 0), ...boxes(this.#marked, this.#radius)];
  }

  #selection() {
    const { colours, overlay, selected, hovered } = this;
    for (const shape of new Set([hovered, selected])) {
      if (shape?.is === "region") this.#trace(shape.loops);
      else if (shape?.is === "part" || shape?.is === "terminal") this.#outline([shape]);
      else if (shape?.signal) this.#outline(overlay.lanes.filter((l) => l.signal === shape.signal));
      else continue;
      this.#stroke(colours.text, shape === selected ? 1 : 0.6, shape === selected ? 2.5 : 1.5);
    }
    if (selected?.parts) this.#spotlight(selected.parts, selected.colour ?? colours.warning);
    if (selected?.is === "path") this.#path();
  }

  /** The lanes of the critical path, with the number of each line where the signal leaves it. */
  #path() {
    const { colours, overlay, rules } = this;
    Object.assign(this.pen, { fillStyle: colours.background, globalAlpha: 0.55 });
    this.pen.fillRect(0, 0, this.camera.width, this.camera.height);
    this.#trace([overlay.route.flat()], false);
    this.#stroke(colours.background, 0.8, 6);
    this.#stroke(colours.warning, 1, 2.5);
    const ways = [0, -1, 1, -2, 2].map((down) => [0, down]);
    const style = { colour: colours.warning, size: [[0, 15]], ways, plated: true };
    overlay.path.forEach(({ point }, n) => {
      const name = { ...rules.partName, ...style, text: `${n + 1}`, point, zooms: [0, Infinity] };
      if (point) this.lettering.write(name);
    });
  }

  /** Mark parts so that they show at any zoom. */
  #spotlight(parts, colour) {
    const { pen, camera } = this;
    const visible = this.#visible(parts);
    if (camera.zoom >= PICK_ZOOM) this.#outline(visible);
    else {
      const side = Math.max(24 * camera.zoom, 2);
      pen.beginPath();
      for (const part of visible) {
        const [x, y] = camera.toScreen(...centreOf(part));
        pen.rect(x - side / 2, y - side / 2, side, side);
      }
    }
    this.#fill(colour, camera.zoom >= this.rules.outlineZoom ? 0.25 : 0.6);
  }

  #names() {
    const { camera, rules, overlay, lettering } = this;
    for (const name of rules.names) lettering.write(name);
    if (camera.zoom < rules.partName.zooms[0]) return;
    for (const part of this.#visible(overlay.parts)) {
      const point = [centreOf(part)[0], part.box[3]];
      lettering.write({ ...rules.partName, text: part.role || part.name, point });
    }
  }
}
