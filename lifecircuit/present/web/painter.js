// Draws the cells and the overlay, and finds what lies under the pointer.

import { Lettering } from "./lettering.js";
import { centreOf, overlapping } from "./overlay.js";
import { bitIsSet } from "./values.js";

const PICK_ZOOM = 0.5; // pixels a cell from which the pointer finds parts rather than regions,
const OUTLINE_ZOOM = 1.2; // parts are outlined,
const NAME_ZOOM = 3; // and named,
const GRID_ZOOM = 7; // and cells drawn apart
const LEGIBLE_ZOOM = 0.25; // below this, still-life lettering is too small to read
const MOST_LANES = 12000; // more in view would be a haze, and slow to draw
const MOST_BLUR = 40;
const REACH = 12; // pixels within which the pointer finds a port or a lane

export class Painter {
  constructor(canvas, camera, overlay, design) {
    Object.assign(this, { canvas, camera, overlay, design, colours: design.colours });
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
    const regions = this.#visible(this.overlay.regions).filter((r) => camera.zoom >= r.leastZoom);
    if (this.annotated) {
      this.#grounds(regions);
      if (state.view.lanes && this.showsLanes) this.#lanes(state);
      this.#parts(state);
    }
    this.#cells(state);
    if (this.annotated) {
      this.#borders(regions);
      this.#terminals(state);
    }
    const lettering = new Lettering(pen, camera, this.colours);
    this.#selection(lettering);
    if (this.annotated) this.#names(lettering, regions);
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

  /** From afar, outputs that have lamps need no mark. */
  get #marked() {
    const { terminals, glows } = this.overlay;
    const all = glows.length === 0 || this.camera.zoom >= NAME_ZOOM;
    return terminals.filter(({ isInput }) => all || isInput);
  }

  #visible(shapes) {
    const { camera } = this;
    const screen = [
      ...camera.toPlane(-100, -100),
      ...camera.toPlane(camera.width + 100, camera.height + 100),
    ];
    return shapes.filter(({ box }) => overlapping(box, screen));
  }

  /** Make the current path from lines and polygons, each a flat list of coordinates. */
  #trace(outlines) {
    const { pen } = this;
    const { zoom } = this.camera;
    const [left, top] = this.camera.toScreen(0, 0);
    pen.beginPath();
    for (const points of outlines) {
      pen.moveTo(left + points[0] * zoom, top + points[1] * zoom);
      // Back to the start by a line: closePath takes time in proportion to the path so far.
      for (let n = 2; n < points.length + (points.length > 4 ? 2 : 0); n += 2) {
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

  #grounds(regions) {
    const tint = Math.min(Math.max(0.26 - 0.15 * this.camera.zoom, 0.06), 0.2);
    for (const region of regions) {
      this.#trace(region.loops);
      this.#fill(region.colour, region === this.hovered ? tint + 0.08 : tint);
    }
  }

  #borders(regions) {
    for (const { loops, colour, outer } of regions) {
      this.#trace(loops);
      this.#stroke(colour, 0.9, outer ? 1.2 : 2);
    }
  }

  #lanes({ lights }) {
    const { colours, overlay } = this;
    const { zoom } = this.camera;
    const lanes = this.#visible(overlay.lanes);
    const line = Math.min(Math.max(zoom * 1.6, 0.9), 1.5);
    // From afar, lanes at full strength would hide the regions.
    const strength = overlay.regions.length ? Math.min(Math.max(1.1 * zoom, 0.3), 1) : 1;
    this.#outline(lanes);
    this.#stroke(colours.lane_off, strength, line);
    this.#trace(lights.lanes);
    if (zoom > LEGIBLE_ZOOM) this.#stroke(colours.lane_on, 0.13 * strength, 6 * zoom);
    this.#stroke(colours.lane_on, 0.8 * strength, line);
  }

  #parts({ lights }) {
    const { colours, overlay } = this;
    const { zoom } = this.camera;
    if (zoom >= OUTLINE_ZOOM) {
      for (const part of this.#visible(overlay.parts)) {
        this.#outline([part]);
        this.#fill(part.region?.colour ?? colours.outline, 0.08);
        this.#stroke(part.region?.colour ?? colours.outline, 0.4, 1);
      }
    }
    const lamps = this.#visible(overlay.glows);
    this.#outline(lamps);
    this.#fill(colours.output, 0.09);
    this.#outline(lights.lamps.map((lamp) => overlay.glows[lamp]));
    this.pen.shadowColor = colours.output;
    this.pen.shadowBlur = Math.min(22 * zoom, MOST_BLUR) * this.pen.getTransform().a;
    this.#fill(colours.output, zoom < OUTLINE_ZOOM ? 0.62 : 0.25);
    this.pen.shadowBlur = 0;
  }

  #cells({ bitmap, view }) {
    const { pen, camera } = this;
    const [left, top] = camera.toScreen(view.left / view.scale, view.top / view.scale);
    const pixel = camera.zoom / view.scale;
    const dimmed = this.annotated && this.overlay.regions.length > 0; // from afar, like the lanes
    pen.globalAlpha = dimmed ? Math.min(Math.max(3 * camera.zoom, 0.35), 1) : 1;
    pen.imageSmoothingEnabled = pixel > 1.01 && pixel < 2;
    pen.drawImage(bitmap, left, top, view.width * pixel, view.height * pixel);
    if (camera.zoom < GRID_ZOOM) return;
    const [x0, y0] = camera.toScreen(...camera.toPlane(0, 0).map(Math.floor));
    pen.beginPath();
    for (let x = x0; x < camera.width; x += camera.zoom) pen.rect(x - 0.5, 0, 1, camera.height);
    for (let y = y0; y < camera.height; y += camera.zoom) pen.rect(0, y - 0.5, camera.width, 1);
    this.#fill(this.colours.background, 0.7);
    this.#fill(this.colours.outline, 0.12);
  }

  #terminals(state) {
    const { pen, camera, colours } = this;
    const radius = Math.max(5 * camera.zoom, Math.min(7, 24 * camera.zoom), 2.5);
    for (const terminal of this.#visible(this.#marked)) {
      const { isInput, port, bit, points } = terminal;
      const colour = isInput ? colours.input : colours.output;
      const on = bitIsSet((isInput ? state.inputs : state.reading.outputs)[port], bit);
      pen.beginPath();
      pen.arc(...camera.toScreen(...points), radius, 0, 2 * Math.PI);
      if (on) this.#stroke(colour, 0.2, 8);
      if (on) this.#fill(colour, radius > 10 ? 0.2 : 0.95);
      this.#stroke(colour, on || terminal === this.hovered ? 1 : 0.65, 1.5);
    }
  }

  #selection(lettering) {
    const { colours, overlay, selected, hovered } = this;
    for (const shape of new Set([hovered, selected])) {
      if (shape?.is === "part") this.#outline([shape]);
      else if (shape?.signal) this.#outline(overlay.lanes.filter((l) => l.signal === shape.signal));
      else continue;
      this.#stroke(colours.text, 0.8, 2);
    }
    if (selected?.is === "region") {
      this.#trace(selected.loops);
      this.#stroke(colours.text, 1, 3);
    }
    if (selected?.parts) this.#spotlight(selected.parts, selected.colour ?? colours.warning);
    if (selected?.is !== "path") return;
    const steps = overlay.path.filter(({ place }) => place.parts.length);
    const stops = steps.map(({ place }) => middlePart(place.parts));
    this.#trace(stops.slice(1).map((stop, n) => [...stops[n], ...stop]));
    this.#stroke(colours.background, 0.8, 6);
    this.#stroke(colours.warning, 1, 2.5);
    stops.forEach((stop, n) => {
      const visits = steps.filter(({ place }) => place === steps[n].place);
      const text = visits.map((step) => overlay.path.indexOf(step) + 1).join(", ");
      lettering.tag(text, this.camera.toScreen(...stop), { size: 15, colour: colours.warning });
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
    this.#fill(colour, camera.zoom >= OUTLINE_ZOOM ? 0.25 : 0.6);
  }

  #names(lettering, regions) {
    const { camera, colours, overlay } = this;
    const { lettered } = this.design;
    lettering.regions(regions);
    if (!lettered || camera.zoom < LEGIBLE_ZOOM) {
      const lift = lettered ? 0 : Math.max(5 * camera.zoom, 7) + 12;
      for (const { text, points } of this.#visible(overlay.labels)) {
        const [x, y] = camera.toScreen(...points);
        lettering.tag(text, [x, y - lift], { size: 12, colour: colours.text });
      }
    }
    if (camera.zoom < NAME_ZOOM) return;
    for (const part of this.#visible(overlay.parts)) {
      const [x, y] = camera.toScreen(centreOf(part)[0], part.box[3]);
      const style = { size: 11, colour: colours.faint, plate: 0 };
      lettering.tag(part.role || part.name, [x, y + 11], style);
    }
  }
}

/** The centre of the part that is nearest to the middle of some parts. */
function middlePart(parts) {
  const centres = parts.map(centreOf);
  const mean = (axis) => centres.reduce((sum, centre) => sum + centre[axis], 0) / parts.length;
  const [x, y] = [mean(0), mean(1)];
  const away = (centre) => Math.hypot(centre[0] - x, centre[1] - y);
  return centres.reduce((best, centre) => (away(centre) < away(best) ? centre : best));
}
