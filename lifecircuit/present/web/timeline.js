// The inputs of the present clock cycle and of those to come. Everything that changes an input
// writes here, and whatever runs the circuit reads from here.
//
// Changes reach the circuit in order. One that is held stays until an edge has seen it, so a later
// change of that input goes to the next cycle. Any other change can still be replaced.

export const sameValues = (these, those) => these.every((value, port) => value === those[port]);

export class Timeline {
  constructor(values) {
    this.cycles = [{ values, held: new Set() }]; // the present one first
    this.seen = values; // by the last edge
    this.asked = 0; // edges that the user has asked for, which come before any further change
  }

  get present() {
    return this.cycles[0].values;
  }

  get latest() {
    return this.cycles.at(-1).values;
  }

  /** How many edges must pass before the latest inputs are the present ones. */
  get backlog() {
    return this.cycles.findLastIndex(({ values }) => !sameValues(values, this.latest)) + 1;
  }

  change(port, value) {
    while (this.cycles.length <= this.asked) this.#addCycle();
    if (this.latest[port] === value) return;
    if (this.cycles.at(-1).held.has(port)) this.#addCycle();
    this.cycles.at(-1).values = this.latest.map((old, own) => (own === port ? value : old));
  }

  /** Give an input that only a device changes its value at once, whatever else is waiting. */
  drive(port, value) {
    for (const cycle of this.cycles) cycle.values = cycle.values.with(port, value);
  }

  /** Keep an input's latest value until an edge has seen it. */
  hold(port) {
    this.cycles.at(-1).held.add(port);
  }

  /** Keep the latest inputs together until an edge has seen them, unless one just has. */
  holdAll() {
    if (sameValues(this.latest, this.cycles.at(-2)?.values ?? this.seen)) return;
    for (const port of this.latest.keys()) this.hold(port);
  }

  /** An edge has passed, with the switches at these values. */
  edge(values) {
    this.seen = values;
    this.asked = Math.max(this.asked - 1, 0);
    if (!sameValues(values, this.present)) return;
    if (this.cycles.length === 1) this.#addCycle();
    this.cycles.shift();
  }

  #addCycle() {
    this.cycles.push({ values: this.latest, held: new Set() });
  }
}
