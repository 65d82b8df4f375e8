// The page's entry point: gives each cell that the build marked an editor and a Run button.
import { Python } from "./python.js";
import { Sheet } from "./sheet.js";

const { cells, notebook, manifest } = JSON.parse(document.getElementById("live-cells").textContent);
const folder = new URL(".", document.currentScript.src);

function bringToLife() {
  if (!document.querySelector(".cell.live")) return;
  const sheet = new Sheet(cells, new Python(folder, manifest), new URL(notebook, location.href).href);
  document.querySelector(".live:not(.tag_hide-input)")?.classList.add("first");

  // Every link to this page's notebook gives the reader's code too.
  function download(event) {
    if (event.target.closest?.("a")?.href !== sheet.notebook) return;
    if (sheet.cells.every(({ source, original }) => source === original)) return;
    event.preventDefault();
    event.stopPropagation();
    sheet.download();
  }
  addEventListener("click", download, { capture: true });
}

// A page opened from disk may neither start a worker nor fetch a file.
const served = location.protocol !== "file:";
document.querySelector(served ? ".live-note.served" : ".live-note.from-disk")?.removeAttribute("hidden");
if (served) bringToLife();
