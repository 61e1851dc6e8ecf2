// The terminal's side of a design's console, beside the machine: it takes each printed byte as its
// cycle ends, and offers each typed one until the design has taken it.

const MOST_UNSHOWN = 200000; // bytes; more than the terminal can scroll back through

export class ConsoleLink {
  /** `ports` has `printer` and `keyboard`, whose members count among the inputs or the outputs. */
  constructor({ printer, keyboard }, machine) {
    Object.assign(this, { keyboard, machine, printed: [], waiting: [], taken: 0 });
    if (printer) {
      const see = ({ outputs }) => {
        if (outputs[printer.strobe]) this.#print(Number(outputs[printer.byte]));
      };
      machine.devices.push({ when: [[printer.strobe, 1n]], see });
    }
    if (!keyboard) return;
    this.typist = { when: null, see: (reading) => this.#seeTaken(reading) };
    machine.devices.push(this.typist);
    // A pattern may have been saved with a byte on offer.
    if (machine.inputs[keyboard.valid]) this.type([Number(machine.inputs[keyboard.byte])]);
  }

  drives(port) {
    return port === this.keyboard?.byte || port === this.keyboard?.valid;
  }

  type(bytes) {
    this.waiting = this.waiting.slice(this.taken).concat([...bytes]);
    this.taken = 0;
    this.#offer();
  }

  #print(byte) {
    if (this.printed.push(byte) > 2 * MOST_UNSHOWN) this.printed.splice(0, MOST_UNSHOWN);
  }

  #seeTaken({ inputs, outputs }) {
    if (!(inputs[this.keyboard.valid] && outputs[this.keyboard.ready])) return;
    this.taken++;
    this.#offer();
  }

  #offer() {
    const { keyboard, machine } = this;
    const byte = this.waiting[this.taken];
    machine.timeline.drive(keyboard.byte, BigInt(byte ?? 0));
    machine.timeline.drive(keyboard.valid, byte === undefined ? 0n : 1n);
    this.typist.when = byte === undefined ? null : [[keyboard.ready, 1n]];
  }
}
