// Joins the controls, the canvas and the worker.

import { Camera } from "./camera.js";
import { byId, count, write } from "./dom.js";
import { listenForGestures } from "./gestures.js";
import { Inspector } from "./inspector.js";
import { Keyboard } from "./keyboard.js";
import { MemoryTable } from "./memories.js";
import { Overlay } from "./overlay.js";
import { Painter } from "./painter.js";
import { Panel } from "./panel.js";
import { Screen } from "./screen.js";
import { methodText, staleness, statusText } from "./status.js";
import { Tabs } from "./tabs.js";
import { Terminal } from "./terminal.js";
import { Tip } from "./tip.js";
import { Waveform } from "./waveform.js";

const SPEEDS = [2, 8, 30, 60, 240, 960, 3840, 15360, 61440, 245760, 983040, Infinity]; // gen/s
const KEY_ZOOM = 1.6;
const MOST_PIXEL_RATIO = 2;
const EMPTY_BOX = [-20, -20, 20, 20];

const isPressed = (id) => byId(id).ariaPressed === "true";
const isInteractive = (design) => Boolean(design.clock && (design.keys.length || design.console));
const pixelRatio = () => Math.min(devicePixelRatio, MOST_PIXEL_RATIO);

function unpackDesign() {
  const text = atob(byId("design").textContent);
  const bytes = new Uint8Array(text.length).map((_, n) => text.charCodeAt(n));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  return new Response(stream).json();
}

class Viewer {
  constructor(design) {
    this.design = design;
    this.state = null; // the last frame from the worker
    this.sent = 0; // commands
    this.resets = 0;
    this.asking = false;
    this.stale = true; // whether the worker's picture is out of date
    this.unpainted = false;

    // The page may not evaluate text, so generated code comes in with the script.
    const scripts = [design.cycles?.code ?? "", byId("worker").textContent];
    const source = new Blob(scripts, { type: "text/javascript" });
    this.worker = new Worker(URL.createObjectURL(source));
    this.worker.onmessage = ({ data }) => this.#receive(data);
    this.worker.onerror = ({ message }) => write(byId("status"), message);
    this.#send("load", design);

    this.canvas = byId("plane");
    this.camera = new Camera();
    this.overlay = new Overlay(design);
    this.painter = new Painter(this.canvas, this.camera, this.overlay, design);
    this.panel = new Panel(
      design,
      (port, value, byKey) => {
        const follow = byId("follow").checked && !this.panel.refused;
        this.#send("input", port, value, { byKey, follow });
      },
      () => this.#send("pause"),
    );
    this.keyboard = new Keyboard(design, this.panel, this.camera);
    this.terminal =
      design.console && new Terminal(design, this.panel, (bytes) => this.#send("type", bytes));
    byId("hexadecimal").checked = !design.memories.some((m) => m.signed || m.names.length);
    const shown = design.memories.findIndex((memory) => memory.columns);
    this.screen = shown < 0 ? null : new Screen(design.memories[shown], shown);
    this.memories = design.memories.map(
      (memory, index) =>
        new MemoryTable(memory, index, design.memories.length === 1, () => this.#ask()),
    );
    this.waveform = design.clock ? new Waveform(design) : null;
    this.inspector = new Inspector(design, this.overlay, (shape, box) => {
      this.painter.selected = shape;
      if (box) this.camera.fit(box);
      this.unpainted = true;
    });

    this.tip = new Tip(this.painter, () => {
      this.unpainted = true;
    });
    this.#wireControls();
    this.tabs = new Tabs(design, () => this.#ask());
    this.panel.fit();
    this.#wireCanvas();
    this.camera.fit(design.box ?? EMPTY_BOX);
    new ResizeObserver(() => this.#resize()).observe(this.canvas);
    this.#resize();
    this.#animate(0, 0);
  }

  /** What the user has chosen, as JSON. */
  snapshot() {
    const { camera, panel, tabs } = this;
    return {
      inputs: Object.fromEntries(panel.inputs.map(({ field }) => [field.label, `${field.value}`])),
      camera: camera.fitted === this.design.box ? null : camera.target,
      speed: byId("speed").value,
      tab: tabs.order[0],
    };
  }

  restore({ inputs = {}, camera, speed, tab }) {
    for (const row of this.panel.inputs) {
      if (Object.hasOwn(inputs, row.field.label)) row.choose(BigInt(inputs[row.field.label]));
    }
    if (camera) Object.assign(this.camera, { target: camera, fitted: null });
    if (tab) this.tabs.open(tab);
    if (speed) Object.assign(byId("speed"), { value: speed }).oninput();
  }

  #send(...command) {
    this.worker.postMessage(command);
    this.sent++;
    this.#ask();
  }

  /** Have the worker send a new frame. */
  #ask() {
    this.stale = true;
    document.body.ariaBusy = "true";
  }

  /** Run, unless a field holds refused text: the circuit would go on with the old value. */
  #run(command) {
    const { refused } = this.panel;
    if (!refused) return this.#send(command);
    this.tabs.open("ports");
    refused.input.focus();
  }

  #reset() {
    this.#send("reset");
    this.resets++;
    for (const view of [this.panel, this.keyboard, this.waveform, ...this.memories]) view?.reset();
    this.terminal?.reset();
    if (isInteractive(this.design)) this.#send("play");
  }

  #resize() {
    const { canvas, camera } = this;
    camera.resize(canvas.clientWidth, canvas.clientHeight);
    canvas.width = Math.round(camera.width * pixelRatio());
    canvas.height = Math.round(camera.height * pixelRatio());
    this.stale = true;
    if (this.state) this.painter.paint(this.state);
  }

  #animate(now, before) {
    requestAnimationFrame((next) => this.#animate(next, now));
    const { camera, painter } = this;
    if (camera.glide(now - before)) {
      this.stale = this.unpainted = true;
      this.tip.show(null);
    }
    if (!this.asking && (this.stale || this.state.playing || this.state.busy)) {
      const pages = [...this.memories, this.screen].flatMap((view) => view?.wanted ?? []);
      const view = { ...camera.view(pixelRatio()), lanes: painter.showsLanes, pages };
      this.worker.postMessage(["frame", view]);
      this.asking = true;
      this.stale = false;
    }
    if (!this.state) return;
    if (this.unpainted) {
      painter.paint(this.state);
      // Once a region fills the view its name may be out of sight.
      const here = painter.annotated && this.overlay.regionAt(camera.x, camera.y, camera.zoom);
      const fills = here && here.size * camera.zoom > Math.min(camera.width, camera.height);
      write(byId("where"), fills ? here.name : "");
    }
    this.unpainted = false;
    // Any other frame would undo what the user has just done.
    if (this.state.heard === this.sent) this.#report(this.state);
  }

  #receive(state) {
    if (state.bitmap) this.state?.bitmap.close();
    else state.bitmap = this.state.bitmap;
    this.state = state;
    this.asking = false;
    this.unpainted = true;
    if (state.resets !== this.resets) return;
    write(byId("generation"), count(state.generation));
    write(byId("population"), count(state.population));
    this.panel.show(state.reading);
    this.terminal?.show(state.printed);
    this.waveform?.add(state.readings);
    for (const page of state.pages) {
      (page.forScreen ? this.screen : this.memories[page.memory]).show(page, state.reading.cycle);
    }
  }

  #report(state) {
    const { design } = this;
    const { refused } = this.panel;
    // While a clock runs, the values are the newest there are, and would blink if they were dimmed.
    const steady = design.clock && (state.playing || state.busy) && !state.edited;
    const stale = refused ? "out of date" : steady ? "" : staleness(state, design);
    const mark = (id, why) => {
      byId(id).classList.toggle("stale", Boolean(why));
      write(byId(id).querySelector(".age"), why);
    };
    mark("outputs", stale);
    mark("registers", stale);
    mark("memories", design.memories.some((memory) => memory.writable) ? stale : "");
    const faulty = refused?.input ?? document.querySelector("input.refused");
    const refusal = faulty && `${faulty.ariaLabel} was refused. ${faulty.validationMessage}`;
    write(byId("status"), refusal ?? statusText(state, design));
    write(byId("method"), methodText(state));
    const alarming = faulty || state.failure || state.edited;
    byId("status").className = alarming ? "alarming" : stale ? "waiting" : "";
    byId("play").ariaPressed = `${state.playing || (state.busy && design.settle === null)}`;
    document.body.ariaBusy = `${state.busy || this.memories.some((table) => table.unread)}`;
  }

  #wireControls() {
    const { design, camera, painter } = this;
    const isCircuit = design.settle !== null;
    const flip = (id) => {
      byId(id).ariaPressed = `${!isPressed(id)}`;
      return isPressed(id);
    };
    const buttons = {
      play: () => (flip("play") ? this.#run("play") : this.#send("pause")),
      step: () => this.#run("step"),
      settle: () => this.#run("settle"),
      tick: () => this.#run("tick"),
      reset: () => this.#reset(),
      fit: () => camera.fit(design.box ?? EMPTY_BOX),
      closer: () => camera.zoomAt(KEY_ZOOM),
      further: () => camera.zoomAt(1 / KEY_ZOOM),
      draw: () => this.canvas.classList.toggle("drawing", flip("draw")),
      overlay: () => {
        painter.annotated = flip("overlay");
        this.stale = this.unpainted = true;
      },
    };
    for (const [id, action] of Object.entries(buttons)) byId(id).onclick = action;
    addEventListener("keydown", ({ key, target }) => {
      if (key !== "Escape" || target.type === "text") return;
      for (const { field } of this.panel.inputs) field.set(field.value);
      this.inspector.select(null);
    });
    byId("tick").hidden = !design.clock;
    byId("overlay").hidden = !isCircuit;
    document.body.classList.toggle("plain", !isCircuit);
    const pace = design.pace ?? Infinity;
    this.#wireSpeed(design.clock ? design.clock * pace : isCircuit ? 240 : 30);

    const [left, top, right, bottom] = design.box ?? [0, 0, -1, -1];
    const facts = [`${count(right - left + 1)} × ${count(bottom - top + 1)} cells`];
    if (design.clock) facts.push(`a clock cycle takes ${count(design.clock)} generations`);
    else if (isCircuit) facts.push(`settles within ${count(design.settle)} generations`);
    byId("unproved").hidden = !design.unproved;
    write(byId("facts"), facts.join(", "));
    write(byId("remarks"), design.remarks);
    byId("remarks").hidden = !design.remarks;

    const calm = matchMedia("(prefers-reduced-motion: reduce)").matches;
    const lively = design.clock ? isInteractive(design) : isCircuit;
    if (lively && !calm && window === window.top) buttons.play();
  }

  #wireSpeed(usual) {
    const slider = byId("speed");
    const speeds = [...new Set([...SPEEDS, usual])].sort((a, b) => a - b);
    slider.max = speeds.length - 1;
    slider.oninput = () => {
      const speed = speeds[slider.value];
      slider.ariaValueText = speed === Infinity ? "fastest" : `${count(speed)} gen/s`;
      write(byId("pace"), slider.ariaValueText);
      this.#send("speed", speed);
    };
    slider.value = speeds.indexOf(usual);
    slider.oninput();
  }

  #wireCanvas() {
    listenForGestures(this.canvas, this.camera, {
      drawing: () => isPressed("draw"),
      draw: (cells, fresh) => this.#send("draw", cells, fresh),
      hover: (point) => this.tip.show(isPressed("draw") ? null : point),
      moved: () => {
        this.stale = this.unpainted = true;
      },
      tap: (point) => {
        const shape = this.painter.find(point);
        if (shape?.isInput) return this.panel.inputs[shape.port].flip(shape.bit);
        this.tip.show(point, true);
        this.inspector.select(shape);
      },
    });
  }
}

/** A page that frames this one can carry the user's settings over to a new version of it. */
function answerParent(viewer) {
  addEventListener("message", ({ source, data }) => {
    if (source !== parent) return;
    if (data.viewer === "restore") viewer.restore(data.snapshot);
    if (data.viewer !== "snapshot") return;
    parent.postMessage({ viewer: "snapshot", snapshot: viewer.snapshot() }, "*");
  });
  parent.postMessage({ viewer: "ready" }, "*");
}

unpackDesign().then((design) => {
  window.viewer = new Viewer(design);
  if (parent !== window) answerParent(window.viewer);
});
