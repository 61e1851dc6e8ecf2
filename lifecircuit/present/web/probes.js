// Values as the cells show them. A probe is a few cells that are all alive for a 1, or for a 0 if
// it is inverted, at one phase of a period: a slot, a frame of a serial word, or a memory's lap.

/** `present/design.py` packs them. */
export function unpackProbes({ shapes, rows }) {
  return Array.from({ length: rows.length / 6 }, (_, n) => {
    const [shape, x, y, phase, period, inverted] = rows.slice(6 * n, 6 * n + 6);
    return { shape: shapes[shape], x, y, phase, period, inverted };
  });
}

/** The first generation at which a probe can be read, from this one on. */
export function nextTime({ phase, period }, from) {
  return from + ((((phase - from) % period) + period) % period);
}

export function readProbe({ shape, x, y, inverted }, isAlive) {
  let alive = true;
  for (let n = 0; alive && n < shape.length; n += 2)
    alive = isAlive(x + shape[n], y + shape[n + 1]);
  return alive ^ inverted;
}

/** Each word is a list of probes, the lowest bit first. Null stays null. */
export function readWords(plane, words, from) {
  const levels = plane.sample(words.filter(Boolean).flat(), from).values();
  const read = (value, _, bit) => value | (BigInt(levels.next().value) << BigInt(bit));
  return words.map((bits) => bits?.reduce(read, 0n) ?? null);
}

/** The probes of a memory's word, or null if it is not in the cells. */
export function probesOfWord(memory, probes, address) {
  const { width, bankWords, banks, group, stride, shifts } = memory;
  const [bank, index] = [Math.floor(address / bankWords), address % bankWords];
  const [loops, bits] = [banks[bank], group[index % group.length]];
  if (!loops) return null;
  const later = stride * Math.floor(index / group.length);
  return Array.from({ length: width }, (_, bit) => {
    const [loop, delay] = bits.at(bit - (shifts?.[bank] ?? 0));
    const probe = probes[loops[loop]];
    return { ...probe, phase: probe.phase + delay + later };
  });
}
