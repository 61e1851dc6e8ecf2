// Conway's Life on the unbounded plane, 32 cells to a word.
//
// A tile is 24 x 24 cells. With 4 more borrowed from each neighbour it fills 32 words, which is
// enough to run 4 generations: one stride. Every tile keeps its states after the last 30 strides
// in a ring. If nothing near a tile differs from 30 strides ago, its next state is in the ring
// already and the tile is skipped. That is exact for any pattern, and a circuit of period 120
// costs time only where its signals are changing.

export const STRIDE = 4;
const SIDE = 24;
const RING = 30;
const PAYLOAD = 0x0ffffff0;
const WEST_EDGE = 0x000000f0;
const EAST_EDGE = 0x0f000000;
const ROW_OF_TILES = 2 ** 26;
const STRIDES_BETWEEN_SWEEPS = 1024;

// Neighbours in reading order; the tile opposite number n is number 7 - n.
const NEIGHBOUR_X = [-1, 0, 1, -1, 1, -1, 0, 1];
const NEIGHBOUR_Y = [-1, -1, -1, 0, 0, 1, 1, 1];

class Tile {
  constructor(column, row, vacant) {
    this.column = column;
    this.row = row;
    this.words = new Int32Array(RING * SIDE);
    this.near = new Array(8).fill(vacant);
    this.wokenFor = -1;
    this.removed = false;
  }
}

const VACANT = new Tile(0, 0, null);
const scratch = new Int32Array(SIDE + 2 * STRIDE);

function borrow(to, from, count, west, middle, east) {
  for (let n = 0; n < count; n++) {
    scratch[to + n] = middle[from + n] | (west[from + n] >>> SIDE) | (east[from + n] << SIDE);
  }
}

/** Leave in `scratch` the tile and its border, some generations after a slot of the ring. */
function evolve(tile, slot, generations) {
  const near = tile.near;
  const base = slot * SIDE;
  borrow(0, base + SIDE - STRIDE, STRIDE, near[0].words, near[1].words, near[2].words);
  borrow(STRIDE, base, SIDE, near[3].words, tile.words, near[4].words);
  borrow(STRIDE + SIDE, base, STRIDE, near[5].words, near[6].words, near[7].words);
  for (let first = 0; first < generations; first++) {
    let word = scratch[first];
    let pair = (word << 1) ^ (word >>> 1);
    let lowAbove = pair ^ word;
    let highAbove = ((word << 1) & (word >>> 1)) | (pair & word);
    word = scratch[first + 1];
    pair = (word << 1) ^ (word >>> 1);
    let pairHigh = (word << 1) & (word >>> 1);
    for (let y = first + 1; y < 31 - first; y++) {
      const below = scratch[y + 1];
      const pairBelow = (below << 1) ^ (below >>> 1);
      const pairHighBelow = (below << 1) & (below >>> 1);
      const lowBelow = pairBelow ^ below;
      const highBelow = pairHighBelow | (pairBelow & below);
      const odd = lowAbove ^ lowBelow;
      const carry = (lowAbove & lowBelow) | (odd & pair);
      // Two or three neighbours means that exactly one of the four twos is set.
      const oneTwo =
        (highAbove ^ highBelow ^ pairHigh ^ carry) &
        ~((highAbove & highBelow) | (pairHigh & carry));
      scratch[y] = oneTwo & ((odd ^ pair) | word);
      lowAbove = pair ^ word;
      highAbove = pairHigh | (pair & word);
      word = below;
      pair = pairBelow;
      pairHigh = pairHighBelow;
    }
  }
}

function bitOf(x) {
  return 1 << (x - Math.floor(x / SIDE) * SIDE + STRIDE);
}

export class Universe {
  constructor() {
    this.tiles = new Map();
    this.strides = 0;
    this.slot = 0;
    this.awake = [];
    this.lengths = new Array(RING).fill(STRIDE); // of the stride that last filled each slot
    this.edited = Array.from({ length: RING }, () => new Set());
  }

  /** Whether the cells are as they were 30 strides ago, and so will repeat for ever. */
  get periodic() {
    return this.awake.length === 0 && this.edited.every((tiles) => tiles.size === 0);
  }

  get population() {
    let count = 0;
    const base = this.slot * SIDE;
    for (const { words } of this.tiles.values()) {
      for (let y = base; y < base + SIDE; y++) {
        for (let word = words[y]; word !== 0; word &= word - 1) count++;
      }
    }
    return count;
  }

  /** Whether a cell is alive now, or up to one stride ahead. */
  alive(x, y, ahead = 0) {
    const row = Math.floor(y / SIDE);
    const tile = this.tiles.get(row * ROW_OF_TILES + Math.floor(x / SIDE));
    if (tile === undefined) return false;
    if (ahead === 0) return (tile.words[(this.slot - row) * SIDE + y] & bitOf(x)) !== 0;
    evolve(tile, this.slot, ahead);
    return (scratch[y - row * SIDE + STRIDE] & bitOf(x)) !== 0;
  }

  toggle(x, y) {
    const tile = this.#tileAt(Math.floor(x / SIDE), Math.floor(y / SIDE));
    this.#edit(tile, y - tile.row * SIDE, bitOf(x));
  }

  /** Run from 1 to 4 generations. */
  step(generations) {
    const from = this.slot;
    const to = (from + 1) % RING;
    const stale = generations === this.lengths[to] ? this.edited[to] : this.tiles.values();
    for (const tile of stale) this.#wake(tile);
    this.edited[to].clear();
    this.lengths[to] = generations;
    const due = this.awake;
    this.awake = [];
    this.strides++;
    this.slot = to;
    for (const tile of due) {
      if (tile.removed) continue;
      evolve(tile, from, generations);
      this.#store(tile, to * SIDE);
    }
    if (this.strides % STRIDES_BETWEEN_SWEEPS === 0) this.#sweep();
  }

  /** Call visit(x, y) for the live cells of a box, and perhaps for some just outside it. */
  forEachCell(left, top, right, bottom, visit) {
    const base = this.slot * SIDE;
    for (const { column, row, words } of this.tiles.values()) {
      const x = column * SIDE;
      const y = row * SIDE;
      if (x > right || y > bottom || x + SIDE <= left || y + SIDE <= top) continue;
      for (let line = 0; line < SIDE; line++) {
        for (let word = words[base + line]; word !== 0; word &= word - 1) {
          visit(x + 31 - STRIDE - Math.clz32(word & -word), y + line);
        }
      }
    }
  }

  forAllCells(visit) {
    this.forEachCell(-Infinity, -Infinity, Infinity, Infinity, visit);
  }

  save() {
    const base = this.slot * SIDE;
    const tiles = [...this.tiles.values()];
    const words = new Int32Array(tiles.length * SIDE);
    tiles.forEach((tile, n) => {
      words.set(tile.words.subarray(base, base + SIDE), n * SIDE);
    });
    return { places: tiles.map(({ column, row }) => [column, row]), words };
  }

  /** Go back to saved cells by editing, so that tiles which are the same stay asleep. */
  restore({ places, words }) {
    const starts = new Map(places.map((place, n) => [this.#tileAt(...place), n * SIDE]));
    for (const tile of [...this.tiles.values()]) {
      const start = starts.get(tile);
      for (let line = 0; line < SIDE; line++) {
        const wanted = start === undefined ? 0 : words[start + line];
        const change = wanted ^ tile.words[this.slot * SIDE + line];
        if (change !== 0) this.#edit(tile, line, change);
      }
    }
  }

  #edit(tile, line, bits) {
    tile.words[this.slot * SIDE + line] ^= bits;
    this.edited[this.slot].add(tile);
    this.#wakeAround(tile, line < STRIDE ? bits : 0, bits, line >= SIDE - STRIDE ? bits : 0);
  }

  #store(tile, base) {
    const words = tile.words;
    let top = 0;
    let anywhere = 0;
    let bottom = 0;
    for (let line = 0; line < SIDE; line++) {
      const word = scratch[line + STRIDE] & PAYLOAD;
      const change = word ^ words[base + line];
      words[base + line] = word;
      anywhere |= change;
      if (line < STRIDE) top |= change;
      else if (line >= SIDE - STRIDE) bottom |= change;
    }
    if (anywhere !== 0) this.#wakeAround(tile, top, anywhere, bottom);
  }

  /** Wake a tile and the neighbours that borrow any of its changed columns. */
  #wakeAround(tile, top, anywhere, bottom) {
    this.#wake(tile);
    if (top & WEST_EDGE) this.#wakeNeighbour(tile, 0);
    if (top) this.#wakeNeighbour(tile, 1);
    if (top & EAST_EDGE) this.#wakeNeighbour(tile, 2);
    if (anywhere & WEST_EDGE) this.#wakeNeighbour(tile, 3);
    if (anywhere & EAST_EDGE) this.#wakeNeighbour(tile, 4);
    if (bottom & WEST_EDGE) this.#wakeNeighbour(tile, 5);
    if (bottom) this.#wakeNeighbour(tile, 6);
    if (bottom & EAST_EDGE) this.#wakeNeighbour(tile, 7);
  }

  #wakeNeighbour(tile, n) {
    const known = tile.near[n];
    if (known !== VACANT) this.#wake(known);
    else this.#wake(this.#tileAt(tile.column + NEIGHBOUR_X[n], tile.row + NEIGHBOUR_Y[n]));
  }

  #wake(tile) {
    if (tile.wokenFor === this.strides) return;
    tile.wokenFor = this.strides;
    this.awake.push(tile);
  }

  #tileAt(column, row) {
    const key = row * ROW_OF_TILES + column;
    let tile = this.tiles.get(key);
    if (tile !== undefined) return tile;
    tile = new Tile(column, row, VACANT);
    this.tiles.set(key, tile);
    for (let n = 0; n < 8; n++) {
      const other = this.tiles.get(key + NEIGHBOUR_Y[n] * ROW_OF_TILES + NEIGHBOUR_X[n]);
      if (other === undefined) continue;
      tile.near[n] = other;
      other.near[7 - n] = tile;
    }
    return tile;
  }

  /** Free the tiles that escaping gliders have left behind. */
  #sweep() {
    const blank = new Set([VACANT]);
    for (const tile of this.tiles.values()) {
      if (tile.words.every((word) => word === 0)) blank.add(tile);
    }
    for (const tile of blank) {
      if (tile === VACANT || !tile.near.every((other) => blank.has(other))) continue;
      tile.removed = true;
      this.tiles.delete(tile.row * ROW_OF_TILES + tile.column);
      for (let n = 0; n < 8; n++) {
        if (tile.near[n] !== VACANT) tile.near[n].near[7 - n] = VACANT;
      }
    }
  }
}
