// What each control does to a machine and its timeline. It has no clock and no document: the
// worker calls `advance` as time passes.

import { ClockedMachine } from "./clocked.js";
import { ConsoleLink } from "./console.js";
import { Machine } from "./machine.js";

const SETTLE_SECONDS = 1.5; // slow enough to watch a change cross the circuit
const CYCLE_SECONDS = 0.5;

export class Player {
  /** `makePlane()` gives the cells as they are in the file. */
  constructor(design, makePlane) {
    Object.assign(this, { design, makePlane });
    this.speed = 0; // generations a second
    this.reset();
  }

  get running() {
    return this.playing || this.errand > 0;
  }

  /** Generations a second. */
  get pace() {
    return this.running ? Math.max(this.speed, this.errand) : 0;
  }

  reset() {
    this.machine = new (this.design.clock ? ClockedMachine : Machine)(
      this.design,
      this.makePlane(),
    );
    this.console = this.design.console && new ConsoleLink(this.design.console, this.machine);
    this.playing = false;
    this.errand = 0; // the least pace of a run that ends when the machine has come to rest
    this.changedIn = null; // the last cycle during which an input was changed
  }

  play() {
    if (this.design.clock) {
      this.pause();
      this.machine.timeline.holdAll();
    }
    this.playing = true;
  }

  pause() {
    this.playing = false;
    this.errand = 0;
    this.machine.timeline.asked = 0;
  }

  step() {
    this.pause();
    this.machine.run(1, false);
  }

  /** Run until the outputs are right for the latest inputs, through any edges that come first. */
  settle() {
    const { timeline, edgesToWait } = this.machine;
    if (this.design.clock) timeline.asked = Math.max(timeline.asked, edgesToWait);
    this.#comeToRest();
  }

  /** Go on to the cycle after the one on show, or after the one that has a new input. */
  tick() {
    const { timeline, reading, cycle } = this.machine;
    if (this.errand || reading.cycle === cycle || this.changedIn === cycle) timeline.asked++;
    this.#comeToRest();
  }

  /** With `follow`, a circuit that would otherwise stand or creep hurries to show the result. */
  input(port, value, { byKey = false, follow = false } = {}) {
    const { machine } = this;
    const { clock } = this.design;
    if (this.console?.drives(port)) return;
    machine.timeline.change(port, value);
    if (clock && byKey) machine.timeline.hold(port);
    if (clock && this.playing) machine.timeline.holdAll();
    this.changedIn = machine.cycle;
    machine.takeInputs();
    if (follow && !(clock && this.playing)) this.#comeToRest();
  }

  type(bytes) {
    this.console.type(bytes);
    this.machine.takeInputs();
  }

  /** Run at most `limit` generations. */
  advance(limit, fast) {
    const { machine } = this;
    const arrived = () => this.errand && machine.timeline.asked === 0 && machine.atRest;
    if (!arrived()) machine.run(limit, fast);
    if (arrived()) this.errand = 0;
  }

  #comeToRest() {
    const { clock, settle, period } = this.design;
    const { timeline, atRest } = this.machine;
    if (clock) this.playing = false;
    if (atRest && timeline.asked === 0) return;
    if (clock) this.errand = (clock * (1 + timeline.asked)) / CYCLE_SECONDS;
    else this.errand = Math.max(settle ?? Infinity, period) / SETTLE_SECONDS;
  }
}
