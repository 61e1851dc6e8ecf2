// The exact cells of a circuit, drawn from its streams. `gliders/model.py` describes the tables.

import { typedColumns } from "./streams.js";

const GLIDER_PERIOD = 4;
const GLIDER_REACH = 4;
const BUCKET_SHIFT = 6;
const ROW_OF_BUCKETS = 2 ** 25;
const LANE_PIECE = 32; // cells

const bucketKey = (column, row) => row * ROW_OF_BUCKETS + column;

/** Times are generations since the streams' slot 0. Lanes are numbered on from the sites. */
export class Scenery {
  constructor(tables, streams, period) {
    this.streams = streams;
    this.period = period;
    this.sites = typedColumns(tables.sites);
    this.lanes = typedColumns(tables.lanes);
    this.looks = Int32Array.from(tables.looks);
    this.shapes = Int32Array.from(tables.shapes);
    this.cells = Int32Array.from(tables.cells);
    this.symmetries = Int32Array.from(tables.symmetries.flat());
    this.buckets = new Map(); // the sites and lanes that can have a cell in each square
    this.#fillBuckets();
  }

  /** Call visit(x, y) for the live cells of a box, and perhaps for some just outside it. */
  forEachCell(time, left, top, right, bottom, visit) {
    const stamp = (shape, symmetry, x, y) => {
      const { cells, shapes, symmetries } = this;
      const [xx, xy] = [symmetries[4 * symmetry], symmetries[4 * symmetry + 1]];
      const [yx, yy] = [symmetries[4 * symmetry + 2], symmetries[4 * symmetry + 3]];
      for (let n = 2 * shapes[shape]; n < 2 * shapes[shape + 1]; n += 2) {
        visit(x + xx * cells[n] + xy * cells[n + 1], y + yx * cells[n] + yy * cells[n + 1]);
      }
    };
    this.#forEachShape(time, left, top, right, bottom, stamp);
  }

  population(time) {
    let count = 0;
    this.#forEachShape(time, -Infinity, -Infinity, Infinity, Infinity, (shape) => {
      count += this.shapes[shape + 1] - this.shapes[shape];
    });
    return count;
  }

  alive(time, x, y) {
    let found = false;
    const search = (shape, symmetry, left, top) => {
      const { cells, shapes, symmetries } = this;
      // A symmetry is undone by its transpose.
      const at = 4 * symmetry;
      const across = symmetries[at] * (x - left) + symmetries[at + 2] * (y - top);
      const down = symmetries[at + 1] * (x - left) + symmetries[at + 3] * (y - top);
      for (let n = 2 * shapes[shape]; n < 2 * shapes[shape + 1]; n += 2) {
        if (cells[n] === across && cells[n + 1] === down) found = true;
      }
    };
    for (const item of this.buckets.get(bucketKey(x >> BUCKET_SHIFT, y >> BUCKET_SHIFT)) ?? []) {
      this.#place(item, time, x, y, x, y, search);
      if (found) break;
    }
    return found;
  }

  #forEachShape(time, left, top, right, bottom, stamp) {
    const count = this.sites.x.length + this.lanes.x.length;
    for (let item = 0; item < count; item++) {
      this.#place(item, time, left, top, right, bottom, stamp);
    }
  }

  /** Call stamp(shape, symmetry, x, y) for a site, or a lane's gliders, if near the box. */
  #place(item, time, left, top, right, bottom, stamp) {
    const { sites, lanes, period } = this;
    if (item < sites.x.length) {
      const x = sites.x[item];
      const y = sites.y[item];
      if (Math.max(left - x, x - right, top - y, y - bottom) > sites.reach[item]) return;
      stamp(this.#look(item, time), sites.symmetry[item], x, y);
      return;
    }
    const lane = item - sites.x.length;
    const x = lanes.x[lane];
    const y = lanes.y[lane];
    const dx = lanes.dx[lane];
    const dy = lanes.dy[lane];
    const enters = Math.max(dx > 0 ? left - x : x - right, dy > 0 ? top - y : y - bottom);
    const leaves = Math.min(dx > 0 ? right - x : x - left, dy > 0 ? bottom - y : y - top);
    const young = Math.max(lanes.young[lane], GLIDER_PERIOD * (enters - GLIDER_REACH));
    const old = Math.min(lanes.old[lane], GLIDER_PERIOD * (leaves + GLIDER_REACH + 1));
    if (young >= old) return;
    let slot = Math.floor((time - lanes.time[lane] - young) / period);
    for (let age = time - lanes.time[lane] - period * slot; age < old; age += period, slot--) {
      if ((this.streams.wordFrom(lanes.stream[lane], (slot - lanes.delay[lane]) | 0) & 1) === 0) {
        continue;
      }
      stamp(lanes.firstShape[lane] + (age & 3), 0, x + (age >> 2) * dx, y + (age >> 2) * dy);
    }
  }

  #look(site, time) {
    const { sites, streams, period } = this;
    const slot = Math.floor((time - sites.opens[site]) / period);
    const age = time - sites.opens[site] - period * slot;
    let history = sites.past[site];
    if (slot >= 0) {
      const depth = sites.depth[site];
      const seen = Math.min(slot + 1, depth);
      const unseen = depth - seen;
      const a = streams.wordFrom(sites.a[site], (slot - sites.aDelay[site] - seen + 1) | 0);
      const b = streams.wordFrom(sites.b[site], (slot - sites.bDelay[site]) | 0);
      history = (history >> seen) & ((1 << unseen) - 1);
      history |= ((a & ((1 << seen) - 1)) << unseen) | ((b & 1) << depth);
    }
    return this.looks[sites.firstLook[site] + age * sites.histories[site] + history];
  }

  #fillBuckets() {
    const { sites, lanes, buckets } = this;
    const cover = (item, x, y, reach) => {
      const right = (x + reach) >> BUCKET_SHIFT;
      for (let row = (y - reach) >> BUCKET_SHIFT; row <= (y + reach) >> BUCKET_SHIFT; row++) {
        for (let column = (x - reach) >> BUCKET_SHIFT; column <= right; column++) {
          const items = buckets.get(bucketKey(column, row));
          if (items === undefined) buckets.set(bucketKey(column, row), [item]);
          else if (items.at(-1) !== item) items.push(item);
        }
      }
    };
    for (let site = 0; site < sites.x.length; site++) {
      cover(site, sites.x[site], sites.y[site], sites.reach[site]);
    }
    for (let lane = 0; lane < lanes.x.length; lane++) {
      for (let moves = lanes.young[lane] >> 2; moves <= lanes.old[lane] >> 2; moves += LANE_PIECE) {
        const x = lanes.x[lane] + (moves + LANE_PIECE / 2) * lanes.dx[lane];
        const y = lanes.y[lane] + (moves + LANE_PIECE / 2) * lanes.dy[lane];
        cover(sites.x.length + lane, x, y, LANE_PIECE / 2 + GLIDER_REACH);
      }
    }
  }
}
