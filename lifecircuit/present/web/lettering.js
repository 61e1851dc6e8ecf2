// The names in one picture, placed as `present/rules.py` says.

import { atZoom } from "./ramps.js";

const covers = (a, b) => a[0] < b[2] && b[0] < a[2] && a[1] < b[3] && b[1] < a[3];
const within = (at, half, room) => Math.min(Math.max(at, half), room - half);

export class Lettering {
  /** `obstacles` are boxes in pixels that no name may cover. */
  constructor(pen, camera, { rules, colours }, obstacles) {
    Object.assign(this, { pen, camera, rules, colours, obstacles, plates: [] });
    pen.textAlign = "center";
    pen.textBaseline = "middle";
  }

  write(name) {
    const { pen, camera, rules, obstacles, plates } = this;
    const { zoom, width, height } = camera;
    const [x, y] = camera.toScreen(...name.point);
    if (zoom < name.zooms[0] || zoom >= name.zooms[1] || plates.length === rules.mostNames) return;
    if (x < 0 || x > width || y < 0 || y > height) return;
    const text = name.text.slice(0, rules.longestName);
    const [size, gap] = [Math.round(atZoom(name.size, zoom)), atZoom(name.gap, zoom)];
    pen.font = `${size > 11 ? 600 : 400} ${size}px system-ui, sans-serif`;
    const across = pen.measureText(text).width / 2 + rules.plate.margin;
    const down = size * rules.plate.halfHeight;
    for (const [dx, dy] of name.ways) {
      const middle = within(x + dx * (across + gap), across, width);
      const line = within(y + dy * (down + gap), down, height);
      const box = [middle - across, line - down, middle + across, line + down];
      const covered = (other) => covers(other, box);
      if (obstacles.some(covered) || plates.some(covered)) continue;
      plates.push(box);
      pen.beginPath();
      pen.roundRect(box[0], box[1], 2 * across, 2 * down, 5);
      pen.fillStyle = this.colours.background;
      pen.globalAlpha = name.plated ? rules.plate.opacity : 0;
      pen.fill();
      Object.assign(pen, { fillStyle: name.colour, globalAlpha: 1 });
      pen.fillText(text, middle, line + 0.5);
      return;
    }
  }
}
