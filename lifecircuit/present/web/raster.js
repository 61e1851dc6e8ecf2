// The live cells of a view as an image: a pixel for each cell, or for several when zoomed out.

import { atZoom } from "./ramps.js";

let reused = null;

/** `view` is {left, top, width, height} in pixels from the origin, and `scale` pixels a cell. */
export function rasterise(plane, { left, top, width, height, scale }, { colours, rules }) {
  if (reused?.width !== width || reused?.height !== height) reused = new ImageData(width, height);
  const channels = reused.data;
  const pixels = new Uint32Array(channels.buffer);
  channels.set(
    [1, 3, 5].map((at) => Number.parseInt(colours.cell.slice(at, at + 2), 16)).concat(0),
  );
  pixels.fill(pixels[0]);
  const opacity = 255 * atZoom(rules.cellShare, scale);
  const box = [left, top, left + width, top + height].map((edge) => edge / scale);
  plane.forEachCell(...box, (x, y) => {
    const column = Math.floor(x * scale) - left;
    const row = Math.floor(y * scale) - top;
    if (column < 0 || column >= width - 1 || row < 0 || row >= height - 1) return;
    // A cell that straddles pixels is shared among them.
    const across = Math.min((left + column + 1) / scale - x, 1);
    const down = Math.min((top + row + 1) / scale - y, 1);
    const alpha = 4 * (row * width + column) + 3;
    channels[alpha] += opacity * across * down;
    channels[alpha + 4] += opacity * (1 - across) * down;
    channels[alpha + 4 * width] += opacity * across * (1 - down);
    channels[alpha + 4 * width + 4] += opacity * (1 - across) * (1 - down);
  });
  return createImageBitmap(reused);
}
