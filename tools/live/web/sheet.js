// All of a page's cells, the book's and the reader's, in the order in which they run.
import { LiveCell } from "./cell.js";
import { element } from "./elements.js";
import { downloadNotebook } from "./notebook.js";
import { newKey, Saved } from "./saved.js";
import { StoredCell } from "./stored.js";

const ORPHAN = "You wrote this in a cell that the book has since changed.";

export class Sheet {
  #book;
  #own = [];

  constructor(descriptions, python, notebook) {
    Object.assign(this, { python, notebook, saved: new Saved((key) => this.#catchUp(key)) });
    let count = 0;
    this.#book = descriptions.map((description, place) => {
      const box = document.querySelector(`.live-${place}`);
      if (!box) return new StoredCell(description, document.querySelector(`.stored-${place}`));
      count += 1;
      const label = description.exercise ? "Your answer, in Python" : `Python code, cell ${count}`;
      return new LiveCell({ ...description, label }, box, this);
    });
    this.saved.keys().forEach((key) => this.#adopt(key));
    this.showAges();
  }

  get cells() {
    return this.#book.flatMap((cell) => [cell, ...this.#below(cell).filter(({ own }) => !own.removed)]);
  }

  above(cell) {
    const { cells } = this;
    return cells.slice(0, cells.indexOf(cell));
  }

  showAges() {
    this.cells.forEach((cell, place, cells) => cell.showAge(cells.slice(0, place)));
  }

  download() {
    const { cells } = this;
    return downloadNotebook(this.notebook, cells.map((cell, place) => cell.forNotebook?.(cells.slice(0, place)) ?? cell));
  }

  addBelow(cell) {
    const anchor = cell.own ? this.#anchorOf(cell) : cell;
    const siblings = this.#below(anchor);
    const next = siblings[siblings.indexOf(cell) + 1]?.own.order;
    const previous = cell.own?.order ?? (next ?? 0) - 2;
    const followers = this.#book.slice(this.#book.indexOf(anchor) + 1).map(({ key }) => key);
    const own = { after: anchor.key, followers, order: (previous + (next ?? previous + 2)) / 2 };
    const added = this.#insert(newKey(), own);
    added.save();
    added.editor.focus();
  }

  drop(cell) {
    const place = this.#own.indexOf(cell);
    this.#own.splice(place, 1);
    cell.box.remove();
    this.showAges();
  }

  #below(anchor) {
    const inOrder = (a, b) => a.own.order - b.own.order || a.key.localeCompare(b.key);
    return this.#own.filter((cell) => this.#anchorOf(cell) === anchor).sort(inOrder);
  }

  // If the book has changed the cell that it was under, it stays above those that it was above.
  #anchorOf({ own: { after, followers = [] } }) {
    const live = this.#book.filter((cell) => cell.live);
    const follower = this.#book.findIndex(({ key }) => followers.includes(key));
    const before = follower < 0 ? live : this.#book.slice(0, follower).filter((cell) => cell.live);
    return live.find(({ key }) => key === after) ?? before.at(-1) ?? live[0];
  }

  #insert(key, own) {
    const box = element("div", { class: "cell docutils container live live-own" }, element("div", { class: "cell_input" }));
    const cell = new LiveCell({ key, original: "", label: "Your own cell, in Python", own: { order: 0, ...own } }, box, this);
    this.#own.push(cell);
    const anchor = this.#anchorOf(cell);
    const siblings = this.#below(anchor);
    (siblings[siblings.indexOf(cell) - 1] ?? anchor).box.after(box);
    return cell;
  }

  // Stored code that belongs to none of the book's live cells is the reader's own cell.
  #adopt(key) {
    if ([...this.#book, ...this.#own].some((cell) => cell.live && cell.key === key)) return;
    const record = this.saved.load(key);
    if (record) this.#insert(key, record.own ?? { note: ORPHAN });
  }

  #catchUp(key) {
    [...this.#book, ...this.#own].find((cell) => cell.live && cell.key === key)?.reload();
    this.#adopt(key);
    this.showAges();
  }
}
