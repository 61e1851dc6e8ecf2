// Runs the machine off the page's thread, in slices short enough to keep answering.

import { lightsIn } from "./lights.js";
import { Plane } from "./plane.js";
import { Player } from "./player.js";
import { unpackProbes } from "./probes.js";
import { rasterise } from "./raster.js";
import { STRIDE } from "./universe.js";

const SLICE_MS = 12;
const IDLE_MS = 4;
const DRAWING_SHARE = { cells: 0.2, gliders: 0.5 }; // of the time, while the machine is behind
const FAST_SLOTS = 25; // a second, from which single generations are not worth showing
const CELLS_SHARE = 0.15; // of the time in play, for drawing the cells of a large pattern

let player = null;
let owed = 0; // generations
let lastSlice = 0;
let scheduled = false;
let wantedView = null;
let nextFrame = 0;
let drawn = { view: "", population: 0, until: 0 }; // the last picture of the cells
let recalled = {}; // the last words of the memories
let heard = 0;
let resets = 0;
let ink = true;
let failure = "";

const doorbell = new MessageChannel(); // unlike a timer, it has no least delay
doorbell.port1.onmessage = slice;

/** Run what is owed, and return whether time ran out first. */
function catchUp(now) {
  const { machine, pace } = player;
  const { period, settle } = player.design;
  const fast = settle !== null && pace >= FAST_SLOTS * period;
  // Fast runs pause at whole slots, where the gliders seem to stand still and only signals move.
  const unit = fast ? period : pace >= 50 * STRIDE ? STRIDE : 1;
  owed = pace === Infinity ? Infinity : Math.min(owed + (pace * (now - lastSlice)) / 1000, pace);
  while (player.running && player.pace === pace) {
    const { generation } = machine;
    const distance = unit - (generation % unit);
    const late = performance.now() - now > (distance === unit ? SLICE_MS : 4 * SLICE_MS);
    if (owed < distance || late) return late;
    player.advance(distance + unit * Math.floor((owed - distance) / unit), fast);
    owed -= Math.max(machine.generation - generation, 0);
  }
  owed = 0;
  return false;
}

function slice() {
  const now = performance.now();
  let behind = false;
  try {
    behind = catchUp(now);
  } catch (error) {
    player.pause();
    failure = error.message;
  }
  lastSlice = now;
  if (wantedView && (!behind || now >= nextFrame)) sendFrame();
  scheduled = player.running || wantedView !== null;
  if (behind) doorbell.port2.postMessage(null);
  else if (scheduled) setTimeout(slice, IDLE_MS);
}

/** A picture of the cells, or null if the last one must do for a while. */
function drawCells(view) {
  const started = performance.now();
  const { plane, design } = player.machine;
  // After a skip they are always drawn: that takes a small share of the time.
  const isSoon = started < drawn.until && !player.machine.skipped;
  if (player.playing && isSoon && JSON.stringify(view) === drawn.view) return null;
  const picture = rasterise(plane, view, design);
  const { population } = plane;
  const until = started + (performance.now() - started) / CELLS_SHARE;
  drawn = { view: JSON.stringify(view), population, until: plane.method === "gliders" ? until : 0 };
  return picture;
}

/** The words that the page has open, in the same cycle as the outputs and registers. */
function recall(pages) {
  const { machine, design } = player;
  const asked = JSON.stringify(pages);
  if (recalled.reading !== machine.reading || recalled.asked !== asked) {
    const words = pages.map(({ memory, addresses }) =>
      machine.readMemory(design.memories[memory], addresses),
    );
    recalled = { reading: machine.reading, asked, words };
  }
  return pages.map((page, n) => ({ ...page, words: recalled.words[n] }));
}

async function sendFrame() {
  const started = performance.now();
  const { pages, ...view } = wantedView;
  wantedView = null;
  const { machine, design, playing } = player;
  const { plane, generation, cycle, reading, settled, edgesToWait, edited } = machine;
  const picture = drawCells(view);
  const state = {
    ...{ view, heard, resets, failure, playing, generation, cycle, settled, edgesToWait, edited },
    reading,
    lights: lightsIn(plane, design, view),
    inputs: machine.timeline.latest,
    readings: machine.news?.splice(0) ?? [],
    printed: player.console?.printed.splice(0) ?? [],
    pages: recall(pages),
    busy: player.errand > 0,
    method: plane.method,
    skipped: playing && machine.skipped,
    declined: plane.declined,
    population: drawn.population,
  };
  nextFrame = started + (performance.now() - started) / DRAWING_SHARE[plane.method];
  const bitmap = await picture;
  postMessage({ ...state, bitmap }, bitmap ? [bitmap] : []);
}

const commands = {
  load(packed) {
    const design = { ...packed, probes: unpackProbes(packed.probes) };
    player = new Player(design, () => new Plane(design));
  },
  reset() {
    player.reset();
    resets++;
    failure = "";
  },
  speed(generationsPerSecond) {
    player.speed = generationsPerSecond;
    owed = 0;
  },
  play: () => player.play(),
  pause: () => player.pause(),
  step: () => player.step(),
  settle: () => player.settle(),
  tick: () => player.tick(),
  input: (port, value, how) => player.input(port, value, how),
  type: (bytes) => player.type(bytes),
  draw(cells, fresh) {
    if (fresh) ink = !player.machine.plane.alive(...cells[0]);
    for (const [x, y] of cells) player.machine.setCell(x, y, ink);
  },
  frame(view) {
    wantedView = view;
  },
};

self.onmessage = ({ data: [name, ...values] }) => {
  try {
    commands[name](...values);
  } catch (error) {
    if (!player) throw error;
    failure = error.message;
  }
  if (name !== "frame") heard++;
  if (scheduled) return;
  scheduled = true;
  lastSlice = performance.now();
  doorbell.port2.postMessage(null);
};
