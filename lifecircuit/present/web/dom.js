// Small helpers for the document.

export const byId = (id) => document.getElementById(id);
export const count = (number) => number.toLocaleString("en");

/** Names from the design reach the page only through here and `write`, as text. */
export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export function write(target, text) {
  if (target.textContent !== text) target.textContent = text;
}
