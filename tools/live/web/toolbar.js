// The buttons under an editor, and the line that says what is going on.
import { button, element, reveal } from "./elements.js";

const megabytes = (bytes) => (bytes / 1e6).toFixed(1);

export class Toolbar {
  #clock;

  constructor({ keysId, firstDownload, onRun, onStop, onReset, onUndo, onRemove, onAdd, onDownload }) {
    this.run = button("run", "Run", onRun);
    this.stop = button("stop", "Stop", onStop);
    this.reset = button("reset", "Reset", onReset);
    this.undo = button("undo", "Undo", onUndo);
    this.undo.title = "Bring back the code that Reset put aside";
    this.remove = button("remove", "Remove", onRemove);
    this.solved = element("span", { class: "live-solved", hidden: "" }, "Solved");
    this.status = element("span", { class: "live-status", role: "status" });
    // Outside the status, so that a screen reader does not read out every step.
    this.amount = element("span", { class: "live-amount" });
    this.bar = element("progress", { "aria-label": "Download", hidden: "" });
    const size = `Edit and run it here. The first run downloads ${Math.round(firstDownload / 1e6)} MB.`;
    this.dom = element(
      "div",
      { class: "live-toolbar" },
      ...[this.run, this.stop, this.solved],
      element("span", { class: "live-outdated" }, "Code above has changed. Run this again."),
      element(
        "span",
        { class: "live-words" },
        ...[this.status, this.amount],
        element("span", { class: "live-size" }, size),
        element("span", { class: "live-keys", id: keysId }, "Shift+Enter runs. Esc, then Tab, leaves."),
      ),
      // At the far end, so that a second tap on Stop meets none of them.
      element("span", { class: "live-actions" }, this.undo, this.reset, this.remove, button("add", "Add cell", onAdd)),
      this.bar,
    );
    this.unsaved = element("span", { class: "live-unsaved", role: "alert" });
    this.footer = element("p", { class: "live-footer" }, this.unsaved, button("link", "Download the page with your code", onDownload));
  }

  show({ busy, own, edited, undoable, unsaved }) {
    this.run.setAttribute("aria-disabled", busy);
    this.undo.textContent = edited ? "Restore" : "Undo";
    reveal(this.stop, busy, this.run);
    reveal(this.undo, undoable, this.run);
    reveal(this.reset, edited && !own, this.run);
    this.remove.hidden = !own;
    this.dom.classList.toggle("crowded", undoable && (edited || own));
    this.footer.hidden = !edited && !unsaved;
    const warning = unsaved ? "This browser will not save your code, which is lost when you leave. " : "";
    if (this.unsaved.textContent !== warning) this.unsaved.textContent = warning;
  }

  rename(text) {
    if (this.status.textContent !== text) this.status.textContent = text;
  }

  say(text, download) {
    this.rename(text);
    this.amount.textContent = download ? ` ${megabytes(download.loaded)} of ${megabytes(download.total)} MB` : "";
    this.bar.hidden = !download;
    if (download) Object.assign(this.bar, { max: download.total, value: download.loaded });
    clearInterval(this.#clock);
  }

  // A check can be silent for a minute, and should not look stuck.
  countSeconds() {
    const begun = performance.now();
    const tick = () => (this.amount.textContent = ` ${Math.round((performance.now() - begun) / 1000)} s`);
    this.#clock = setInterval(tick, 1000);
  }
}
