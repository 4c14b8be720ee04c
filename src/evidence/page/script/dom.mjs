// Elements are made here alone, and a text only ever becomes a text node.

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {...(Node | string)} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** @type {(label: string, action: () => void) => HTMLButtonElement} */
export function button(label, action) {
  return element("button", { type: "button", onclick: action }, label);
}

/** @type {(text: string) => HTMLElement} A user's text, which cannot change the direction of ours around it. */
export function quote(text) {
  return element("bdi", { className: "quote" }, text.length > 300 ? `${text.slice(0, 300)}…` : text);
}
