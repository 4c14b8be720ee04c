// The commands of the page, each with its button and its key, and the list of documents.

import { button, decision, element } from "./dom.mjs";

/** @import { Listing } from "./review.mjs" */
/** @typedef {{ label: string, keys: string, run: () => void, decides?: boolean }} Command */

/** @type {Record<string, string>} */
const KEY_NAMES = { ArrowDown: "↓", ArrowUp: "↑" };
const STANDINGS = { open: "", later: " (put off)", checked: " (finished)", whole: " (finished)" };

/** @type {(event: KeyboardEvent) => string} Such as "Ctrl+Enter". ⌘ counts as Ctrl. */
function chordOf({ key = "", ctrlKey, metaKey, altKey, shiftKey }) {
  const held = [(ctrlKey || metaKey) && "Ctrl", altKey && "Alt", shiftKey && "Shift"].filter(Boolean);
  return [...held, KEY_NAMES[key] ?? (key.length === 1 ? key.toUpperCase() : key)].join("+");
}

/**
 * @template {string} Name
 * @param {Record<Name, Command>} commands
 * @returns {Record<Name, HTMLButtonElement>} A key does nothing while its button is hidden or disabled.
 */
export function buttonsFor(commands) {
  /** @type {[string, Command][]} */
  const listed = Object.entries(commands);
  const buttons = Object.fromEntries(
    listed.map(([name, { label, keys, run, decides }]) => {
      const made = (decides ? decision : button)(label, run, {
        ariaKeyShortcuts: keys.replace("Ctrl", "Control").replace("↓", "ArrowDown").replace("↑", "ArrowUp"),
      });
      made.append(element("kbd", { ariaHidden: "true" }, keys));
      return [name, made];
    }),
  );
  /** @type {(event: KeyboardEvent) => void} */
  const onKey = (event) => {
    // A held Enter would confirm doubt after doubt, and finish documents that nobody saw.
    const isHeldEnter = event.repeat && event.key === "Enter";
    const [name, command] = listed.find(([own, { keys }]) => keys === chordOf(event) && !buttons[own].hidden) ?? [];
    if (!isHeldEnter && !name) return;
    event.preventDefault();
    event.stopPropagation();
    if (name && !buttons[name].disabled && !(event.repeat && command?.decides)) command?.run();
  };
  addEventListener("keydown", onKey, { capture: true });
  return /** @type {Record<Name, HTMLButtonElement>} */ (buttons);
}

export class Picker {
  list = element("select", { ariaLabel: "Document" });
  search = element("input", { type: "search", ariaLabel: "Find an id", placeholder: "Find an id (Ctrl+K)" });

  /**
   * @param {Listing[]} listings
   * @param {(index: number) => void} open
   * @param {(message: string) => void} say
   */
  constructor(listings, open, say) {
    this.listings = listings;
    for (const _ of listings) this.list.append(element("option", {}));
    this.options = Array.from(this.list.options);
    this.list.onchange = () => open(this.list.selectedIndex);
    this.search.onkeydown = (event) => {
      const wanted = this.search.value.trim().toLowerCase();
      if (event.key !== "Enter" || !wanted) return;
      // The focus is about to move into a field.
      event.preventDefault();
      const matches = [...listings.keys()].filter((index) => listings[index].name.toLowerCase().includes(wanted));
      const exact = matches.find((index) => listings[index].name.toLowerCase() === wanted);
      const found = exact ?? matches.find((index) => index > this.list.selectedIndex) ?? matches[0];
      if (found === undefined) say("No document on this page has that id.");
      else open(found);
    };
  }

  refresh() {
    for (const [index, { name, standing, entry }] of this.listings.entries()) {
      const text = `${name.length > 60 ? `…${name.slice(-60)}` : name}${STANDINGS[standing] || (entry.isRefused ? " (refused)" : "")}`;
      if (this.options[index].textContent !== text) this.options[index].textContent = text;
    }
  }
}
