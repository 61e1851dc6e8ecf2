// Runs the page's ClockedMachine under node as fast as it goes, for `cycle_sweep.py`.

const { design, stops } = JSON.parse(require("node:fs").readFileSync(0, "utf8"));
design.probes = unpackProbes(design.probes);
const machine = new ClockedMachine(design, new Plane(design));
const report = { cells: [], skipped: 0, seen: [] };

// A device that wants the cycles in which the first output is 1.
const wanted = (reading) => reading.outputs[0] === 1n;
machine.devices.push({
  when: [[0, 1n]],
  see: (reading) => wanted(reading) && report.seen.push(reading.cycle),
});

for (const [generation, inputs] of stops) {
  // A cycle takes inputs once it has begun.
  const end = inputs ? generation + 1 : generation;
  while (machine.generation < end) {
    const before = machine.cycle;
    machine.run(end - machine.generation, true);
    report.skipped += Math.max(machine.cycle - before - 1, 0);
  }
  if (inputs) {
    for (const [port, value] of inputs.entries()) machine.timeline.change(port, BigInt(value));
    machine.takeInputs();
  } else {
    const cells = [];
    machine.plane.forEachCell(-Infinity, -Infinity, Infinity, Infinity, (x, y) => cells.push(x, y));
    report.cells.push(cells);
  }
}
report.news = machine.news;
console.log(JSON.stringify(report, (_, item) => (typeof item === "bigint" ? Number(item) : item)));
