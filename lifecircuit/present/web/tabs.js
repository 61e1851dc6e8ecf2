// Panels that share a place. Which of them do depends on the window, and the style sheets say it
// by the tabs that they show.

import { byId } from "./dom.js";

export class Tabs {
  /** `changed()` is called when another panel may have come into view. */
  constructor(design, changed) {
    this.changed = changed;
    this.tabs = new Map([...byId("tabs").children].map((tab) => [tab.value, tab]));
    this.tabs.get("storage").hidden = design.memories.length === 0;
    this.tabs.get("drawer").hidden = !design.clock;
    // The one that was opened last, and then the most useful.
    const idle = design.inputs.length === 0 || design.keys.length > 0;
    const [first, second] = design.memories.some(({ writable }) => writable)
      ? ["storage", "inspector"]
      : ["inspector", "storage"];
    this.order = idle && first === "storage" ? [first, "ports", second] : ["ports", first, second];
    if (design.keys.length) this.order = ["ports", "inspector"];
    if (idle) this.order.unshift("stage");
    for (const [name, tab] of this.tabs) tab.onclick = () => this.open(name);
    addEventListener("resize", () => this.#choose());
    this.#choose();
  }

  open(name) {
    this.order = [name, ...this.order.filter((other) => other !== name)];
    this.#choose();
  }

  #choose() {
    const offered = (name) => getComputedStyle(this.tabs.get(name)).display !== "none";
    const chosen = this.order.find(offered);
    document.body.dataset.tab = chosen;
    for (const [name, tab] of this.tabs) tab.ariaPressed = `${name === chosen}`;
    this.changed();
  }
}
