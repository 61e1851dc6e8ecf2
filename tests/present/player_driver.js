// Gives lists of actions to the page's Player under node, and reports what came of each.

/** Stands in for the cells: each output shows an input, once that has had time to settle. */
class EchoPlane {
  constructor(design) {
    Object.assign(this, { design, generation: 0, flipped: -Infinity, switches: [], drawn: false });
  }

  run(limit) {
    this.generation += Math.min(limit, 170);
  }

  flip([index]) {
    if (this.generation % this.design.clock) throw new Error("a switch moved in mid-cycle");
    this.switches[index] ^= 1;
    this.flipped = this.generation;
  }

  sample(probes) {
    const early = this.generation < this.flipped + this.design.settle;
    return probes.map(({ x }) => this.switches[x] ^ early);
  }

  alive() {
    return this.drawn;
  }

  toggle() {
    this.drawn = !this.drawn;
  }

  save() {
    return { ...this, switches: [...this.switches] };
  }

  restore(saved) {
    Object.assign(this, saved, { switches: [...saved.switches] });
  }
}

function perform(design, actions) {
  if (design.cycles) require("node:vm").runInThisContext(design.cycles.code);
  const player = new Player(design, () => new (design.gliders ? Plane : EchoPlane)(design));
  const pass = (generations) => {
    for (let left = generations; left > 0 && player.running; ) {
      const before = player.machine.generation;
      player.advance(left, true);
      left -= Math.max(player.machine.generation - before, 1);
    }
  };
  const own = {
    pass,
    finish: () => player.playing || pass(Infinity),
    draw: (alive) => player.machine.setCell(-9000, 0, alive),
    input: (port, value, how) => player.input(port, BigInt(value), how),
  };
  return actions.map(([name, ...values]) => {
    (own[name] ?? player[name].bind(player))(...values);
    const { machine, playing, running } = player;
    const { cycle, reading, settled, news } = machine;
    const memories = design.memories.map((memory) =>
      machine.readMemory(memory, [...Array(memory.depth).keys()]),
    );
    const state = { cycle, playing, running, settled, reading, memories, news: news.splice(0) };
    return player.console ? { printed: [...player.console.printed] } : state;
  });
}

const { designs, runs } = JSON.parse(require("node:fs").readFileSync(0, "utf8"));
for (const design of designs) design.probes = unpackProbes(design.probes);
const reports = runs.map(([design, actions]) => perform(designs[design], actions));
console.log(JSON.stringify(reports, (_, item) => (typeof item === "bigint" ? Number(item) : item)));
