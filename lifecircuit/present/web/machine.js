// A running pattern with its ports: switches are flipped only at safe generations, and every
// value shown is read from the cells.

import { probesOfWord, readWords } from "./probes.js";
import { sameValues, Timeline } from "./timeline.js";

/** A plain pattern, or a circuit without a clock. */
export class Machine {
  constructor(design, plane) {
    Object.assign(this, { design, plane });
    this.inputs = design.inputs.map((port) => BigInt(port.value)); // as the switches stand
    this.timeline = new Timeline(this.inputs);
    this.reading = this.read();
    this.settlesAt = design.settled ? this.generation : this.#settleTime();
    this.strokes = new Set(); // the cells drawn since the last step
    this.drawings = 0; // how often it has run with newly drawn cells
  }

  get generation() {
    return this.plane.generation;
  }

  /** Whether some input is still to reach its switch. */
  get waiting() {
    return !sameValues(this.inputs, this.timeline.present);
  }

  /** Whether the cells may no longer be the circuit that was compiled. */
  get edited() {
    return this.design.settle !== null && (this.drawings > 0 || this.strokes.size > 0);
  }

  /** Whether the reading belongs to the present inputs. */
  get settled() {
    return !this.waiting && this.strokes.size === 0 && this.generation >= this.settlesAt;
  }

  /** Whether running on would bring nothing new, short of a clock edge. */
  get atRest() {
    return this.settled;
  }

  /** Give the switches the timeline's present inputs, if that is safe now. */
  takeInputs() {
    if (!this.waiting || this.generation % this.design.period !== 0) return;
    this.flipSwitches();
    this.settlesAt = this.#settleTime();
  }

  setCell(x, y, alive) {
    if (Math.max(Math.abs(x), Math.abs(y)) > this.design.reach) return;
    if (this.plane.alive(x, y) === alive) return;
    this.plane.toggle(x, y);
    if (!this.strokes.delete(`${x},${y}`)) this.strokes.add(`${x},${y}`);
  }

  /** Run at least one generation and at most `limit`. With `fast`, by any exact method. */
  run(limit, fast) {
    const { period } = this.design;
    this.advance(Math.min(limit, period - (this.generation % period)), fast);
    if (this.generation % period !== 0) return;
    this.reading = this.read();
    if (this.design.settle === null && this.plane.periodic) this.settlesAt = this.generation;
    this.takeInputs();
  }

  advance(limit, fast) {
    if (this.strokes.size) {
      this.drawings++;
      this.settlesAt = this.#settleTime();
      this.strokes.clear();
    }
    this.plane.run(limit, fast);
  }

  flipSwitches(values = this.timeline.present) {
    this.design.inputs.forEach(({ bits }, port) => {
      const change = this.inputs[port] ^ values[port];
      if (!change) return;
      bits.forEach((cells, bit) => {
        if ((change >> BigInt(bit)) & 1n) this.plane.flip(cells);
      });
    });
    this.inputs = values;
  }

  /** The outputs and registers, when their probes are next due. */
  read() {
    const { outputs, registers, probes } = this.design;
    const buses = [...outputs, ...registers].map(({ bits }) => bits.map((bit) => probes[bit]));
    const values = readWords(this.plane, buses);
    return { outputs: values.slice(0, outputs.length), registers: values.slice(outputs.length) };
  }

  /** The words at some addresses of a memory, as they were at the time of `reading`. */
  readMemory(memory, addresses, from = this.generation) {
    const words = addresses.map((address) => probesOfWord(memory, this.design.probes, address));
    return readWords(this.plane, words, from);
  }

  #settleTime() {
    const { settle, period } = this.design;
    return Math.ceil((this.generation + (settle ?? Infinity)) / period) * period;
  }
}
