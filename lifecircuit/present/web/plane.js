// The cells of a pattern, and what its probes last read.

import { onTorus, stepTorus } from "./torus.js";
import { STRIDE, Universe } from "./universe.js";

export class Plane {
  /** `design.cells` holds the steps from each live cell to the next. */
  constructor(design) {
    this.design = design;
    this.universe = new Universe();
    this.generation = design.generation;
    this.method = "cells";
    this.declined = "";
    let [x, y] = [0, 0];
    for (let n = 0; n < design.cells.length; n += 2) {
      x += design.cells[n];
      y += design.cells[n + 1];
      this.universe.toggle(x, y);
    }
    this.levels = Uint8Array.from(design.levels);
    this.probesByStride = Array.from({ length: design.period / STRIDE }, () => []);
    design.probes.forEach(([phase], index) => {
      this.probesByStride[Math.floor(phase / STRIDE)].push(index);
    });
  }

  get population() {
    return this.universe.population;
  }

  get periodic() {
    return this.universe.periodic;
  }

  /** Run at least one generation and at most `limit`. */
  run(limit) {
    const { torus, mostTiles } = this.design;
    if (this.universe.tiles.size > mostTiles) {
      throw new Error("The pattern has grown too large for a browser. Golly can run it further.");
    }
    const generations = Math.min(limit, STRIDE - (this.generation % STRIDE));
    this.#sample(generations);
    if (torus) stepTorus(this.universe, torus, generations);
    else this.universe.step(generations);
    this.generation += generations;
  }

  /** What a probe read when its phase last came, before the present generation. */
  level(index) {
    return this.levels[index];
  }

  alive(x, y) {
    return this.universe.alive(x, y);
  }

  toggle(x, y) {
    const { torus } = this.design;
    if (!torus || onTorus(torus, x, y)) this.universe.toggle(x, y);
  }

  /** Flip the cells of a switch, at a multiple of the period. */
  flip(cells) {
    for (let n = 0; n < cells.length; n += 2) this.universe.toggle(cells[n], cells[n + 1]);
  }

  forEachCell(left, top, right, bottom, visit) {
    this.universe.forEachCell(left, top, right, bottom, visit);
  }

  save() {
    const cells = [];
    this.universe.forAllCells((x, y) => cells.push(x, y));
    return {
      cells: Int32Array.from(cells),
      generation: this.generation,
      levels: this.levels.slice(),
    };
  }

  restore({ cells, generation, levels }) {
    this.universe = new Universe();
    this.flip(cells);
    this.generation = generation;
    this.levels.set(levels);
  }

  #sample(generations) {
    const { probes, period } = this.design;
    const now = this.generation % period;
    for (const index of this.probesByStride[Math.floor(now / STRIDE)]) {
      const probe = probes[index]; // phase, inverted, x, y, x, y, ...
      const ahead = probe[0] - now;
      if (ahead < 0 || ahead >= generations) continue;
      let alive = true;
      for (let n = 2; alive && n < probe.length; n += 2) {
        alive = this.universe.alive(probe[n], probe[n + 1], ahead);
      }
      this.levels[index] = alive ^ probe[1];
    }
  }
}
