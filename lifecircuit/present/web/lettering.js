// The names in one picture. A name that would cover an earlier one is left out.

import { overlapping } from "./overlay.js";

const SMALLEST_REGION = 12; // pixels of type
const SMALLEST_LANDMARK = 16;
const LARGEST_REGION = 26;
const DETAIL = 11;
const NAMED_ISLAND = 45; // pixels across
const LONGEST_TAG = 48;

export class Lettering {
  constructor(pen, camera, colours) {
    Object.assign(this, { pen, camera, colours, taken: [] });
    pen.textAlign = "center";
    pen.textBaseline = "middle";
  }

  /** Write a text on a plate around a pixel, and return whether there was room. */
  tag(whole, [x, y], { size, colour, plate = 0.85 }) {
    const { pen, taken } = this;
    const text = whole.slice(0, LONGEST_TAG);
    pen.font = `${size > DETAIL ? 600 : 400} ${size}px system-ui, sans-serif`;
    const [across, down] = [pen.measureText(text).width / 2 + 5, size * 0.65];
    const box = [x - across, y - down, x + across, y + down];
    if (taken.some((other) => overlapping(other, box))) return false;
    taken.push(box);
    pen.beginPath();
    pen.roundRect(box[0], box[1], 2 * across, 2 * down, 5);
    Object.assign(pen, { fillStyle: this.colours.background, globalAlpha: plate });
    pen.fill();
    Object.assign(pen, { fillStyle: colour, globalAlpha: 1 });
    pen.fillText(text, x, y + 0.5);
    return true;
  }

  /** All the names, and then what there is room for of details and of names for further islands. */
  regions(shown) {
    const { camera, colours } = this;
    const extras = [];
    const order = shown.toSorted((a, b) => b.isLandmark - a.isLandmark || b.size - a.size);
    for (const { shortName, detail, colour, anchors, top, pieces, ...region } of order) {
      const least = region.isLandmark ? SMALLEST_LANDMARK : SMALLEST_REGION;
      const size = Math.round(
        Math.min(Math.max((region.size * camera.zoom) / 9, least), LARGEST_REGION),
      );
      // The middle of an opened instance belongs to its pieces.
      const opened = pieces.some(({ leastZoom }) => camera.zoom >= leastZoom);
      const [x, y] = camera.toScreen(...(opened ? top : anchors[0][0]));
      const row = [0, 1.4, -1.4].find((n) =>
        this.tag(shortName, [x, y + n * size], { size, colour }),
      );
      if (row === 0 && detail && size > SMALLEST_REGION && !opened) {
        extras.push([
          detail,
          [x, y + 0.7 * (size + DETAIL)],
          { size: DETAIL, colour: colours.text },
        ]);
      }
      for (const [anchor, across] of anchors.slice(1)) {
        if (across * camera.zoom < NAMED_ISLAND) continue;
        extras.push([shortName, camera.toScreen(...anchor), { size: SMALLEST_REGION, colour }]);
      }
    }
    for (const extra of extras) this.tag(...extra);
  }
}
