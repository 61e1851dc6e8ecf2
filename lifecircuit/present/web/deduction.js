// Works out every stream of a proved circuit from its state, by a simulation in which a bit may be
// unknown. `machine/cycles/deduction.py` has the same method, and `tracks.py` describes the tables.

import { NEAR_JUNCTIONS, NO_READER, typedColumns, WORD_SLOTS } from "./streams.js";

const JUNK = -1;

const modulo = (number, period) => ((number % period) + period) % period;

export class Deduction {
  /** `origin` is the pattern's slot that the streams count as 0, and `clock` is in slots. */
  constructor(tables, streams, origin, clock) {
    Object.assign(this, { tables, streams, origin, clock });
    this.tracks = typedColumns(tables.tracks);
    let place = 0;
    this.places = Int32Array.from(tables.places, (step) => {
      place += step;
      return place;
    });
    const { words, stale } = streams;
    [this.on, this.off] = [words.slice(), words.slice()];
    [this.toldOn, this.toldOff] = [0, 1].map(() => new Int32Array(streams.streams.ring.length));
    this.stale = stale.slice();
  }

  /**
   * The streams at the start of cycle `end`, as `Streams.save` gives them, or null if a bit stays
   * unknown. `states` are those of some cycles from `first` on, and `changes` give the inputs from
   * that cycle on, as [cycle, values].
   */
  run(states, first, end, changes) {
    const { on, off, toldOn, toldOff, clock, origin } = this;
    for (const words of [on, off, toldOn, toldOff]) words.fill(0);
    for (const [stream, level] of this.tables.given)
      [toldOn[stream], toldOff[stream]] = [level, ~level];
    for (const [stream] of this.tables.switches) [toldOn[stream], toldOff[stream]] = [0, 0];
    const wordOf = (cycle) => Math.floor((cycle * clock - origin) / WORD_SLOTS);
    let next = 0;
    for (let number = wordOf(first); number <= wordOf(end); number++) {
      for (const [stream] of this.tables.switches) {
        toldOn[stream] >>= 31;
        toldOff[stream] >>= 31;
      }
      for (; next < changes.length && wordOf(changes[next][0]) === number; next++) {
        const [cycle, values] = changes[next];
        this.#flip(values, -1 << (cycle * clock - origin - number * WORD_SLOTS));
      }
      const slot = number * WORD_SLOTS + origin;
      this.#tell(states, slot, slot - first * clock);
      this.#deduce(number | 0);
    }
    const isKnown = on.every((word, place) => (word | off[place]) === -1);
    const awake = this.streams.longestWait;
    return isKnown ? { words: on.slice(), awake, number: wordOf(end) } : null;
  }

  #flip(values, onward) {
    const { toldOn, toldOff } = this;
    for (const [stream, port, bit, closedAtZero] of this.tables.switches) {
      const closed = Number((values[port] >> BigInt(bit)) & 1n) ^ closedAtZero;
      toldOn[stream] = (toldOn[stream] & ~onward) | (onward & -closed);
      toldOff[stream] = (toldOff[stream] & ~onward) | (onward & (closed - 1));
    }
  }

  /** What the tracks show in the word from a slot on, which is `since` the first state's cycle. */
  #tell(states, slot, since) {
    const { places, clock } = this;
    const { stream, first, lap, start, span } = this.tracks;
    for (let track = 0; track < stream.length; track++) {
      let cycle = Math.floor((since - start[track]) / clock);
      let within = modulo(since - start[track], clock);
      let turn = modulo(slot - this.tables.offsets[track], lap[track]) | 0;
      let [on, off] = [0, 0];
      for (let bit = 0; bit < WORD_SLOTS; bit++) {
        const source = places[first[track] + turn];
        const isOpen = cycle >= 0 && cycle < states.length && within < span[track];
        if ((isOpen || span[track] === 0) && source !== JUNK) {
          const level = ((states[isOpen ? cycle : 0][source >> 6] >> (source >> 1)) ^ source) & 1;
          on |= level << bit;
          off |= (level ^ 1) << bit;
        }
        if (++turn === lap[track]) turn = 0;
        if (++within === clock) [cycle, within] = [cycle + 1, 0];
      }
      this.toldOn[stream[track]] = on;
      this.toldOff[stream[track]] = off;
    }
  }

  #deduce(number) {
    const { on, off, toldOn, toldOff, stale, streams } = this;
    const { a, aDelay, b, bDelay, firstOutput, endOutput } = streams.junctions;
    const { ring, wrap, when, reader, lag } = streams.streams;
    for (let stream = 0; stream < ring.length; stream++) {
      const here = ring[stream] + (number & wrap[stream]);
      const before = ring[stream] + ((number - 1) & wrap[stream]);
      on[here] = ((on[before] >> 31) & ~toldOff[stream]) | toldOn[stream];
      off[here] = ((off[before] >> 31) & ~toldOn[stream]) | toldOff[stream];
    }
    stale.fill(1);
    const count = stale.length;
    for (let restart = 0; restart < count; ) {
      let index = restart;
      restart = count;
      while (index < count) {
        let following = index + 1;
        if (stale[index] !== 0) {
          stale[index] = 0;
          const aSlot = ((number << 5) - aDelay[index]) | 0;
          const bSlot = ((number << 5) - bDelay[index]) | 0;
          const aOn = streams.wordFrom(a[index], aSlot, on);
          const aOff = streams.wordFrom(a[index], aSlot, off);
          const bOn = streams.wordFrom(b[index], bSlot, on);
          const bOff = streams.wordFrom(b[index], bSlot, off);
          for (let stream = firstOutput[index]; stream < endOutput[index]; stream++) {
            const needsA = when[stream] & 1;
            const needsB = when[stream] & 2;
            const both = (needsA ? aOn : aOff) & (needsB ? bOn : bOff);
            const either = (needsA ? aOff : aOn) | (needsB ? bOff : bOn);
            const yes = (both & ~toldOff[stream]) | toldOn[stream];
            const no = (either & ~toldOn[stream]) | toldOff[stream];
            const here = ring[stream] + (number & wrap[stream]);
            if (on[here] === yes && off[here] === no) continue;
            on[here] = yes;
            off[here] = no;
            const next = reader[stream];
            if (next === NO_READER || lag[stream] !== 0) continue;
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
