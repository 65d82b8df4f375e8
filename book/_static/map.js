// On the map of dependencies, pressing a result's dot traces what it rests on and what rests on it.
function connectMap(map) {
  const arcs = [...map.querySelectorAll("path")];
  const rows = [...map.querySelectorAll("li")];
  const statements = [...map.querySelector("template").content.children];
  const edges = statements.flatMap(({ dataset: { id, uses } }) => (uses.match(/\S+/g) ?? []).map((used) => ({ used, user: id })));
  const panel = document.querySelector(".map-trace");
  const chosenRow = () => map.querySelector("li.chosen");

  function reach(start, from, to) {
    const found = new Set([start]);
    for (const id of found) edges.forEach((edge) => edge[from] === id && found.add(edge[to]));
    return found;
  }

  function fillList(relation, related, subject) {
    const items = statements.filter(({ dataset: { id } }) => id !== subject && related.has(id));
    const column = panel.querySelector(`.${relation}`);
    column.querySelector("ul").replaceChildren(...items.map((item) => item.cloneNode(true)));
    column.querySelector(".count").textContent = items.length || "none";
  }

  function trace(id) {
    const above = reach(id, "user", "used");
    const below = reach(id, "used", "user");
    for (const row of rows) {
      const chosen = row.dataset.id === id;
      row.classList.toggle("chosen", chosen);
      row.classList.toggle("ancestor", !chosen && above.has(row.dataset.id));
      row.classList.toggle("dependant", !chosen && below.has(row.dataset.id));
      row.querySelector("button").setAttribute("aria-pressed", chosen);
    }
    for (const arc of arcs) {
      arc.classList.toggle("ancestor", above.has(arc.dataset.user));
      arc.classList.toggle("dependant", below.has(arc.dataset.used));
    }
    map.classList.toggle("tracing", Boolean(chosenRow()));
    panel.hidden = !chosenRow();
    panel.querySelector(".subject").textContent = chosenRow()?.querySelector("a").textContent ?? "";
    fillList("ancestor", above, id);
    fillList("dependant", below, id);
    history.replaceState({ traced: id }, ""); // for coming back from a statement
  }

  for (const row of rows) {
    row.querySelector("button").addEventListener("click", () => {
      trace(row === chosenRow() ? null : row.dataset.id);
      const covered = row.getBoundingClientRect().bottom - panel.getBoundingClientRect().top;
      if (!panel.hidden && covered > 0) scrollBy({ top: covered, behavior: "instant" });
    });
  }
  panel.querySelector("button").addEventListener("click", () => {
    chosenRow().querySelector("button").focus({ preventScroll: true });
    trace(null);
  });
  trace(history.state?.traced ?? null);
}

document.addEventListener("DOMContentLoaded", () => document.querySelectorAll(".claims-map").forEach(connectMap));
