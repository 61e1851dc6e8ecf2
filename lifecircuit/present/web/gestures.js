// Mouse, pen and touch on the canvas: drag, pinch, wheel, tap, hover and drawing.

const TAP_PIXELS = 5;
const PINCH_MS = 250; // within which a second finger makes a pinch, and nothing is drawn
const WHEEL_UNIT_PIXELS = [1, 32, 400]; // by WheelEvent.deltaMode

function cellsBetween([x0, y0], [x1, y1]) {
  const steps = Math.min(Math.ceil(Math.max(Math.abs(x1 - x0), Math.abs(y1 - y0))), 10000);
  return Array.from({ length: steps + 1 }, (_, n) => {
    const part = steps ? n / steps : 0;
    return [Math.floor(x0 + (x1 - x0) * part), Math.floor(y0 + (y1 - y0) * part)];
  });
}

/** `actions` has drawing(), draw(cells, fresh), tap(point), hover(point or null) and moved(). */
export function listenForGestures(canvas, camera, actions) {
  const pointers = new Map();
  let travelled = 0;
  let drawing = false;
  let dot = null; // where a finger came down to draw: it may yet be the first of a pinch
  const pointOf = (event) => [event.offsetX, event.offsetY];
  const stroke = (from, to, fresh) =>
    actions.draw(cellsBetween(camera.toPlane(...from), camera.toPlane(...to)), fresh);
  const startStroke = (to) => {
    stroke(dot.point, to, true);
    dot = null;
  };

  canvas.addEventListener("pointerdown", (event) => {
    canvas.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, pointOf(event));
    travelled = pointers.size === 1 ? 0 : Infinity;
    drawing = actions.drawing() && pointers.size === 1 && event.button === 0;
    dot = drawing ? { point: pointOf(event), time: event.timeStamp } : null;
    if (drawing && event.pointerType !== "touch") startStroke(pointOf(event));
  });

  canvas.addEventListener("pointermove", (event) => {
    const now = pointOf(event);
    const before = pointers.get(event.pointerId);
    if (!before) return actions.hover(now);
    pointers.set(event.pointerId, now);
    if (dot) return event.timeStamp - dot.time > PINCH_MS && startStroke(now);
    if (drawing) return stroke(before, now, false);
    const [dx, dy] = [now[0] - before[0], now[1] - before[1]];
    travelled += Math.hypot(dx, dy);
    if (travelled < TAP_PIXELS) return;
    const other = [...pointers.values()].find((point) => point !== now);
    camera.pan(dx / pointers.size, dy / pointers.size);
    if (other) {
      const apart = (point) => Math.max(Math.hypot(point[0] - other[0], point[1] - other[1]), 1);
      camera.zoomAt(apart(now) / apart(before), (now[0] + other[0]) / 2, (now[1] + other[1]) / 2);
    }
    camera.glide(Infinity);
    actions.hover(null);
    actions.moved();
  });

  canvas.addEventListener("pointerup", (event) => {
    if (dot) startStroke(pointOf(event));
    const tapped = pointers.delete(event.pointerId) && travelled < TAP_PIXELS;
    if (tapped && !drawing && event.button === 0) actions.tap(pointOf(event));
  });
  canvas.addEventListener("pointercancel", (event) => {
    pointers.delete(event.pointerId);
    dot = null;
  });
  canvas.addEventListener("pointerleave", (event) => {
    if (event.pointerType !== "touch") actions.hover(null);
  });

  const wheel = (event) => {
    event.preventDefault();
    // Browsers report a pinch on a touchpad as small turns of the wheel with Ctrl held.
    const pixels = event.deltaY * WHEEL_UNIT_PIXELS[event.deltaMode] * (event.ctrlKey ? 5 : 1);
    camera.zoomAt(2 ** (-Math.max(-300, Math.min(pixels, 300)) / 250), ...pointOf(event));
    actions.hover(null);
  };
  canvas.addEventListener("wheel", wheel, { passive: false });
}
