// The reviewer's edits, in the browser's storage. Each is an item of its own, so that two tabs never write over each other.

const PREFIX = "fillplan.1:";

/** @type {(key: string) => [document: string, name: string]} */
function splitKey(key) {
  const cut = key.indexOf(":", PREFIX.length);
  return [key.slice(PREFIX.length, cut), key.slice(cut + 1)];
}

export class Store {
  /** @type {Map<string, Map<string, string>>} By document, and then by name. */
  #items = new Map();
  /** @type {Map<string, string | undefined>} What the browser would not keep. It lives only as long as this tab. */
  #unkept = new Map();
  #isUnavailable = false;

  /** @param {(document: string | undefined) => void} changedElsewhere Undefined stands for any document. */
  constructor(changedElsewhere) {
    this.reload();
    addEventListener("storage", ({ key }) => {
      if (key === null) this.reload();
      else if (!key.startsWith(PREFIX) || this.#unkept.has(key)) return;
      else this.#note(key, localStorage.getItem(key) ?? undefined);
      changedElsewhere(key === null ? undefined : splitKey(key)[0]);
    });
    // Not every browser tells one local file what another has stored.
    addEventListener("focus", () => {
      this.reload();
      changedElsewhere(undefined);
    });
  }

  get hasFailed() {
    return this.#isUnavailable || this.#unkept.size > 0;
  }

  reload() {
    this.#items.clear();
    try {
      for (const [key, value] of Object.entries(localStorage)) if (key.startsWith(PREFIX)) this.#note(key, value);
    } catch {
      this.#isUnavailable = true;
    }
    for (const [key, value] of this.#unkept) this.#note(key, value);
  }

  /** @type {(document: string) => ReadonlyMap<string, string>} */
  of(document) {
    return this.#items.get(document) ?? new Map();
  }

  /** @type {(document: string) => ReadonlyMap<string, string>[]} The edits of other answers to the same source. */
  ofOtherAnswers(document) {
    const source = document.slice(0, document.indexOf(".") + 1);
    return [...this.#items]
      .filter(([other]) => other !== document && other.startsWith(source))
      .map(([, items]) => items);
  }

  /** @type {(document: string, name: string, value: string | undefined) => void} Undefined removes it. */
  set(document, name, value) {
    const key = `${PREFIX}${document}:${name}`;
    this.#note(key, value);
    this.#keep(key, value);
  }

  /** @type {(inUse: Set<string>) => void} Drops the edits of other pages' documents whose labels were saved. */
  makeRoom(inUse) {
    for (const [document, items] of this.#items) {
      if (!items.has("saved") || inUse.has(document)) continue;
      for (const name of [...items.keys()]) this.set(document, name, undefined);
    }
    for (const [key, value] of [...this.#unkept]) this.#keep(key, value);
  }

  /** @type {(key: string, value: string | undefined) => void} */
  #keep(key, value) {
    try {
      if (value === undefined) localStorage.removeItem(key);
      else localStorage.setItem(key, value);
      this.#unkept.delete(key);
    } catch {
      this.#unkept.set(key, value);
    }
  }

  /** @type {(key: string, value: string | undefined) => void} */
  #note(key, value) {
    const [document, name] = splitKey(key);
    const items = this.#items.get(document) ?? new Map();
    if (value === undefined) items.delete(name);
    else items.set(name, value);
    this.#items.set(document, items);
  }
}
