// Whether edits may have changed what a cell shows. It must answer before Python is downloaded.
//
// Two cells are linked if they share a variable, since either may change its object in place. An
// edit may reach whatever is linked to it, by any chain of the cells above the one in question.
import { mentions } from "./mentions.js";

const GLOBAL_STATE = "*"; // stands for seeds, settings and modules, which every cell reads
const remembered = new Map();

// The build knows the book's own code exactly: which names are local, and which are imports.
function profile(cell, source) {
  if (remembered.size > 500) remembered.clear();
  if (!remembered.has(source)) remembered.set(source, mentions(source));
  const found = remembered.get(source);
  if (source !== cell.original || cell.own) return found;
  // The book's own imports change nothing, and an edit that takes one away is seen as an edit.
  const global = found.global && !cell.imports.length;
  return { ...found, global, names: [...cell.reads, ...cell.binds], reads: cell.reads, binds: cell.binds };
}

// The edits among some cells, as { key: source }.
export const editsOf = (cells) =>
  Object.fromEntries(cells.filter((cell) => cell.source !== cell.original).map(({ key, source }) => [key, source]));

// `above` is the cells above `target` as they are now. `run.above` is the edits that there were when
// it ran, and `run.reads` the names that Python then found it to read.
export function mayHaveChanged(target, above, run = { above: {} }) {
  const then = run.above;
  const present = new Set(above.map(({ key }) => key));
  const gone = Object.keys(then).flatMap((key) => (present.has(key) ? [] : { key, own: true, original: "", source: "" }));
  const cells = [...above, ...gone].map((cell) => ({ ...cell, source: cell.source, before: then[cell.key] ?? cell.original }));
  if (cells.every(({ before, source }) => before === source)) return false;

  const versions = cells.flatMap((cell) => {
    const edited = cell.before !== cell.source;
    return [...new Set([cell.before, cell.source])].map((source) => {
      const found = profile(cell, source);
      const imports = edited && source === cell.original ? (cell.imports ?? []) : [];
      return { ...found, edited, names: [...found.names, ...imports], binds: [...found.binds, ...imports] };
    });
  });
  const imported = new Set(cells.flatMap(({ imports }) => imports ?? []));
  const variables = new Set(versions.flatMap(({ binds }) => binds));
  const links = versions.map(({ names, changes, global, edited }) => {
    const reachesAll = global || [...changes].some((name) => imported.has(name));
    return { edited, names: [...names.filter((name) => variables.has(name)), ...(reachesAll ? [GLOBAL_STATE] : [])] };
  });

  const reached = new Set(links.flatMap(({ edited, names }) => (edited ? names : [])));
  for (let size = 0; size !== reached.size; ) {
    size = reached.size;
    for (const { names } of links) if (names.some((name) => reached.has(name))) names.forEach((name) => reached.add(name));
  }
  const { reads, names, global } = profile(target, target.source);
  return global || [GLOBAL_STATE, ...(run.reads ?? reads ?? names)].some((name) => reached.has(name));
}
