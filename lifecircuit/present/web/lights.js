// Which lamps and which stretches of the lanes are lit, of those in view.

const LANE_COLUMNS = 7;
const MOST_STRETCHES = 60000; // more in view would be a haze, and slow to read

/** `lamps` lists the lit ones, and `lanes` has the two ends of each lit run, or is null. */
export function lightsIn(plane, design, { left, top, width, height, scale, lanes }) {
  const { probes, period } = design;
  const box = [left, top, left + width, top + height].map(
    (edge, n) => edge / scale + (n < 2 ? -period : period),
  );
  const inView = ({ x, y }) => x >= box[0] && x <= box[2] && y >= box[1] && y <= box[3];
  const lamps = [...design.glows.keys()].filter((n) => inView(probes[design.glows[n].probe]));
  const runs = lanes ? runsIn(design, box) : null;
  const wanted = lamps.map((n) => probes[design.glows[n].probe]);
  for (const { probe, dx, dy, first, end } of runs ?? []) {
    for (let n = first; n < end; n++) {
      wanted.push({ ...probe, x: probe.x + n * dx, y: probe.y + n * dy });
    }
  }
  const levels = plane.sample(wanted);
  const lit = [];
  let at = lamps.length;
  for (const { ends, count, first, end } of runs ?? []) {
    const along = (n) => [0, 1].map((k) => ends[k] + ((ends[k + 2] - ends[k]) * n) / count);
    for (let from = first, to = first + 1; from < end; from = to++) {
      if (!levels[at + from - first]) continue;
      while (to < end && levels[at + to - first]) to++;
      lit.push([...along(from), ...along(to)]);
    }
    at += end - first;
  }
  return { lamps: lamps.filter((_, n) => levels[n]), lanes: runs && lit };
}

/** For each lane, the stretches whose probes lie in a box. They stand one glider apart. */
function runsIn({ lanes, probes, period }, [left, top, right, bottom]) {
  const runs = [];
  let total = 0;
  for (let row = 0; row < lanes.length; row += LANE_COLUMNS) {
    const [count, probe] = [lanes[row + 4], probes[lanes[row + 5]]];
    const dx = (Math.sign(lanes[row + 2] - lanes[row]) * period) / 4;
    const dy = (Math.sign(lanes[row + 3] - lanes[row + 1]) * period) / 4;
    const [x0, x1] = [(left - probe.x) / dx, (right - probe.x) / dx];
    const [y0, y1] = [(top - probe.y) / dy, (bottom - probe.y) / dy];
    const first = Math.max(Math.ceil(Math.max(Math.min(x0, x1), Math.min(y0, y1))), 0);
    const end = Math.min(Math.floor(Math.min(Math.max(x0, x1), Math.max(y0, y1))) + 1, count);
    if (!(first < end)) continue;
    total += end - first;
    if (total > MOST_STRETCHES) return null;
    runs.push({ ends: lanes.slice(row, row + 4), count, probe, dx, dy, first, end });
  }
  return runs;
}
