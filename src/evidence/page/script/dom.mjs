// Elements are made here alone, and a text only ever becomes a text node.

export const DIRECTION_MARKS = /[\u061C\u200E\u200F\u202A-\u202E\u2066-\u2069]/g;
const QUOTED_CHARACTERS = 300;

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

/** @type {(label: string, action: () => void, properties?: Partial<HTMLButtonElement>) => HTMLButtonElement} */
export function button(label, action, properties = {}) {
  return element("button", { type: "button", onclick: action, ...properties }, label);
}

/**
 * A button that decides something. The second click of a double click would decide what has moved under the pointer.
 * @type {typeof button}
 */
export function decision(label, action, properties = {}) {
  return button(label, action, { ...properties, onclick: (event) => event.detail > 1 || action() });
}

/** @type {(text: string) => HTMLElement} A user's text, which cannot change the direction of ours around it, or its own. */
export function quote(text) {
  const plain = text.replace(DIRECTION_MARKS, "");
  return element(
    "bdi",
    { className: "quote" },
    plain.length > QUOTED_CHARACTERS ? `${plain.slice(0, QUOTED_CHARACTERS)}…` : plain,
  );
}

/** @type {(count: number, noun: string) => string} */
export const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

/** @type {(count: number, isBefore: (index: number) => boolean) => number} The first index that is not before. */
export function partitionPoint(count, isBefore) {
  let [low, high] = [0, count];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (isBefore(middle)) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** @type {(target: Element, pane: Element) => void} Scrolls that pane alone, and only if it has to. */
export function bringIntoView(target, pane) {
  const [own, view] = [target.getBoundingClientRect(), pane.getBoundingClientRect()];
  if (own.top < view.top || own.bottom > view.bottom - 16) pane.scrollTop += own.top - view.top - view.height / 3;
  if (own.left < view.left || own.right > view.right) pane.scrollLeft += own.left - view.left - view.width / 4;
}
