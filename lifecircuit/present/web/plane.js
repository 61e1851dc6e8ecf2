// The cells of a pattern, and what its probes last read.
//
// A circuit runs cell by cell when it is watched closely, and otherwise glider by glider. Its
// streams keep pace either way, so it can change over at any generation. They know nothing of
// cells that were drawn, so after a drawing it stays with the cells.

import { Scenery } from "./scenery.js";
import { Streams, WORD_SLOTS } from "./streams.js";
import { onTorus, stepTorus } from "./torus.js";
import { STRIDE, Universe } from "./universe.js";

const JUNCTION_WORDS_PER_RUN = 200_000; // a few milliseconds

export class Plane {
  /** `present/plane.py` makes `design.cells`, the steps from each live cell to the next. */
  constructor(design) {
    const { gliders, cells, period } = design;
    this.design = design;
    this.generation = design.generation;
    this.method = gliders?.always ? "gliders" : "cells"; // of the last run
    this.universe = new Universe();
    this.edition = {}; // replaced whenever the universe changes
    this.current = !gliders || gliders.leadIn > 0; // whether the universe holds the present cells
    this.drawn = new Set(); // cells flipped at this generation, which can still be flipped back
    this.damaged = false; // whether it has run with drawn cells
    let [x, y] = [0, 0];
    for (let n = 0; n < cells.length; n += 2) {
      x += cells[n];
      y += cells[n + 1];
      this.universe.toggle(x, y);
    }
    if (gliders) {
      this.origin = design.generation + gliders.leadIn;
      this.streams = new Streams(gliders);
      this.scenery = new Scenery(gliders, this.streams, period);
      this.switches = new Map(gliders.switches.map(([cell, stream]) => [`${cell}`, stream]));
    }
    this.levels = Uint8Array.from(design.levels);
    this.probesByStride = Array.from({ length: period / STRIDE }, () => []);
    design.probes.forEach(([phase], index) => {
      this.probesByStride[Math.floor(phase / STRIDE)].push(index);
    });
  }

  /** Why a circuit cannot run glider by glider, if it cannot. */
  get declined() {
    if (!this.streams) return this.design.declined ?? "";
    return this.damaged || this.drawn.size ? "it has been drawn on" : "";
  }

  get population() {
    return this.current ? this.universe.population : this.scenery.population(this.#time);
  }

  get periodic() {
    return this.current && this.universe.periodic;
  }

  /** Run at least one generation and at most `limit`. `fast` allows going glider by glider. */
  run(limit, fast = false) {
    const { gliders, period } = this.design;
    this.damaged ||= this.drawn.size > 0;
    this.drawn.clear();
    if (this.#followed && (fast || gliders.always)) {
      const words = Math.ceil(JUNCTION_WORDS_PER_RUN / gliders.streams.ring.length);
      this.generation += Math.min(limit, words * WORD_SLOTS * period);
      this.current = false;
      this.method = "gliders";
    } else {
      this.#runCells(limit);
      this.method = "cells";
    }
    if (this.#followed) this.streams.reach(this.#slot);
  }

  /** What a probe read when its phase last came, before the present generation. */
  level(index) {
    const { probes, period } = this.design;
    const probe = probes[index];
    const time = this.#time - 1 - ((this.#time + period - 1 - probe[0]) % period);
    if (this.current || time < 0) return this.levels[index];
    return readProbe(probe, (x, y) => this.scenery.alive(time, x, y));
  }

  alive(x, y) {
    return this.current ? this.universe.alive(x, y) : this.scenery.alive(this.#time, x, y);
  }

  toggle(x, y) {
    const { torus } = this.design;
    if (torus && !onTorus(torus, x, y)) return;
    this.#editCells().toggle(x, y);
    if (!this.drawn.delete(`${x},${y}`)) this.drawn.add(`${x},${y}`);
  }

  /** Flip the cells of a switch, at a multiple of the period. */
  flip(cells) {
    for (let n = 0; n < cells.length; n += 2) {
      if (this.current) this.#editCells().toggle(cells[n], cells[n + 1]);
      const stream = this.switches?.get(`${cells[n]},${cells[n + 1]}`);
      if (stream !== undefined && !this.damaged) this.streams.invert(stream, this.#slot);
    }
  }

  forEachCell(left, top, right, bottom, visit) {
    if (this.current) this.universe.forEachCell(left, top, right, bottom, visit);
    else this.scenery.forEachCell(this.#time, left, top, right, bottom, visit);
  }

  save() {
    const { generation, method, damaged } = this;
    return {
      fields: { generation, method, damaged },
      drawn: [...this.drawn],
      levels: this.levels.slice(),
      edition: this.current && this.edition,
      streams: this.streams?.save(),
      tiles: this.#followed ? null : this.universe.save(),
    };
  }

  restore({ fields, drawn, levels, edition, streams, tiles }) {
    Object.assign(this, fields);
    this.drawn = new Set(drawn);
    this.levels.set(levels);
    this.streams?.restore(streams);
    this.current = tiles !== null || edition === this.edition;
    if (tiles) this.#editCells().restore(tiles);
  }

  get #time() {
    return this.generation - this.origin;
  }

  get #slot() {
    return Math.floor(this.#time / this.design.period);
  }

  /** Whether the streams account for every cell. */
  get #followed() {
    return Boolean(this.streams) && !this.declined && this.#time >= 0;
  }

  /** The universe, brought up to date for a change. */
  #editCells() {
    if (!this.current) {
      this.levels = this.levels.map((_, index) => this.level(index));
      const universe = new Universe();
      this.forEachCell(-Infinity, -Infinity, Infinity, Infinity, (x, y) => universe.toggle(x, y));
      this.universe = universe;
      this.current = true;
    }
    this.edition = {};
    return this.universe;
  }

  #runCells(limit) {
    const { torus, mostTiles, probes, period } = this.design;
    const universe = this.#editCells();
    if (universe.tiles.size > mostTiles) {
      throw new Error("The pattern has grown too large for a browser. Golly can run it further.");
    }
    const generations = Math.min(limit, STRIDE - (this.generation % STRIDE));
    const now = this.generation % period;
    for (const index of this.probesByStride[Math.floor(now / STRIDE)]) {
      const ahead = probes[index][0] - now;
      if (ahead < 0 || ahead >= generations) continue;
      this.levels[index] = readProbe(probes[index], (x, y) => universe.alive(x, y, ahead));
    }
    if (torus) stepTorus(universe, torus, generations);
    else universe.step(generations);
    this.generation += generations;
  }
}

/** A probe is its phase, whether it is inverted, and then x and y for each of its cells. */
function readProbe(probe, isAlive) {
  let alive = true;
  for (let n = 2; alive && n < probe.length; n += 2) alive = isAlive(probe[n], probe[n + 1]);
  return alive ^ probe[1];
}
