// What is too wide for the screen either folds or scrolls.

// Now, and whenever a live cell shows another.
function forEachInArticle(selector, act) {
  document.querySelectorAll(`article ${selector}`).forEach(act);
  const article = document.querySelector("article");
  if (!article) return;
  new MutationObserver((changes) => {
    const added = changes.flatMap((change) => [...change.addedNodes]);
    new Set(added.flatMap((node) => [...(node.querySelectorAll?.(selector) ?? [])])).forEach(act);
  }).observe(article, { childList: true, subtree: true });
}

// A written table folds if its columns of prose would be squeezed. tables.css does the folding.
document.addEventListener("DOMContentLoaded", () => {
  const PHONE_WIDTH = 44, PROSE_WIDTH = 18; // in characters
  function leastWidth(cell) {
    const text = cell.textContent.replace(/\\\(.*?\\\)/g, "xx").trim(); // TeX is longer than it looks
    return text.length > 2 * PROSE_WIDTH ? PROSE_WIDTH : Math.max(...text.split(/\s/).map((word) => word.length));
  }
  for (const table of document.querySelectorAll("article table.table")) {
    const headings = [...(table.tHead?.rows[0].cells ?? [])];
    // Two columns always fit, but the browser gives nearly all the width to the wordier one.
    const isProse = (row) => leastWidth(row.cells[0]) >= PROSE_WIDTH;
    table.classList.toggle("prose-first", headings.length === 2 && [...table.rows].some(isProse));
    if (headings.length < 3 || table.tHead.querySelector(".math")) continue; // a label is plain text
    const columns = headings.map((_, n) => [...table.rows].flatMap((row) => row.cells[n] ?? []));
    const width = columns.reduce((sum, cells) => sum + 1 + Math.max(...cells.map(leastWidth)), 0);
    if (width <= PHONE_WIDTH) continue;
    table.classList.add("wide");
    for (const [heading, ...cells] of columns) {
      const label = heading.textContent.trim();
      if (label) cells.forEach((cell) => (cell.dataset.label = label));
    }
  }
});

// A computed table folds each row into equal slots, so that its numbers stay in columns.
document.addEventListener("DOMContentLoaded", () => {
  const PHONE_WIDTH = 46, LEAST_WRAPPED = 14; // in characters, with one between columns
  const sum = (numbers) => numbers.reduce((a, b) => a + b, 0);
  function leastWidth(cell, row) {
    const words = cell.textContent.split(" ");
    return Math.max(row && words.length > 1 ? LEAST_WRAPPED : 0, ...words.map((word) => word.length));
  }
  function fold(box) {
    const { rows } = box.querySelector("table");
    const columns = [...rows[0].cells].map((_, n) => [...rows].flatMap((row) => row.cells[n] ?? []));
    const widths = columns.map((cells) => Math.max(...cells.map(leastWidth)));
    if (columns.length < 3 || sum(widths) + columns.length <= PHONE_WIDTH) return;
    const slot = Math.min(Math.max(...widths), LEAST_WRAPPED) + 1;
    const most = Math.floor(PHONE_WIDTH / slot);
    const spans = widths.map((width) => Math.min(Math.ceil((width + 1) / slot), most));
    const lines = Math.ceil(sum(spans) / most);
    box.classList.add("wide");
    box.style.setProperty("--across", Math.max(Math.ceil(sum(spans) / lines), ...spans));
    for (const [n, [heading, ...cells]] of columns.entries()) {
      for (const cell of cells) {
        cell.dataset.label = heading.textContent;
        cell.style.setProperty("--span", spans[n]);
      }
    }
  }
  forEachInArticle(".results:not(.ledger)", fold); // the claims page folds its own
});

// A formula or table that scrolls sideways must be within reach of the keyboard. The theme sees to code.
addEventListener("load", () => {
  const WIDE = ":is(div.math, .results)";
  function update() {
    const wide = document.querySelectorAll(`article ${WIDE}`);
    const scrolls = [...wide].map((box) => box.scrollWidth > box.clientWidth);
    wide.forEach((box, n) => (scrolls[n] ? (box.tabIndex = 0) : box.removeAttribute("tabindex")));
  }
  const observer = new ResizeObserver(update);
  forEachInArticle(WIDE, (box) => observer.observe(box));
  window.MathJax?.startup?.promise.then(update);
});
