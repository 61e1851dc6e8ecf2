// The words of each memory, a page at a time.

import { byId, element, write } from "./dom.js";
import { Field } from "./field.js";
import { parseValue, valueText } from "./values.js";

const PAGE_WORDS = 64;
const ROW_CHARACTERS = 24;
const PLAIN_FORMAT = { signed: false, names: [], element: 0 };

export class MemoryTable {
  constructor(memory) {
    const { name, width, start, writable } = memory;
    this.memory = memory;
    this.unseen = new Set(memory.unseen);
    this.first = 0; // the address at the top
    this.grid = element("div", { className: "words", role: "group", ariaLabel: name });
    const size = element("small", {}, `${writable ? "RAM" : "ROM"}, ${start.length} × ${width}`);
    const title = element("summary", {}, element("span", { className: "name" }, name), size);
    const box = element("details", { open: writable, className: writable ? "ram" : "rom" }, title);
    if (start.length > PAGE_WORDS) box.append(...this.#pager());
    box.append(this.grid);
    byId("memories").append(box);
    byId("memories").hidden = false;
    this.hexadecimal = byId("hexadecimal");
    this.hexadecimal.addEventListener("change", () => this.#layOut());
    this.reset();
  }

  reset() {
    this.words = this.before = this.memory.start.map(BigInt);
    this.#layOut();
  }

  show(words) {
    [this.before, this.words] = [this.words, words];
    this.#fill();
  }

  #pager() {
    const depth = this.memory.start.length;
    const turnTo = (address) => {
      this.first = Math.min(Math.max(address, 0), depth - 1);
      field.set(this.first);
      this.#layOut();
    };
    const field = new Field({
      label: `First address of ${this.memory.name}`,
      hint: `Type an address from 0 to ${depth - 1}.`,
      parse: (text) => {
        const address = parseValue(PLAIN_FORMAT, text, 48);
        return address !== null && address < depth ? Number(address) : null;
      },
      format: String,
      apply: turnTo,
    });
    field.set(0);
    const turner = (text, ariaLabel, way) => {
      const onclick = () => turnTo(this.first + way * PAGE_WORDS);
      return element("button", { type: "button", ariaLabel, onclick }, text);
    };
    const controls = [
      turner("‹", "Lower addresses", -1),
      field.input,
      turner("›", "Higher addresses", 1),
    ];
    return [element("div", { className: "pager" }, "from", ...controls), field.note];
  }

  #text(word) {
    const { width } = this.memory;
    if (!this.hexadecimal.checked) return valueText(this.memory, word, width);
    return word.toString(16).padStart(Math.ceil(width / 4), "0");
  }

  #layOut() {
    const { width, start, names } = this.memory;
    const extremes = [(1n << BigInt(width)) - 1n, 1n << BigInt(width - 1)];
    const samples = [...extremes, ...names.map(([, code]) => BigInt(code))];
    const longest = Math.max(...samples.map((word) => this.#text(word).length));
    const columns = [8, 4, 2].find((n) => n * (longest + 1) <= ROW_CHARACTERS) ?? 1;
    this.grid.style.gridTemplateColumns = `auto repeat(${columns}, minmax(0, 1fr))`;
    this.cells = Array.from({ length: Math.min(PAGE_WORDS, start.length - this.first) }, (_, n) =>
      element("span", { title: `${this.memory.name}[${this.first + n}]` }),
    );
    const base = this.hexadecimal.checked ? 16 : 10;
    const heading = (n) => element("small", {}, (this.first + n).toString(base));
    this.grid.replaceChildren(
      ...this.cells.flatMap((cell, n) => (n % columns ? [cell] : [heading(n), cell])),
    );
    this.#fill();
  }

  #fill() {
    this.cells.forEach((cell, n) => {
      const [word, before] = [this.words[this.first + n], this.before[this.first + n]];
      const unseen = this.unseen.has(this.first + n);
      write(cell, unseen ? "?" : this.#text(word));
      cell.className = unseen ? "zero" : word !== before ? "changed" : word ? "" : "zero";
    });
  }
}
