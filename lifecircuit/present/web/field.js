// A text field whose value counts only once it is applied.

import { element, write } from "./dom.js";

const NOTES = { pending: "Enter applies", refused: "Refused" };

export class Field {
  /** `parse(text)` gives a value or null, and `format(value)` its text. */
  constructor({ label, hint, parse, format, apply, refuse = () => {} }) {
    Object.assign(this, { label, hint, parse, format, apply, refuse });
    this.value = null;
    this.state = ""; // or "pending", or "refused"
    this.note = element("small", { className: "hint" });
    this.input = element("input", {
      ...{ autocomplete: "off", autocapitalize: "off", spellcheck: false, enterKeyHint: "done" },
      ariaLabel: label,
      oninput: () => this.#mark("pending"),
      onblur: () => this.commit(),
      onfocus: () => this.input.select(),
      onkeydown: (event) => this.#press(event),
      // A click would put its caret in the text that focusing has just selected.
      onmousedown: (event) => {
        if (document.activeElement === this.input) return;
        event.preventDefault();
        this.input.focus();
      },
    });
  }

  /** Show a value, in place of whatever was typed. */
  set(value) {
    this.value = value;
    this.input.value = this.format(value);
    this.#mark("");
  }

  #mark(state) {
    this.state = state;
    this.input.className = state;
    this.input.setCustomValidity(state === "refused" ? this.hint : "");
    write(this.note, NOTES[state] ?? "");
  }

  /** Apply the text that was typed, if any was. */
  commit() {
    if (this.state !== "pending") return;
    const value = this.parse(this.input.value);
    if (value === null) {
      this.#mark("refused");
      return this.refuse();
    }
    this.set(value);
    this.apply(value);
  }

  /** Enter and Esc both give the keyboard back to the page. */
  #press({ key }) {
    if (key === "Escape") this.set(this.value);
    else if (key === "Enter") this.commit();
    else return;
    if (this.state === "refused") this.input.select();
    else this.input.blur();
  }
}
