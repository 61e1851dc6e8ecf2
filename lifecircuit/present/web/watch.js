// The frame of `view --watch`: the logic answers at once, and the page of the cells follows.

import { byId, element, write } from "./dom.js";

const LOOK_MS = 150;

class Watcher {
  #frame = null; // of the newest cells
  #cells = 0; // their version
  #version = 0; // of the ports that are listed
  #snapshot = {}; // what the user had chosen in the last frame
  #queue = Promise.resolve(); // of requests, so that their answers come in order

  constructor() {
    for (const button of byId("clock").querySelectorAll("button")) {
      button.onclick = () => this.#ask({ values: {}, action: button.value });
    }
    addEventListener("message", ({ source, data }) => {
      if (data.viewer === "ready" && source === this.#frame?.contentWindow) this.#takeOver();
    });
    this.#look();
  }

  async #look() {
    await this.#ask();
    setTimeout(() => this.#look(), LOOK_MS);
  }

  #ask(command) {
    this.#queue = this.#queue
      .then(async () => this.#show(await this.#fetch(command)))
      .catch(() => write(byId("status"), "lifecircuit has stopped watching"));
    return this.#queue;
  }

  async #fetch(command) {
    const response = await fetch(
      "state",
      command && { method: "POST", body: JSON.stringify(command) },
    );
    return response.json();
  }

  get #isLive() {
    return this.#frame !== null && !this.#frame.inert;
  }

  async #show(latest) {
    let state = latest;
    if (this.#isLive && state.version !== this.#cells) {
      this.#frame.inert = true;
      this.#snapshot = this.#frame.contentWindow.viewer.snapshot();
      const fitting = state.inputs.filter(({ name }) => Object.hasOwn(this.#snapshot.inputs, name));
      const values = fitting.map(({ name, width }) => [
        name,
        `${BigInt.asUintN(width, BigInt(this.#snapshot.inputs[name]))}`,
      ]);
      state = await this.#fetch({ values: Object.fromEntries(values) });
    }
    this.state = state;
    if (state.cells === state.version && state.cells !== this.#cells) this.#load();
    if (state.version !== this.#version) this.#listPorts();
    this.#update();
  }

  #load() {
    this.#cells = this.state.cells;
    this.#frame = element("iframe", { src: `cells?${this.#cells}`, title: "Cells", inert: true });
    document.querySelector("main").prepend(this.#frame);
  }

  /** The old cells stay in view until the new ones can run. */
  #takeOver() {
    for (const frame of document.querySelectorAll("iframe")) {
      if (frame !== this.#frame) frame.remove();
    }
    if (this.#cells !== this.state.version) return;
    const inputs = Object.fromEntries(this.state.inputs.map(({ name, bits }) => [name, bits]));
    this.#frame.contentWindow.viewer.restore({ ...this.#snapshot, inputs });
    this.#frame.inert = false;
    this.#update();
  }

  #listPorts() {
    const { version, name, inputs, outputs } = this.state;
    this.#version = version;
    document.title = name;
    this.fields = inputs.map(({ name, width }) => {
      const field = element("input", { type: width > 1 ? "text" : "checkbox", ariaLabel: name });
      field.onchange = () =>
        this.#ask({ values: { [name]: width > 1 ? field.value : `${+field.checked}` } });
      return field;
    });
    this.results = outputs.map(({ name }) => element("output", { ariaLabel: name }));
    const row = (control) => element("label", {}, control.ariaLabel, control);
    byId("inputs").replaceChildren(...this.fields.map(row));
    byId("results").replaceChildren(...this.results.map(row));
  }

  #update() {
    const { version, error, warnings, refusal, inputs, outputs, cycle } = this.state;
    for (const [id, text] of Object.entries({ error, warnings: warnings.join("\n") })) {
      write(byId(id), text);
      byId(id).hidden = !text;
    }
    const mood = this.#isLive ? "The cells are up to date." : "The logic is ready. Laying out...";
    write(byId("status"), error ? "Mend this and save again:" : mood);
    if (refusal !== undefined) write(byId("refusal"), refusal);
    byId("logic").hidden = this.#isLive || !version;
    byId("clock").hidden = cycle === null;
    write(byId("cycle"), `${cycle}`);
    for (const [index, { bits, text }] of inputs.entries()) {
      const field = this.fields[index];
      if (field.dataset.bits === bits) continue;
      Object.assign(field, { value: text, checked: bits !== "0" }).dataset.bits = bits;
    }
    for (const [index, { text }] of outputs.entries()) write(this.results[index], text);
  }
}

new Watcher();
