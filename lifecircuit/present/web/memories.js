// The words of each memory, a page at a time. Only the page on show is read from the cells.

import { byId, element, write } from "./dom.js";
import { Field } from "./field.js";
import { longestText, parseValue, valueText } from "./values.js";

const PAGE_WORDS = 64;
const ROW_CHARACTERS = 24;
const PLAIN_FORMAT = { signed: false, names: [], element: 0 };

export class MemoryTable {
  /** `ask()` is called when other words come on show. */
  constructor(memory, index, alone, ask) {
    const { name, depth, writable } = memory;
    Object.assign(this, { memory, index, ask });
    this.hexadecimal = byId("hexadecimal");
    this.hexadecimal.addEventListener("change", () => this.#layOut());
    this.grid = element("div", { className: "words", role: "group", ariaLabel: name });
    this.size = element("small", {});
    const title = element("summary", {}, element("span", { className: "name" }, name), this.size);
    const className = writable ? "ram" : "rom";
    this.box = element("details", { open: writable || alone, className, ontoggle: ask }, title);
    if (depth > PAGE_WORDS) this.box.append(...this.#pager());
    this.box.append(this.grid);
    byId("memories").append(this.box);
    byId("memories").hidden = false;
    this.#turnTo(0);
  }

  /** What to ask of the worker. */
  get wanted() {
    const { box, memory, index, addresses } = this;
    const inView = box.open && box.offsetParent !== null;
    return inView && !memory.fixed ? [{ memory: index, addresses }] : [];
  }

  get unread() {
    return this.wanted.length > 0 && this.words === null;
  }

  reset() {
    this.cycle = this.before = null;
    this.words = this.memory.fixed ? this.addresses.map((n) => BigInt(this.memory.fixed[n])) : null;
    this.#fill();
  }

  show({ addresses, words }, cycle) {
    if (addresses[0] !== this.addresses[0]) return;
    if (cycle !== this.cycle) this.before = this.words;
    Object.assign(this, { words, cycle });
    this.#fill();
  }

  /** Show the page that holds an address. */
  #turnTo(address) {
    const { depth } = this.memory;
    const within = Math.min(Math.max(address, 0), depth - 1);
    const first = within - (within % PAGE_WORDS);
    this.addresses = Array.from(
      { length: Math.min(PAGE_WORDS, depth - first) },
      (_, n) => first + n,
    );
    this.sought = null;
    this.cells = [];
    this.reset();
    this.#layOut();
    this.ask();
  }

  #pager() {
    const { name, depth } = this.memory;
    this.field = new Field({
      label: `Address in ${name}`,
      parse: (text) => {
        const inHex = this.hexadecimal.checked && !/^\s*0x/i.test(text);
        const address = parseValue(PLAIN_FORMAT, inHex ? `0x${text.trim()}` : text, 48);
        return address !== null && address < depth ? Number(address) : null;
      },
      format: (address) => this.#addressText(address),
      apply: (address) => {
        this.#turnTo(address);
        this.sought = address;
        this.#layOut();
      },
    });
    const turner = (text, ariaLabel, way) => {
      const onclick = () => this.#turnTo(this.addresses[0] + way * PAGE_WORDS);
      return element("button", { type: "button", ariaLabel, onclick }, text);
    };
    const controls = [
      turner("‹", "Lower addresses", -1),
      this.field.input,
      turner("›", "Higher addresses", 1),
    ];
    return [element("div", { className: "pager" }, ...controls, this.field.note)];
  }

  #addressText(address) {
    return this.hexadecimal.checked ? `0x${address.toString(16)}` : `${address}`;
  }

  #text(word) {
    const { width } = this.memory;
    if (!this.hexadecimal.checked) return valueText(this.memory, word, width);
    return word.toString(16).padStart(Math.ceil(width / 4), "0");
  }

  #layOut() {
    const { addresses, field } = this;
    const { name, width, depth, writable } = this.memory;
    const base = this.hexadecimal.checked ? ", in hex" : "";
    write(this.size, `${writable ? "RAM" : "ROM"}, ${depth} × ${width}${base}`);
    const longest = base ? Math.ceil(width / 4) : longestText(this.memory, width);
    const columns = [8, 4, 2].find((n) => n * (longest + 1) <= ROW_CHARACTERS) ?? 1;
    this.grid.style.gridTemplateColumns = `auto repeat(${columns}, minmax(0, 1fr))`;
    this.cells = addresses.map((address) =>
      element("span", { title: `${name}[${address}]`, ariaCurrent: `${address === this.sought}` }),
    );
    const heading = (n) => element("small", {}, this.#addressText(addresses[n]));
    this.grid.replaceChildren(
      ...this.cells.flatMap((cell, n) => (n % columns ? [cell] : [heading(n), cell])),
    );
    if (field) {
      field.hint = `Type an address from 0 to ${this.#addressText(depth - 1)}.`;
      field.set(this.sought ?? addresses[0]);
    }
    this.#fill();
  }

  #fill() {
    this.cells.forEach((cell, n) => {
      const word = this.words?.[n] ?? null;
      const changed = word !== (this.before?.[n] ?? word);
      write(cell, word !== null ? this.#text(word) : this.words ? "?" : "·");
      cell.className = changed ? "changed" : word ? "" : "zero";
    });
  }
}
