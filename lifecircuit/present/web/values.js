// Bits as people read and type them. A format is {signed, names, element}, as in the netlist.

export const bitIsSet = (value, bit) => ((value >> BigInt(bit)) & 1n) === 1n;

/** Such as 5, -3, GREEN or [1, 2]. */
export function valueText(format, bits, width) {
  const { signed, names, element: size } = format;
  if (size) {
    const items = Array.from({ length: width / size }, (_, n) =>
      valueText({ signed, names }, BigInt.asUintN(size, bits >> BigInt(n * size)), size),
    );
    return `[${items.join(", ")}]`;
  }
  const code = `0x${bits.toString(16)}`;
  const member = names.find(([, own]) => own === code);
  return member ? member[0] : `${signed ? BigInt.asIntN(width, bits) : bits}`;
}

/** How many letters a value can take. */
export function longestText(format, width) {
  const size = format.element || width;
  const extremes = [(1n << BigInt(size)) - 1n, 1n << BigInt(size - 1)];
  const samples = [...extremes, ...format.names.map(([, code]) => BigInt(code))];
  const item = { ...format, element: 0 };
  const longest = Math.max(...samples.map((bits) => valueText(item, bits, size).length));
  return format.element ? ((longest + 2) * width) / size : longest;
}

/** The bits for some typed text, or null. A negative number is two's complement. */
export function parseValue(format, text, width) {
  const { signed, names, element: size } = format;
  const list = size ? /^\s*\[(.*)\]\s*$/.exec(text) : null;
  if (list) {
    const items = list[1].split(",").map((item) => parseValue({ signed, names }, item, size));
    if (items.length * size !== width || items.includes(null)) return null;
    return items.reduceRight((bits, item) => (bits << BigInt(size)) | item);
  }
  const member = size ? null : names.find(([name]) => name === text.trim());
  if (member) return BigInt(member[1]);
  const found = /^([-+\u2212]?)(\d+|0x[\da-f]+|0b[01]+)$/i.exec(text.trim().replaceAll("_", ""));
  if (!found) return null;
  const number = BigInt(found[2]) * (found[1] && found[1] !== "+" ? -1n : 1n);
  const fits = number >= -(1n << BigInt(width - 1)) && number < 1n << BigInt(width);
  return fits ? BigInt.asUintN(width, number) : null;
}

/** What may be typed, with examples that fit. */
export function valueHint({ signed, names, element: size }, width) {
  if (size) return `Type ${width / size} values in brackets, with commas between them.`;
  if (names.length) return `Type one of ${names.map(([name]) => name).join(", ")}, or a number.`;
  const most = (1n << BigInt(width - (signed ? 1 : 0))) - 1n;
  const sample = most < 31n ? most : 31n;
  const range = width > 64 ? `of ${width} bits` : `from ${signed ? -most - 1n : 0} to ${most}`;
  return `Type a number ${range}, like ${sample}, 0x${sample.toString(16)} or 0b${sample.toString(2)}.`;
}
