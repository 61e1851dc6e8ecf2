// Shows what the design's console prints, and hands on what is typed or pasted. As on a serial
// line, a key appears only if the design echoes it.

import { byId, element } from "./dom.js";

const SCROLLBACK = 50000; // characters
const LONGEST_LINE = 1000;
const TAB = 8;
const KEYS = { Enter: "\n", Backspace: "\b" };
const EDITS = { insertLineBreak: "\n", deleteContentBackward: "\b" };
const UNPRINTABLE = /[\p{Cc}\p{Cf}]/u;

export class Terminal {
  /** `type(bytes)` is called for each key or paste. */
  constructor(design, panel, type) {
    const { printer, keyboard } = design.console;
    this.view = element("textarea", {
      id: "terminal",
      ariaLabel: "Console",
      placeholder: keyboard ? "Console: click here, and type" : "Console",
      readOnly: !keyboard,
      spellcheck: false,
      autocapitalize: "off",
      autocomplete: "off",
    });
    byId("screens").append(this.view);
    document.body.dataset.screen = "wide";
    document.body.classList.add("console");
    // The terminal takes the place of its ports.
    for (const port of [printer?.byte, printer?.strobe, keyboard?.ready]) {
      if (port !== undefined) panel.outputs[port].row.hidden = true;
    }
    this.reset();
    if (!keyboard) return;
    for (const port of [keyboard.byte, keyboard.valid]) {
      panel.inputs[port].field.input.closest(".port").hidden = true;
    }
    byId("inputs").hidden = design.inputs.length === 2;
    this.#listen((text) => type(new TextEncoder().encode(text.replace(/\r\n?/g, "\n"))));
    if (window === window.top && !design.keys.length) this.view.focus();
  }

  reset() {
    Object.assign(this, { past: "", line: [], column: 0, decoder: new TextDecoder() });
    this.view.value = "";
  }

  show(bytes) {
    if (!bytes.length) return;
    for (const mark of this.decoder.decode(Uint8Array.from(bytes), { stream: true })) {
      this.#put(mark);
    }
    this.past = this.past.slice(-SCROLLBACK);
    this.#draw();
  }

  #put(mark) {
    if (mark === "\r") this.column = 0;
    else if (mark === "\b") this.column = Math.max(this.column - 1, 0);
    else if (mark === "\t")
      for (const space of " ".repeat(TAB - (this.column % TAB))) this.#put(space);
    else if (mark === "\n") this.#endLine();
    else if (UNPRINTABLE.test(mark)) for (const part of spelt(mark)) this.#put(part);
    else this.line[this.column++] = mark;
    if (this.column >= LONGEST_LINE) this.#endLine();
  }

  #endLine() {
    Object.assign(this, { past: `${this.past + this.line.join("")}\n`, line: [], column: 0 });
  }

  /** It follows the text, unless the user has scrolled back. */
  #draw() {
    const { view, past, line, column } = this;
    const { scrollTop } = view;
    const follows = scrollTop + view.clientHeight >= view.scrollHeight - 20;
    view.value = past + line.join("");
    const caret = past.length + line.slice(0, column).join("").length;
    view.setSelectionRange(caret, caret);
    view.scrollTop = follows ? view.scrollHeight : scrollTop;
  }

  #listen(type) {
    const { view } = this;
    const send = (event, text) => {
      event.preventDefault();
      if (!text) return;
      view.scrollTop = view.scrollHeight;
      type(text);
    };
    view.onkeydown = (event) => {
      if (event.isComposing) return;
      if (event.key === "Escape") view.blur();
      else if (event.ctrlKey && event.key === "d") send(event, "\x04");
      else if (Object.hasOwn(KEYS, event.key)) send(event, KEYS[event.key]);
    };
    view.onpaste = (event) => send(event, event.clipboardData.getData("text/plain"));
    view.addEventListener("beforeinput", (event) => {
      if (!event.isComposing) send(event, EDITS[event.inputType] ?? event.data);
    });
    // Text that is being composed cannot be kept out, so it is taken away once it is whole.
    view.addEventListener("compositionend", (event) => {
      send(event, event.data);
      this.#draw();
    });
  }
}

function spelt(mark) {
  const code = mark.codePointAt(0).toString(16);
  return code.length > 2 ? `\\u${code.padStart(4, "0")}` : `\\x${code.padStart(2, "0")}`;
}
