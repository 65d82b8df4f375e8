// A cell that cannot run in the page, such as a picture. It shows what the book's own code gave.
import { element } from "./elements.js";
import { mayHaveChanged } from "./influence.js";

export class StoredCell {
  #note = null;

  constructor(description, box) {
    Object.assign(this, description, { box, source: description.original, live: false });
  }

  showAge(above) {
    const output = this.box?.querySelector(".cell_output");
    if (!output) return;
    this.stale = mayHaveChanged(this, above);
    this.box.classList.toggle("stale", this.stale);
    if (!this.stale) return this.#note?.remove();
    const what = output.querySelector("img") ? "This picture was drawn" : "This was computed";
    const text = `${what} from the book’s code, and does not follow your edits above.`;
    this.#note ??= element("p", { class: "live-stale-note" }, text);
    if (!this.#note.isConnected) output.before(this.#note);
  }
}
