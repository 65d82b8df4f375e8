// What a reader wrote on this page, kept in this browser: one record for each cell.
//
//   source    the code
//   solved    whether that code was graded correct
//   solution  { source, above, reads }: the last run that was graded correct
//   earlier   the code that Reset put aside, the latest last
//   own       for a cell of the reader's: { after, followers, order, note, removed }
const PREFIX = `lemma-by-lemma:${location.pathname.replace(/(index)?(\.html)?$/, "")}:`;

function parse(text) {
  try {
    const { source, solved, solution, earlier, own } = JSON.parse(text);
    if (typeof source !== "string") return null;
    return {
      source,
      // The first releases stored only `source` and `solved`.
      solution: solution ?? (solved === true ? { source } : null),
      earlier: Array.isArray(earlier) ? earlier : [],
      own,
    };
  } catch {
    return null;
  }
}

function read(key) {
  try {
    return localStorage.getItem(PREFIX + key);
  } catch {
    return null;
  }
}

const codeOf = (record) => (record ? [record.source, ...record.earlier] : []);

export const newKey = () => `own-${crypto.getRandomValues(new Uint32Array(2)).join("-")}`;

export class Saved {
  #seen = new Map(); // each record's text, as this tab last read or wrote it
  unsaved = new Set(); // the keys whose last change the browser refused to store

  // `onChange` hears the key of a record that another tab has changed.
  constructor(onChange) {
    this.onChange = onChange;
    addEventListener("storage", (event) => this.#catchUp(event.key));
    // A page that was frozen, or left and come back to, has missed those events.
    addEventListener("pageshow", () => this.#catchUp());
    document.addEventListener("visibilitychange", () => this.#catchUp());
    addEventListener("beforeunload", (event) => this.unsaved.size && event.preventDefault());
  }

  keys() {
    try {
      return Object.keys(localStorage).flatMap((slot) => (slot.startsWith(PREFIX) ? slot.slice(PREFIX.length) : []));
    } catch {
      return [];
    }
  }

  load(key) {
    this.#seen.set(key, read(key));
    return parse(this.#seen.get(key));
  }

  // A record of null forgets the cell.
  save(key, record) {
    try {
      this.#keepUnseen(key, record);
      const text = record && JSON.stringify({ ...record, solved: record.source === record.solution?.source });
      if (text) localStorage.setItem(PREFIX + key, text);
      else localStorage.removeItem(PREFIX + key);
      this.#seen.set(key, text);
      this.unsaved.delete(key);
    } catch {
      if (record) this.unsaved.add(key);
      else this.unsaved.delete(key);
    }
  }

  // Code that another tab stored, and this one never showed, becomes a cell of its own.
  #keepUnseen(key, record) {
    const text = read(key);
    const theirs = parse(text);
    const known = [record, parse(this.#seen.get(key))].flatMap(codeOf);
    if (codeOf(theirs).every((source) => known.includes(source))) return;
    const copy = newKey();
    localStorage.setItem(PREFIX + copy, JSON.stringify({ ...theirs, own: { note: "You wrote this in another tab." } }));
    queueMicrotask(() => this.onChange(copy));
  }

  // Code leaves the screen only if another tab deleted it, and not if storage was cleared or blocked.
  #catchUp(slot) {
    for (const key of new Set([...this.keys(), ...this.#seen.keys()])) {
      const text = read(key);
      const changed = text === null ? slot === PREFIX + key : text !== this.#seen.get(key);
      if (changed && !this.unsaved.has(key)) this.onChange(key);
    }
  }
}
