// What the pointer is over, said beside it. It goes when the pointer or the picture moves on, and
// after a tap, which has no moving on, by itself.

import { byId } from "./dom.js";
import { tipFor } from "./inspector.js";

const TAP_MS = 2500;
const GAP = 16; // pixels

export class Tip {
  constructor(painter, repaint) {
    Object.assign(this, { painter, repaint });
    for (const name of ["keydown", "blur"]) addEventListener(name, () => this.show(null));
  }

  show(point, briefly = false) {
    const { painter } = this;
    const tip = byId("tip");
    const shape = point ? painter.find(point) : null;
    clearTimeout(this.timer);
    if (briefly) this.timer = setTimeout(() => this.show(null), TAP_MS);
    if (shape !== painter.hovered) {
      painter.hovered = shape;
      painter.canvas.classList.toggle("pointing", Boolean(shape?.isInput));
      tip.hidden = !shape;
      tip.replaceChildren(...(shape ? tipFor(shape) : []));
      this.repaint();
    }
    if (!shape) return;
    const beside = (at, size, room) =>
      Math.max(0, at + GAP + size < room ? at + GAP : at - GAP - size);
    const x = beside(point[0], tip.offsetWidth, painter.camera.width);
    const y = beside(point[1], tip.offsetHeight, painter.camera.height);
    tip.style.translate = `${x}px ${y}px`;
  }
}
