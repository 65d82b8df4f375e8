// The page as a notebook, with the reader's edits and own cells in it.
const codeCell = (id, source) => ({ cell_type: "code", id, metadata: {}, source, execution_count: null, outputs: [] });

async function bookNotebook(address, cells) {
  try {
    return JSON.parse(await window.fetchNotebook(address)); // from book/_static/downloads.js
  } catch {
    // Without a connection, the code is still worth having.
    const text = "The page’s text could not be downloaded, so this is its code alone. It needs the package `lemmaformer`.";
    const note = { cell_type: "markdown", id: "code-alone", metadata: {}, source: text };
    const code = cells.filter(({ own }) => !own).map(({ id, original }) => codeCell(id, original));
    return { nbformat: 4, nbformat_minor: 5, metadata: {}, cells: [note, ...code] };
  }
}

export async function downloadNotebook(address, cells) {
  const notebook = await bookNotebook(address, cells);
  let previous = 0;
  for (const cell of cells) {
    const isTheSame = ({ id, source }) => id === cell.id && [source].flat().join("") === cell.original;
    const place = cell.own ? -1 : notebook.cells.findIndex(isTheSame);
    const edited = cell.source !== cell.original;
    if (place >= 0) {
      previous = place;
      if (edited || cell.stale) Object.assign(notebook.cells[place], { source: cell.source, execution_count: null, outputs: [] });
    } else if (edited) {
      // The reader's own cell, or one that the book has changed since the page was opened.
      notebook.cells.splice(++previous, 0, codeCell(`your-${cell.key}`.slice(0, 64), cell.source));
    }
  }
  const file = new Blob([`${JSON.stringify(notebook, null, 1)}\n`], { type: "application/x-ipynb+json" });
  const download = new URL(address).pathname.split("/").pop();
  Object.assign(document.createElement("a"), { href: URL.createObjectURL(file), download }).click();
}
