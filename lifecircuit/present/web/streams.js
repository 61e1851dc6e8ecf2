// Every stream of a circuit, worked out 32 slots to a word. `gliders/model.py` describes the
// tables, and `gliders/kernels.py` has the same method.

export const WORD_SLOTS = 32;
export const NO_READER = -1;
// A loop of so few junctions is finished before those that follow it are looked at.
export const NEAR_JUNCTIONS = 16;

/** A table of named columns, as typed arrays. */
export function typedColumns(table) {
  const entries = Object.entries(table).map(([name, column]) => [name, Int32Array.from(column)]);
  return Object.fromEntries(entries);
}

export class Streams {
  constructor(tables) {
    this.junctions = typedColumns(tables.junctions);
    this.streams = typedColumns(tables.streams);
    this.words = Int32Array.from(tables.words);
    const { aDelay, bDelay } = this.junctions;
    this.stale = new Uint8Array(aDelay.length); // whether a junction's latest word may be wrong
    this.awake = new Int32Array(aDelay.length); // for how many more words a change may reach it
    this.longestWait = aDelay.map((delay, n) => (Math.max(delay, bDelay[n]) >> 5) + 1);
    this.number = 0; // of the latest word
    this.#solveAll();
  }

  /** A stream's bits from this slot on. Shifts take the slot modulo 2^32, which rings divide. */
  wordFrom(stream, slot, words = this.words) {
    const ring = this.streams.ring[stream];
    const wrap = this.streams.wrap[stream];
    const low = words[ring + ((slot >> 5) & wrap)];
    const high = words[ring + (((slot >> 5) + 1) & wrap)];
    return (low >>> slot) | ((high << 1) << ~slot);
  }

  knows(slot) {
    return slot < (this.number + 1) * WORD_SLOTS;
  }

  /** Work out every stream as far as this slot. A word starts as the last bit repeated. */
  reach(slot) {
    const { stale, awake, words } = this;
    const { ring, wrap } = this.streams;
    while (!this.knows(slot)) {
      const number = ++this.number | 0;
      for (let stream = 0; stream < ring.length; stream++) {
        const before = words[ring[stream] + ((number - 1) & wrap[stream])];
        words[ring[stream] + (number & wrap[stream])] = before >> 31;
      }
      for (let index = 0; index < awake.length; index++) {
        const woken = -awake[index] >>> 31;
        stale[index] = woken;
        awake[index] -= woken;
      }
      this.#solve();
    }
  }

  /** Invert a stream that has no junction, from a slot of the latest word on. */
  invert(stream, slot) {
    this.words[this.streams.ring[stream] + (this.number & this.streams.wrap[stream])] ^= -1 << slot;
    this.#solveAll();
  }

  save() {
    return { words: this.words.slice(), awake: this.awake.slice(), number: this.number };
  }

  restore({ words, awake, number }) {
    this.words.set(words);
    this.awake.set(awake);
    this.number = number;
  }

  #solveAll() {
    this.stale.fill(1);
    this.awake.set(this.longestWait);
    this.#solve();
  }

  /** Redo junctions until the latest word stops changing: a short loop feeds on its own bits. */
  #solve() {
    const { stale, awake, words } = this;
    const { a, aDelay, b, bDelay, firstOutput, endOutput } = this.junctions;
    const { ring, wrap, when, reader, lag } = this.streams;
    const number = this.number | 0;
    const slot = number << 5;
    const count = stale.length;
    for (let restart = 0; restart < count; ) {
      let index = restart;
      restart = count;
      while (index < count) {
        let following = index + 1;
        if (stale[index] !== 0) {
          stale[index] = 0;
          const first = this.wordFrom(a[index], (slot - aDelay[index]) | 0);
          const second = this.wordFrom(b[index], (slot - bDelay[index]) | 0);
          for (let stream = firstOutput[index]; stream < endOutput[index]; stream++) {
            const word = (first ^ ((when[stream] & 1) - 1)) & (second ^ ((when[stream] >> 1) - 1));
            const place = ring[stream] + (number & wrap[stream]);
            if (words[place] === word) continue;
            words[place] = word;
            const next = reader[stream];
            if (next === NO_READER) continue;
            awake[next] = Math.max(awake[next], lag[stream] + 1);
            if (lag[stream] !== 0) continue;
            stale[next] = 1;
            if (next > index - NEAR_JUNCTIONS) following = Math.min(following, next);
            else restart = Math.min(restart, next);
          }
        }
        index = following;
      }
    }
  }
}
