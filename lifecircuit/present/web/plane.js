// The cells of a pattern, and what probes read from them.
//
// A circuit runs cell by cell when it is watched closely, and otherwise glider by glider. Its
// streams keep pace either way, so it can change over at any generation. They know nothing of
// cells that were drawn, so after a drawing it stays with the cells.

import { nextTime, readProbe } from "./probes.js";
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
    if (this.followed && (fast || gliders.always)) {
      const words = Math.ceil(JUNCTION_WORDS_PER_RUN / gliders.streams.ring.length);
      this.generation += Math.min(limit, words * WORD_SLOTS * period);
      this.current = false;
      this.method = "gliders";
    } else {
      this.#runCells(limit);
      this.method = "cells";
    }
    if (this.followed) this.streams.reach(this.#slot);
  }

  /** Go straight to a generation, given the streams of then. */
  leap(generation, streams) {
    Object.assign(this, { generation, current: false, method: "gliders" });
    this.streams.restore(streams);
  }

  /** What each probe will read when it is next due. The cells are left as they are now. */
  sample(probes, from = this.generation) {
    const due = new Map();
    probes.forEach((probe, index) => {
      const time = nextTime(probe, from);
      if (!due.get(time)?.push(index)) due.set(time, [index]);
    });
    const levels = new Uint8Array(probes.length);
    let present = null;
    for (const time of [...due.keys()].sort((a, b) => a - b)) {
      while (!this.#foresees(time)) {
        present ??= this.save();
        this.run(time - this.generation, true);
      }
      const ahead = time - this.generation;
      const isAlive =
        this.current && ahead < STRIDE
          ? (x, y) => this.universe.alive(x, y, ahead)
          : (x, y) => this.scenery.alive(time - this.origin, x, y);
      for (const index of due.get(time)) levels[index] = readProbe(probes[index], isAlive);
    }
    if (present) this.restore(present);
    return levels;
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
      edition: this.current && this.edition,
      streams: this.streams?.save(),
      tiles: this.followed ? null : this.universe.save(),
    };
  }

  restore({ fields, drawn, edition, streams, tiles }) {
    Object.assign(this, fields);
    this.drawn = new Set(drawn);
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
  get followed() {
    return Boolean(this.streams) && !this.declined && this.#time >= 0;
  }

  /** Whether the cells of a coming generation are known without running. */
  #foresees(generation) {
    if (!this.followed) return generation - this.generation < STRIDE;
    return this.streams.knows(Math.floor((generation - this.origin) / this.design.period));
  }

  /** The universe, brought up to date for a change. */
  #editCells() {
    if (!this.current) {
      const universe = new Universe();
      this.forEachCell(-Infinity, -Infinity, Infinity, Infinity, (x, y) => universe.toggle(x, y));
      this.universe = universe;
      this.current = true;
    }
    this.edition = {};
    return this.universe;
  }

  #runCells(limit) {
    const { torus, mostTiles } = this.design;
    const universe = this.#editCells();
    if (universe.tiles.size > mostTiles) {
      throw new Error("The pattern has grown too large for a browser. Golly can run it further.");
    }
    const generations = Math.min(limit, STRIDE - (this.generation % STRIDE));
    if (torus) stepTorus(universe, torus, generations);
    else universe.step(generations);
    this.generation += generations;
  }
}
