// The shapes of the overlay, unpacked from the design's rows, and what lies at a place.

export function overlapping(a, b) {
  return a[0] <= b[2] && b[0] <= a[2] && a[1] <= b[3] && b[1] <= a[3];
}

export function boxOf(points) {
  const box = [Infinity, Infinity, -Infinity, -Infinity];
  points.forEach((at, n) => {
    box[n % 2] = Math.min(box[n % 2], at);
    box[2 + (n % 2)] = Math.max(box[2 + (n % 2)], at);
  });
  return box;
}

export const boxAround = (shapes) => boxOf(shapes.flatMap(({ box }) => box));
export const centreOf = ({ box }) => [(box[0] + box[2]) / 2, (box[1] + box[3]) / 2];

const boxed = (shape) => Object.assign(shape, { box: boxOf(shape.points) });

function rowsOf(numbers, length, make) {
  return Array.from({ length: numbers.length / length }, (_, row) =>
    make(...numbers.slice(row * length, (row + 1) * length)),
  );
}

function encloses({ loops, box }, x, y) {
  if (!overlapping(box, [x, y, x, y])) return false;
  let inside = false;
  for (const loop of loops) {
    for (let n = 0; n < loop.length; n += 2) {
      const [x0, y0, x1, y1] = [loop.at(n - 2), loop.at(n - 1), loop[n], loop[n + 1]];
      if (y0 > y !== y1 > y && x < x0 + ((x1 - x0) * (y - y0)) / (y1 - y0)) inside = !inside;
    }
  }
  return inside;
}

/** The centre of the part that is nearest to the middle of some parts, if there are any. */
function middlePart(parts) {
  const centres = parts.map(centreOf);
  const mean = (axis) => centres.reduce((sum, centre) => sum + centre[axis], 0) / parts.length;
  const [x, y] = [mean(0), mean(1)];
  const away = (centre) => Math.hypot(centre[0] - x, centre[1] - y);
  return centres.reduce((best, centre) => (away(centre) < away(best) ? centre : best), centres[0]);
}

export class Overlay {
  constructor(design) {
    const { words, hulls } = design;
    this.places = design.places.map(([file, line, text, instance]) => {
      return { is: "line", file, line, text, instance, parts: [] };
    });
    this.regions = design.regions.map((region) => {
      return { ...region, is: "region", box: boxOf(region.loops.flat()), pieces: [], parts: [] };
    });
    for (const region of this.regions) {
      region.outer = this.regions[region.parent];
      region.outer?.pieces.push(region);
    }
    this.parts = rowsOf(design.parts, 7, (hull, x, y, name, role, place, home) => {
      const part = boxed({
        is: "part",
        points: hulls[hull].map((at, n) => at + (n % 2 ? y : x)),
        name: words[name],
        role: words[role],
        place: this.places[place],
        region: this.regions[home],
      });
      part.place?.parts.push(part);
      for (let region = part.region; region; region = region.outer) region.parts.push(part);
      return part;
    });
    this.lanes = rowsOf(design.lanes, 7, (x0, y0, x1, y1, _stretches, _probe, signal) =>
      boxed({ is: "lane", points: [x0, y0, x1, y1], signal: words[signal] }),
    );
    this.glows = design.glows.map((glow) => boxed({ ...glow }));
    this.terminals = design.terminals.map((terminal) => boxed({ ...terminal, is: "terminal" }));
    // Steps of the critical path that follow one another on a line are one step.
    this.path = design.path
      .map(([place, generation]) => ({ place: this.places[place], generation }))
      .filter(({ place }, n, steps) => place !== steps[n + 1]?.place);
    // A file that does not give the path's lanes gets strokes between the parts of its lines.
    for (const step of this.path) {
      const corner = design.route.findLast(([, , generation]) => generation <= step.generation);
      step.point = corner?.slice(0, 2) ?? middlePart(step.place.parts);
    }
    this.route = design.route.length
      ? design.route.map((corner) => corner.slice(0, 2))
      : this.path.map(({ point }) => point).filter(Boolean);
  }

  /** The innermost region at a cell, of those that show at a zoom. */
  regionAt(x, y, zoom) {
    return this.regions.findLast((region) => zoom >= region.leastZoom && encloses(region, x, y));
  }

  partAt(x, y) {
    const away = (part) => Math.hypot(centreOf(part)[0] - x, centreOf(part)[1] - y);
    const under = this.parts.filter(({ box }) => overlapping(box, [x, y, x, y]));
    return under.sort((a, b) => away(a) - away(b))[0];
  }
}
