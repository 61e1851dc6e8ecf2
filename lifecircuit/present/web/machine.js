// A running pattern with its ports: switches are flipped only at safe generations, and every
// value shown is read from the cells.

import { Plane } from "./plane.js";

/** A plain pattern, or a circuit without a clock. */
export class Machine {
  constructor(design) {
    this.design = design;
    this.plane = new Plane(design);
    this.inputs = design.inputs.map((port) => BigInt(port.value)); // as the switches stand
    this.wanted = [...this.inputs];
    this.reading = { outputs: this.read(design.outputs), registers: this.read(design.registers) };
    this.settlesAt = design.settled ? this.generation : this.#settleTime();
    this.strokes = new Set(); // the cells drawn since the last step
    this.wrecked = false; // whether it has run with drawn cells
  }

  get generation() {
    return this.plane.generation;
  }

  /** Whether some input is still to reach its switch. */
  get waiting() {
    return this.wanted.some((value, port) => value !== this.inputs[port]);
  }

  /** Whether the cells may no longer be the circuit that was compiled. */
  get edited() {
    return this.design.settle !== null && (this.wrecked || this.strokes.size > 0);
  }

  /** Whether the reading belongs to the inputs that the user chose. */
  get settled() {
    return !this.waiting && this.strokes.size === 0 && this.generation >= this.settlesAt;
  }

  setInput(port, value) {
    this.wanted[port] = value;
    if (this.generation % this.design.period === 0) this.#takeInputs();
  }

  setCell(x, y, alive) {
    if (Math.max(Math.abs(x), Math.abs(y)) > this.design.reach) return;
    if (this.plane.alive(x, y) === alive) return;
    this.plane.toggle(x, y);
    if (!this.strokes.delete(`${x},${y}`)) this.strokes.add(`${x},${y}`);
  }

  /** Run at least one generation and at most `limit`. With `fast`, by any exact method. */
  run(limit, fast) {
    const { period, outputs } = this.design;
    this.advance(Math.min(limit, period - (this.generation % period)), fast);
    if (this.generation % period !== 0) return;
    this.reading = { outputs: this.read(outputs), registers: [] };
    if (this.design.settle === null && this.plane.periodic) this.settlesAt = this.generation;
    this.#takeInputs();
  }

  advance(limit, fast) {
    if (this.strokes.size) {
      this.wrecked = true;
      this.settlesAt = this.#settleTime();
      this.strokes.clear();
    }
    this.plane.run(limit, fast);
  }

  flipSwitches(values) {
    this.design.inputs.forEach(({ bits }, port) => {
      const change = this.inputs[port] ^ values[port];
      if (!change) return;
      bits.forEach((cells, bit) => {
        if ((change >> BigInt(bit)) & 1n) this.plane.flip(cells);
      });
    });
    this.inputs = [...values];
  }

  read(buses) {
    return buses.map(({ bits }) =>
      bits.reduceRight((value, probe) => (value << 1n) | BigInt(this.plane.level(probe)), 0n),
    );
  }

  #takeInputs() {
    if (!this.waiting) return;
    this.flipSwitches(this.wanted);
    this.settlesAt = this.#settleTime();
  }

  /** The outputs are read in the slot that follows the settle time. */
  #settleTime() {
    const { settle, period } = this.design;
    return (Math.ceil((this.generation + (settle ?? Infinity)) / period) + 1) * period;
  }
}
