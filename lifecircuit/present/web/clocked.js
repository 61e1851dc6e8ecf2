// A circuit with a clock. Its switches may be flipped only at the start of a cycle, so when the
// inputs of the present cycle change, the cells are wound back to that start, as in a test bench.

import { Cycles } from "./cycles.js";
import { Machine } from "./machine.js";
import { sameValues } from "./timeline.js";

const MOST_NEWS = 10000; // readings that wait for the page: as many as the waveform keeps

export class ClockedMachine extends Machine {
  constructor(design, plane) {
    super(design, plane);
    this.cycle = Math.floor(this.generation / design.clock);
    this.start = null; // this cycle's, unless the file was saved in the middle of it
    this.unread = true; // whether this run of the cycle has yet to reach its outputs
    if (this.generation % design.clock === 0) this.#begin();
    Object.assign(this.reading, { cycle: this.cycle, inputs: design.settled ? this.inputs : null });
    this.startOfReading = this.start;
    this.news = design.settled ? [this.reading] : []; // readings that the page has not had
    // Each has `see(reading)`, for a cycle that is final, and may then change the timeline. Of the
    // cycles that are skipped it sees only those that fit its `when`, a list of [output, value].
    this.devices = [];
    this.cycles = design.cycles ? new Cycles(design, plane, MOST_NEWS) : null;
    this.skipped = false; // whether cycles were skipped on the way to this one
  }

  get settled() {
    const { cycle, inputs } = this.reading;
    return cycle === this.cycle && inputs !== null && sameValues(inputs, this.inputs);
  }

  get atRest() {
    return !this.unread && !(this.waiting && this.#canWindBack);
  }

  /** How many edges must pass before the switches have the latest inputs. */
  get edgesToWait() {
    return this.timeline.backlog + (this.waiting && !this.#canWindBack ? 1 : 0);
  }

  /** Winding back would rub out what was drawn since. */
  get #canWindBack() {
    return this.#atStart || (this.start?.drawings === this.drawings && this.strokes.size === 0);
  }

  /** Whether nothing but the devices has anything in store for the circuit. */
  get #isLeftAlone() {
    return !this.edited && this.timeline.asked === 0 && this.timeline.cycles.length === 1;
  }

  get #atStart() {
    return this.generation === this.cycle * this.design.clock;
  }

  takeInputs() {
    if (!this.waiting || !this.#canWindBack) return;
    if (!this.#atStart) {
      this.plane.restore(this.start.plane);
      this.inputs = this.start.inputs;
    }
    this.flipSwitches();
    this.unread = true;
  }

  run(limit, fast) {
    const { clock, settle, period } = this.design;
    this.takeInputs();
    // A cycle begins only when it is entered: with settle equal to clock, the last one rests here.
    if (this.generation === (this.cycle + 1) * clock) {
      const maySkip = fast && this.#isLeftAlone; // the edge may be the last one that was asked for
      this.#passEdge();
      const count = Math.floor(limit / clock) - 1;
      this.skipped = maySkip && Boolean(this.cycles?.canSkip(this.cycle, count));
      if (this.skipped) {
        this.#skip(count);
        return;
      }
      this.#begin();
    }
    const opened = this.cycle * clock;
    const due = Math.max(opened + settle, Math.ceil(this.generation / period) * period);
    const distance = (this.unread ? due : opened + clock) - this.generation;
    if (distance > 0) this.advance(Math.min(limit, distance), fast);
    if (this.unread && this.generation === due) this.#takeReading();
  }

  /** A write may be under way, so look from the start of the cycle that was read. */
  readMemory(memory, addresses) {
    if (!memory.writable) return super.readMemory(memory, addresses);
    if (!this.startOfReading) return addresses.map(() => null);
    const present = this.plane.save();
    this.plane.restore(this.startOfReading.plane);
    const words = super.readMemory(memory, addresses, this.generation + memory.opens);
    this.plane.restore(present);
    return words;
  }

  /** From here on, the cycle of `reading` is never run again. */
  #passEdge() {
    if (!this.edited) this.cycles?.follow(this.cycle, this.inputs);
    this.#pass(this.reading, this.inputs);
    this.cycle++;
  }

  #pass(reading, inputs) {
    this.timeline.edge(inputs);
    for (const device of this.devices) device.see(reading);
  }

  /** Pass up to `count` edges without the cells, and then run those until the outputs are read. */
  #skip(count) {
    const { cycles, timeline, devices } = this;
    const { stepper } = cycles;
    cycles.step(count, {
      inputs: () => timeline.present,
      triggers: () => devices.map(({ when }) => when).filter(Boolean),
      pass: (reading) => this.#pass(reading, reading.inputs),
    });
    const inputs = cycles.draw();
    const end = inputs ? stepper.cycle : cycles.lastPassed;
    const first = Math.max(this.cycle, stepper.cycle - MOST_NEWS);
    for (let cycle = first; cycle < end; cycle++) this.#tell(stepper.reading(cycle));
    if (inputs) this.inputs = inputs;
    else this.#catchUp(end);
    if (end > cycles.lastPassed) timeline.edge(this.inputs);
    this.cycle = end;
    this.#begin();
    while (this.unread) this.run(this.design.clock, true);
  }

  /** Run the cells through skipped cycles after all. */
  #catchUp(end) {
    const { stepper } = this.cycles;
    const changes = stepper.changesFrom(this.cycle).filter(([cycle]) => cycle < end);
    for (const [cycle, values] of [...changes, [end]]) {
      const due = cycle * this.design.clock;
      while (this.generation < due) this.advance(due - this.generation, true);
      if (values) this.flipSwitches(values);
    }
    stepper.rewind(end);
  }

  #begin() {
    this.start = { plane: this.plane.save(), inputs: this.inputs, drawings: this.drawings };
    this.flipSwitches();
    this.unread = true;
  }

  #takeReading() {
    this.reading = { ...this.read(), cycle: this.cycle, inputs: this.inputs };
    this.startOfReading = this.start;
    this.unread = false;
    this.#tell(this.reading);
  }

  #tell(reading) {
    if (this.news.push(reading) > 2 * MOST_NEWS) this.news.splice(0, MOST_NEWS);
  }
}
