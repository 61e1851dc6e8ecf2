// Which part of the plane the canvas shows. It glides towards its target.

const MOST_ZOOM = 64; // pixels a cell
const LEAST_ZOOM = 1e-7;
const GLIDE_MS = 70;
const MARGIN = 44; // pixels around a fitted pattern

export class Camera {
  constructor() {
    this.width = 1;
    this.height = 1;
    this.x = 0; // the cell at the centre
    this.y = 0;
    this.zoom = 1;
    this.target = { x: 0, y: 0, zoom: 1 };
    this.fitted = null; // the box that it keeps in view until the user moves it
  }

  resize(width, height) {
    this.width = Math.max(width, 1);
    this.height = Math.max(height, 1);
    if (this.fitted) this.fit(this.fitted);
    this.glide(Infinity);
  }

  fit(box) {
    const [left, top, right, bottom] = box;
    const room = (pixels) => Math.max(pixels - 2 * MARGIN, pixels * 0.86);
    const across = room(this.width) / (right - left + 1);
    const down = room(this.height) / (bottom - top + 1);
    const zoom = Math.min(across, down, MOST_ZOOM / 4);
    this.target = { x: (left + right + 1) / 2, y: (top + bottom + 1) / 2, zoom };
    this.fitted = box;
  }

  pan(dx, dy) {
    this.target.x -= dx / this.target.zoom;
    this.target.y -= dy / this.target.zoom;
    this.fitted = null;
  }

  /** Zoom while the cell under a pixel stays there. */
  zoomAt(factor, px = this.width / 2, py = this.height / 2) {
    const target = this.target;
    const zoom = Math.min(Math.max(target.zoom * factor, LEAST_ZOOM), MOST_ZOOM);
    target.x += (px - this.width / 2) * (1 / target.zoom - 1 / zoom);
    target.y += (py - this.height / 2) * (1 / target.zoom - 1 / zoom);
    target.zoom = zoom;
    this.fitted = null;
  }

  /** Move towards the target, and return whether there was anywhere to go. */
  glide(milliseconds) {
    const { x, y, zoom } = this.target;
    const pixels = Math.hypot(x - this.x, y - this.y) * zoom + Math.abs(zoom / this.zoom - 1) * 500;
    if (pixels === 0) return false;
    const rest = pixels < 0.5 ? 0 : Math.exp(-milliseconds / GLIDE_MS);
    this.x = x + (this.x - x) * rest;
    this.y = y + (this.y - y) * rest;
    this.zoom = rest ? 1 / (1 / zoom + (1 / this.zoom - 1 / zoom) * rest) : zoom;
    return true;
  }

  toScreen(x, y) {
    return [(x - this.x) * this.zoom + this.width / 2, (y - this.y) * this.zoom + this.height / 2];
  }

  toPlane(px, py) {
    return [
      (px - this.width / 2) / this.zoom + this.x,
      (py - this.height / 2) / this.zoom + this.y,
    ];
  }

  /** The image to ask of the worker: see raster.js. */
  view(pixelRatio) {
    const scale = Math.min(this.zoom * pixelRatio, 1);
    const [left, top] = this.toPlane(0, 0).map((edge) => Math.floor(edge * scale));
    const pixels = (side) => Math.ceil((side * scale) / this.zoom) + 3;
    return { left, top, width: pixels(this.width), height: pixels(this.height), scale };
  }
}
