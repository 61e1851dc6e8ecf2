// The page's shortcuts, and the keys that the design binds to its inputs.

import { byId, element } from "./dom.js";

const PAN_PIXELS = 100;
const ARROWS = { ArrowLeft: [1, 0], ArrowRight: [-1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };
const CAPS = { " ": "Space", ArrowLeft: "←", ArrowRight: "→", ArrowUp: "↑", ArrowDown: "↓" };

const spelling = (key) => (key.length === 1 ? key.toLowerCase() : key);

export class Keyboard {
  constructor(design, panel, camera) {
    Object.assign(this, { design, panel, camera });
    this.held = new Map(); // the keys that are down, by the finger or the physical key on them
    this.caps = new Map(
      [...new Set(design.keys.map(({ key }) => key))].map((k) => [k, this.#cap(k)]),
    );
    byId("keys").append(...this.caps.values());
    byId("keys").hidden = design.keys.length === 0;
    addEventListener("keydown", (event) => this.#press(event));
    addEventListener("keyup", ({ code, key }) => this.#release(code || key));
    addEventListener("blur", () => {
      for (const holder of [...this.held.keys()]) this.#release(holder);
    });
    // A control that was clicked would keep the focus, and take Space and the arrows for itself.
    addEventListener("click", ({ target, detail }) => {
      const focused = document.activeElement;
      if (detail > 0 && !focused.matches("input:not([type]), textarea, #drawer")) focused.blur();
      else if (detail === 0 && target.labels?.[0]?.matches(":hover")) focused.blur();
    });
    byId("speed").addEventListener("pointerup", () => byId("speed").blur());
  }

  /** Give the inputs again of the keys that are still down. */
  reset() {
    for (const key of new Set(this.held.values())) this.#drive(key);
  }

  /** A button on the screen that does what the key does, for as long as it is pressed. */
  #cap(key) {
    const bound = this.design.keys.filter((binding) => binding.key === key);
    const inputs = bound.map(({ port }) => this.design.inputs[port].name).join(", ");
    const cap = element(
      "button",
      { type: "button", className: "cap", tabIndex: -1, ariaPressed: "false" },
      element("kbd", {}, CAPS[key] ?? (key.length === 1 ? key.toUpperCase() : key)),
      element("span", {}, inputs),
    );
    cap.onpointerdown = ({ pointerId }) => {
      cap.setPointerCapture(pointerId);
      this.#hold(pointerId, key);
    };
    cap.onlostpointercapture = ({ pointerId }) => this.#release(pointerId);
    cap.oncontextmenu = () => false;
    return cap;
  }

  #hold(holder, key) {
    if (this.held.has(holder)) return;
    this.held.set(holder, key);
    this.#drive(key);
  }

  #release(holder) {
    const key = this.held.get(holder);
    if (this.held.delete(holder)) this.#drive(key);
  }

  /** Each input of a key takes the value of the last of its keys to go down, or else 0. */
  #drive(key) {
    const down = [...this.held.values()];
    this.caps.get(key).ariaPressed = `${down.includes(key)}`;
    for (const { port } of this.design.keys.filter((binding) => binding.key === key)) {
      const own = this.design.keys.filter((binding) => binding.port === port);
      const last = down.flatMap((held) => own.filter((binding) => binding.key === held)).at(-1);
      this.panel.inputs[port].choose(BigInt(last?.value ?? 0), true);
    }
  }

  #press(event) {
    const { key, code, target } = event;
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (target.matches("input:not([type]), textarea")) return;
    // What was reached with Tab keeps the keys that work it.
    if (target.type === "range" && key.length > 1) return;
    if ((key === " " || key === "Enter") && target.matches("button, summary, input")) return;
    const name = { " ": "Space", "=": "Plus", "+": "Plus" }[key] ?? key.toUpperCase();
    const button = [...document.querySelectorAll("[aria-keyshortcuts]:not([hidden])")].find(
      (candidate) => candidate.ariaKeyShortcuts.toUpperCase() === name.toUpperCase(),
    );
    // With Shift, a key that the design has taken is the page's again.
    if (this.caps.has(spelling(key)) && !(event.shiftKey && (button || key in ARROWS))) {
      this.#hold(code || key, spelling(key));
    } else if (button) button.click();
    else if (key in ARROWS) this.camera.pan(...ARROWS[key].map((way) => way * PAN_PIXELS));
    else return;
    event.preventDefault();
  }
}
