// A design's state, stepped from one clock edge to the next by the code that `present/cycles.py`
// generates. It remembers what its last cycles showed, and how to get back to any recent one.

const CHECKPOINT_CYCLES = 4096;

const wordsOf = ({ first, width }) =>
  Array.from({ length: Math.ceil(width / 32) }, (_, index) => first + index);

export class Stepper {
  /** It keeps the readings of the last `remembered` cycles. */
  constructor(design, remembered) {
    const { fields, size, state, cycle } = design.cycles;
    this.words = new Int32Array(size);
    this.words.set(state);
    Object.assign(this, globalThis.cycleCode(this.words), { cycle, remembered });
    this.stateSize = state.length;
    // As in `design`, and null for a register of which some bits are not in the cells.
    const find = (kind) => {
      const known = new Map(fields[kind].map(([name, first, width]) => [name, { first, width }]));
      return design[kind].map(({ name, bits }) => (bits ? wordsOf(known.get(name)) : null));
    };
    this.buses = { inputs: find("inputs"), outputs: find("outputs"), registers: find("registers") };
    this.columns = Int32Array.from(Object.values(this.buses).flat().filter(Boolean).flat());
    this.rows = new Int32Array(remembered * this.columns.length);
    this.forget(this.reading(null).inputs);
  }

  /** Drop what came before the present cycle, and give that its inputs. */
  forget(inputs) {
    this.changes = [];
    this.setInputs(inputs);
    this.checkpoints = [this.#save()];
  }

  setInputs(values) {
    this.changes.push([this.cycle, values]);
    this.#store(values);
  }

  /**
   * Pass up to `count` edges, but stop before that of a cycle in which one of the `triggers` fires,
   * and say so. A trigger is a list of [output, value].
   */
  run(count, triggers = []) {
    const { words, columns, rows, look, tick } = this;
    const tests = triggers.map((trigger) =>
      Int32Array.from(trigger.flatMap((test) => this.#test(...test))),
    );
    if (this.cycle >= this.checkpoints.at(-1).cycle + CHECKPOINT_CYCLES) {
      this.checkpoints = [
        this.checkpoints[0],
        ...this.checkpoints.slice(1).slice(-1),
        this.#save(),
      ];
    }
    let at = ((this.cycle % this.remembered) * columns.length) | 0;
    let passed = 0;
    for (let fired = false; passed < count; passed++) {
      look();
      for (let column = 0; column < columns.length; column++) rows[at++] = words[columns[column]];
      if (at === rows.length) at = 0;
      for (let trigger = 0; trigger < tests.length && !fired; trigger++) {
        const test = tests[trigger];
        let n = 0;
        while (n < test.length && words[test[n]] === test[n + 1]) n += 2;
        fired = n === test.length;
      }
      if (fired) break;
      tick();
    }
    this.cycle += passed;
    return passed < count;
  }

  /** What a cycle showed, if it is one of those remembered. With null, the words as they are. */
  reading(cycle) {
    let at = (cycle % this.remembered) * this.columns.length;
    const read = (value, word, index) => {
      const bits = BigInt((cycle === null ? this.words[word] : this.rows[at++]) >>> 0);
      return index ? value | (bits << BigInt(32 * index)) : bits;
    };
    const values = (buses) => buses.map((words) => words?.reduce(read, 0n) ?? null);
    const { inputs, outputs, registers } = this.buses;
    return {
      cycle,
      inputs: values(inputs),
      outputs: values(outputs),
      registers: values(registers),
    };
  }

  /** The inputs from a past cycle on, as [cycle, values]. */
  changesFrom(cycle) {
    const last = this.changes.findLastIndex(([when]) => when <= cycle);
    return [[cycle, this.changes[last][1]], ...this.changes.slice(last + 1)];
  }

  /** The states of some cycles from a past one on. */
  statesFrom(cycle, count) {
    const present = this.#save();
    const start = this.checkpoints.findLast((checkpoint) => checkpoint.cycle <= cycle);
    const changes = this.changesFrom(start.cycle).reverse();
    const states = [];
    this.words.set(start.state);
    for (let now = start.cycle; now < cycle + count; now++) {
      while (changes.length && changes.at(-1)[0] === now) this.#store(changes.pop()[1]);
      if (now >= cycle) states.push(this.#save().state);
      this.look();
      this.tick();
    }
    this.words.set(present.state);
    return states;
  }

  /** Go back to a past cycle, and drop all that came after it. */
  rewind(cycle) {
    this.words.set(this.statesFrom(cycle, 1)[0]);
    this.cycle = cycle;
    this.forget(this.changesFrom(cycle)[0][1]);
  }

  #save() {
    return { cycle: this.cycle, state: this.words.slice(0, this.stateSize) };
  }

  #store(values) {
    this.buses.inputs.forEach((words, port) => {
      words.forEach((word, index) => {
        this.words[word] = wordAt(values[port], index);
      });
    });
  }

  #test(output, value) {
    return this.buses.outputs[output].flatMap((word, index) => [word, wordAt(value, index)]);
  }
}

function wordAt(value, index) {
  return Number(BigInt.asIntN(32, value >> BigInt(32 * index)));
}
