// Skips clock cycles of a proved circuit: steps its state alone, and then works out the exact cells.

import { Deduction } from "./deduction.js";
import { Stepper } from "./stepper.js";

const LEAST_GAIN = 4; // a skip is this many times as long as the cycles that it must work out
const FURTHEST_BACK = 16; // times the usual, to find when a latch was last set
const GROWTH = 32; // of the longest skip, each time that the cells could be worked out
const LEAST_MS = 12;
const MOST_MS = 100; // unless drawing takes longer
const STEPPING_SHARE = 2; // of the time that drawing takes
const BATCH = 2048; // cycles between looks at the time

export class Cycles {
  constructor(design, plane, remembered) {
    const { cycles, clock, period } = design;
    Object.assign(this, { design, plane });
    this.stepper = new Stepper(design, remembered);
    this.deduction = new Deduction(cycles, plane.streams, plane.origin / period, clock / period);
    this.trial = cycles.trial; // in a file from mid-run, the cycle at which its state is checked
    this.least = LEAST_GAIN * cycles.leastBack;
    this.most = this.least; // it grows while the cells can be worked out
    this.resumesAt = cycles.trial ?? cycles.warmCycles;
    this.drawingTime = 0;
  }

  /** Keep up with a cycle that the cells have run to its end, with these inputs. */
  follow(cycle, inputs) {
    const { stepper, plane } = this;
    if (cycle !== stepper.cycle) return;
    if (this.trial === null) stepper.forget(inputs);
    else stepper.setInputs(inputs);
    stepper.run(1);
    if (stepper.cycle !== this.trial) return;
    const { leastBack, toldCycles } = this.design.cycles;
    const deduced = this.#deduce(leastBack + toldCycles);
    if (!deduced?.words.every((word, n) => word === plane.streams.words[n]))
      this.resumesAt = Infinity;
    this.trial = null;
  }

  canSkip(cycle, count) {
    const isInStep = cycle === this.stepper.cycle && cycle >= this.resumesAt;
    return isInStep && count >= this.least && this.plane.followed;
  }

  /**
   * Pass up to `count` edges, from the start of a cycle whose switches are still to be flipped.
   * `driver` has `inputs()`, `triggers()` and `pass(reading)`, which takes a cycle in which one
   * fires.
   */
  step(count, driver) {
    const { stepper, drawingTime } = this;
    const end = stepper.cycle + Math.min(count, this.most);
    const budget = Math.max(Math.min(STEPPING_SHARE * drawingTime, MOST_MS), drawingTime, LEAST_MS);
    const deadline = performance.now() + budget;
    this.first = this.lastPassed = stepper.cycle;
    stepper.forget(driver.inputs());
    do {
      if (stepper.run(Math.min(end - stepper.cycle, BATCH), driver.triggers())) {
        driver.pass(stepper.reading(stepper.cycle));
        stepper.run(1);
        stepper.setInputs(driver.inputs());
        this.lastPassed = stepper.cycle;
      }
    } while (
      stepper.cycle < end &&
      (performance.now() < deadline || stepper.cycle - this.first < this.least)
    );
  }

  /**
   * Bring the cells to the stepper's cycle, before its switches are flipped, and return the inputs
   * that they then have. Null if they cannot be worked out: then the caller must run them as far as
   * `lastPassed`, since what the driver has seen cannot be undone.
   */
  draw() {
    const { stepper, design } = this;
    const started = performance.now();
    const { leastBack } = design.cycles;
    const furthest = Math.min(FURTHEST_BACK * leastBack, stepper.cycle - this.first);
    for (let back = leastBack; back <= furthest; back *= 4) {
      const deduced = this.#deduce(back);
      if (!deduced) continue;
      this.plane.leap(stepper.cycle * design.clock, deduced);
      this.drawingTime = performance.now() - started;
      this.most = Math.min(GROWTH * this.most, Number.MAX_SAFE_INTEGER);
      return stepper.changesFrom(stepper.cycle - 1)[0][1];
    }
    this.most = this.least;
    this.resumesAt = this.lastPassed + LEAST_GAIN * FURTHEST_BACK * this.least;
    return null;
  }

  #deduce(back) {
    const { stepper } = this;
    const [first, end] = [stepper.cycle - back, stepper.cycle];
    const states = stepper.statesFrom(first, this.design.cycles.toldCycles);
    const changes = stepper.changesFrom(first).filter(([cycle]) => cycle < end);
    return this.deduction.run(states, first, end, changes);
  }
}
