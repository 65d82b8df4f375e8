// One live cell: its code, what is saved of it, and the course of a run.
import { createEditor } from "./editor.js";
import { button, element } from "./elements.js";
import { editsOf, mayHaveChanged } from "./influence.js";
import { Output } from "./output.js";
import { Toolbar } from "./toolbar.js";

export class LiveCell {
  live = true;
  #cancel = null; // of the run in progress
  #earlier = []; // the code that Reset put aside
  #solution = null;
  #shownFor = null; // the code and the edits above that the output belongs to, or null for the book's
  #loading = false;

  constructor(description, box, sheet) {
    Object.assign(this, description, { box, sheet });
    const { key, own, label, caution } = description;
    const keysId = `keys-${key}`;
    this.editor = createEditor({
      source: this.#load(),
      label,
      describedBy: keysId,
      onChange: () => this.#loading || this.#edited(),
      onRun: () => this.#run(),
    });
    this.toolbar = new Toolbar({
      keysId,
      firstDownload: sheet.python.firstDownload,
      onRun: () => this.#run(),
      onStop: () => this.#cancel?.(),
      onReset: () => this.#reset(),
      onUndo: () => this.#undo(),
      onRemove: () => this.#remove(),
      onAdd: () => sheet.addBelow(this),
      onDownload: () => sheet.download(),
    });
    this.output = new Output();
    box.querySelector(".cell_input").replaceChildren(this.editor.dom, this.toolbar.dom, this.toolbar.footer);
    const note = caution ?? own?.note;
    if (note) this.toolbar.dom.before(element("p", { class: "live-caution" }, note));
    // Above the stored output, which stays when a download fails.
    box.insertBefore(this.output.dom, box.querySelector(":scope > .cell_output"));
    if (own) box.append(this.#removedNote());
    else if (this.source !== this.original) this.toolbar.say("Your saved edit.");
    this.#showControls();
  }

  get source() {
    return this.editor.state.doc.toString();
  }

  // An old "pass" must not seem to hold for a weight that was changed in a cell above.
  showAge(above) {
    const shown = this.#shownFor ?? { source: this.original, above: {} };
    const hasOutput = Boolean(this.#shownFor || this.box.querySelector(".cell_output"));
    // An error that it reports from above goes with the code that raised it, whatever they share.
    const mended = Boolean(shown.failed) && editsOf(above)[shown.failed] !== shown.above[shown.failed];
    const outdated = hasOutput && (mended || mayHaveChanged(this, above, shown));
    this.box.classList.toggle("stale", outdated || shown.source !== this.source);
    this.box.classList.toggle("outdated", outdated);
    const solution = this.#solution;
    const earned = solution?.source === this.source && !(solution.above && mayHaveChanged(this, above, solution));
    this.toolbar.solved.hidden = Boolean(this.#cancel) || !earned;
  }

  // A notebook has the book's outputs, whatever has been run here.
  forNotebook(above) {
    return { ...this, source: this.source, stale: mayHaveChanged(this, above) };
  }

  save() {
    const { source, own } = this;
    const record = { source, solution: this.#solution, earlier: this.#earlier, own };
    const untouched = !own && source === this.original && !this.#earlier.length && !this.#solution;
    this.sheet.saved.save(this.key, untouched ? null : record);
    this.#showControls();
  }

  // Another tab has changed the cell.
  reload() {
    if (this.own && !this.sheet.saved.load(this.key)) return this.#discard();
    this.#loading = true;
    this.#write(this.#load());
    this.#loading = false;
    this.#showControls();
  }

  #load() {
    const record = this.sheet.saved.load(this.key);
    this.#earlier = record?.earlier ?? [];
    this.#solution = record?.solution ?? null;
    if (this.own) this.own.removed = record?.own?.removed;
    return record?.source ?? this.original;
  }

  #write(source) {
    if (source !== this.source) this.editor.dispatch({ changes: { from: 0, to: this.editor.state.doc.length, insert: source } });
  }

  #showControls() {
    const busy = Boolean(this.#cancel);
    this.toolbar.show({
      busy,
      own: Boolean(this.own),
      edited: this.source !== this.original,
      undoable: this.#earlier.length > 0,
      unsaved: this.sheet.saved.unsaved.has(this.key),
    });
    this.box.classList.toggle("busy", busy);
    this.box.classList.toggle("removed", Boolean(this.own?.removed));
  }

  #show() {
    this.#showControls();
    this.sheet.showAges();
  }

  #edited() {
    if (!this.#cancel) this.toolbar.say("");
    this.save();
    this.sheet.showAges();
  }

  #showStoredOutput() {
    this.output.clear();
    this.box.classList.remove("ran");
    this.#shownFor = null;
  }

  #reset() {
    this.#cancel?.();
    this.#earlier = [...this.#earlier.filter((source) => source !== this.source), this.source];
    this.#showStoredOutput();
    this.#write(this.original);
    this.toolbar.undo.focus({ preventScroll: true });
  }

  // What the editor held goes to the back of the queue, so that it too can be had again.
  #undo() {
    const restored = this.#earlier.pop();
    if (![this.original, restored, ...this.#earlier].includes(this.source)) this.#earlier.unshift(this.source);
    this.#write(restored);
    this.#edited();
  }

  #removedNote() {
    this.bringBack = button("bring-back", "Undo", () => (this.#setRemoved(false), this.editor.focus()));
    const discard = button("discard", "Delete for good", () => confirm("Delete this cell’s code for good?") && this.#discard());
    return element("div", { class: "live-toolbar live-removed" }, element("span", {}, "Your cell was removed."), discard, this.bringBack);
  }

  #remove() {
    if (!this.source.trim() && !this.#earlier.length) return this.#discard();
    this.#cancel?.();
    this.#setRemoved(true);
    this.bringBack.focus({ preventScroll: true });
  }

  #setRemoved(removed) {
    this.own.removed = removed;
    this.save();
    this.sheet.showAges();
  }

  #discard() {
    this.#cancel?.();
    if (this.box.contains(document.activeElement)) {
      this.box.previousElementSibling?.querySelector(".live-add")?.focus({ preventScroll: true });
    }
    this.sheet.saved.save(this.key, null);
    this.sheet.drop(this);
  }

  // Only a change of verdict is stored: running the starter must not overwrite anything.
  #record(correct, run) {
    if (correct) this.#solution = run;
    else if (this.#solution?.source === run.source) this.#solution = null;
    else return;
    this.save();
  }

  #run() {
    if (this.#cancel) return;
    const { output, toolbar, sheet } = this;
    const above = sheet.above(this);
    const run = { source: this.source, above: editsOf(above) };
    const cells = [...above, this].map(({ original, source, exercise, live }) => ({ original, source, exercise: Boolean(exercise), live }));
    let running = null; // the cell above that is running for this one's sake
    // The old output stays until there is a new one, so that the page does not jump twice.
    let replaced = false;
    const replaceOnce = () => {
      if (replaced) return;
      replaced = true;
      output.clear();
      this.box.classList.add("ran");
      this.#shownFor = run;
      this.#show();
    };
    const end = (status) => {
      this.#cancel = null;
      toolbar.say(status);
      this.#show();
    };
    const job = sheet.python.enqueue(cells, {
      status: ({ text, download }) => toolbar.say(text, download),
      running: () => (toolbar.say("Running…"), toolbar.countSeconds()),
      enter: ({ place }) => {
        running = above[place]?.source !== above[place]?.original ? above[place] : null;
        toolbar.rename(running ? "Running your code above…" : "Running…");
      },
      print: ({ text }) => (replaceOnce(), output.print(text)),
      again: () => (replaced = false),
      done: ({ outcome, seconds }) => {
        run.reads = outcome.reads;
        run.failed = above[outcome.failed_above]?.key;
        replaceOnce();
        output.finish(outcome);
        if (outcome.passed_error) output.warn(`Your code above failed, and this cell ran without the rest of it.\n${outcome.passed_error}`);
        output.leadTo(above[outcome.failed_above]?.editor);
        this.#record(outcome.correct === true, run);
        end(outcome.error ? "Ended with an error." : `Ran in ${Math.max(seconds, 0.1).toFixed(1)} s.`);
      },
      failed: ({ text }) => {
        if (!replaced) this.#showStoredOutput();
        output.fail(text);
        end("");
      },
      stopped: () => {
        if (running) {
          replaceOnce();
          output.warn("This cell did not start, because your code above was still running.");
          output.leadTo(running.editor);
        }
        end("Stopped. Your code is kept.");
      },
    });
    this.#cancel = () => sheet.python.cancel(job);
    this.#show();
  }
}
