// A memory that the design shows as a screen: one dot of a canvas for each bit.

import { byId, element } from "./dom.js";

export class Screen {
  constructor(memory, index) {
    const { name, width, depth, columns } = memory;
    const rows = (width * depth) / columns;
    Object.assign(this, { memory, index });
    this.canvas = element("canvas", { className: "pixels", width: columns, height: rows });
    Object.assign(this.canvas, { role: "img", ariaLabel: name });
    this.canvas.style.setProperty("--columns", columns);
    this.canvas.style.setProperty("--rows", rows);
    byId("screens").append(element("div", { className: "port" }, this.canvas));
    byId("outputs").hidden = false;
    document.body.dataset.screen = columns > rows ? "wide" : "tall";
  }

  /** What to ask of the worker. */
  get wanted() {
    const addresses = Array.from({ length: this.memory.depth }, (_, n) => n);
    return [{ memory: this.index, addresses, forScreen: true }];
  }

  /** Words that cannot be read yet leave the last picture as it is. */
  show({ words }) {
    if (words.includes(null)) return;
    const { width, columns } = this.memory;
    const pen = this.canvas.getContext("2d");
    pen.clearRect(0, 0, columns, this.canvas.height);
    pen.fillStyle = getComputedStyle(this.canvas).color;
    words.forEach((word, address) => {
      for (let rest = word, at = address * width; rest; rest >>= 1n, at++) {
        if (rest & 1n) pen.fillRect(at % columns, Math.floor(at / columns), 1, 1);
      }
    });
  }
}
