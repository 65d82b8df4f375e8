// The search page. Passages that the query names come first, and then all that Pagefind finds.
(() => {
  const BATCH = 10;
  const SHORT_FORMS = { thm: "theorem", lem: "lemma", prop: "proposition", cor: "corollary", def: "definition", ex: "exercise", sec: "section", "§": "section", ch: "chapter", eq: "equation", eqs: "equation", eqn: "equation", fig: "figure" };
  const FILLERS = new Set(["of", "the", "in", "from", "this", "for", "to", "and", "is"]);
  const PROOF = "Proof: "; // as in passages.py
  const library = new URL("pagefind/pagefind.js", document.currentScript.src);
  const form = document.querySelector(".bd-search-container form");
  const [status, list, more] = ["status", "results", "more"].map((name) => document.getElementById(`search-${name}`));
  let loading, latest, waiting = [];

  const plain = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
  const isDotted = (word) => word.includes(".");
  const isNumber = (word) => /[.#]/.test(word);

  // A number such as 4.11 or B.7 stays whole, and "Eq. (38)" is the one word "equation#38".
  // Accents, plurals and fillers are dropped.
  function words(text) {
    const found = plain(text).replace(/['’]s\b/g, "").match(/(?:\d+|\b[a-z])(?:\.\d+)+|\d+|[\p{L}_]+|§/gu) ?? [];
    const full = found.map((word) => (Object.hasOwn(SHORT_FORMS, word) ? SHORT_FORMS[word] : word.replace(/(?<=...)s(?<!this)$/, "")));
    const joined = full.join(" ").replace(/\b(chapter|equation|figure|table) (\d+)(?![.\d])/g, "$1#$2");
    return joined.split(" ").filter((word) => word && !FILLERS.has(word));
  }

  async function load() {
    const pagefind = await import(library);
    const { name = {}, number = {}, function: functions = {} } = await pagefind.filters();
    const names = new Map(Object.keys(name).map((one) => [one, new Set(words(one))]));
    return { pagefind, names, numbers: new Set(Object.keys(number)), functions: Object.keys(functions) };
  }

  // The passages with a filter's best-scoring values, then those with the next. A score of 0 is no match.
  async function byScore(pagefind, filter, values, score) {
    const scores = values.map(score);
    const levels = [...new Set(scores)].filter(Boolean).sort((a, b) => b - a);
    const found = [];
    for (const level of levels) {
      const any = values.filter((_, n) => scores[n] === level);
      found.push(...(await pagefind.search(null, { filters: { [filter]: { any } }, sort: { order: "asc" } })).results);
    }
    return found;
  }

  // Names as code spells them: lf.fit, net.to_torch, audit().
  function inReference(query, { pagefind, functions }) {
    const paths = query.match(/[a-z_]\w*(?:\.[a-z_]\w*)+|[a-z_]\w*(?=\()/gi) ?? [];
    return byScore(pagefind, "function", functions, (name) => {
      const own = name.split(".");
      const score = (path) => {
        const parts = path.replace(/^lf\./, "lemmaformer.").split(".");
        if (plain(parts.at(-1)) !== plain(own.at(-1))) return 0;
        return 1 + parts.filter((part) => own.includes(part)).length + (parts.join(".") === name);
      };
      return Math.max(0, ...paths.map(score));
    });
  }

  // A name must have all the words asked, or else a number asked. Then the other words only order
  // the names, since a reader may add any, or take Lemma 4.11 for a theorem.
  function byName(query, { pagefind, names }) {
    const all = words(query);
    const asked = all.filter((word) => word !== "proof");
    const ids = plain(query).match(/\w+(?:[-.]\w+)+/g) ?? [];
    return byScore(pagefind, "name", [...names.keys()], (name) => {
      if (name.startsWith(PROOF) && !all.includes("proof")) return 0;
      // A claim's name begins with its id, whose words may be in other names too.
      if (ids.includes(plain(name.replace(PROOF, "")).split(" ")[0])) return Infinity;
      const shared = asked.filter((word) => names.get(name).has(word));
      return shared.length === asked.length || shared.some(isNumber) ? shared.length : 0;
    });
  }

  // Pagefind shortens an unknown word until it matches, and in mathematics one letter always does.
  // It also finds 9.99 in 0.999. Such hits are listed last, as near matches.
  async function inText(query, { pagefind, numbers }) {
    const { results } = await pagefind.search(query);
    const number = words(query).filter(isDotted);
    if (!results.length || !number.every((one) => numbers.has(one))) return { close: [], results };
    const close = number.length ? (await pagefind.search(query, { filters: { number } })).results : results;
    const { content = "", meta = {} } = (await close[0]?.data()) ?? {};
    const best = plain([content, ...Object.values(meta)].join(" "));
    const beginnings = (plain(query).match(/[\p{L}\d]+/gu) ?? []).map((word) => word.slice(0, 3));
    return { close: beginnings.some((beginning) => best.includes(beginning)) ? close : [], results };
  }

  async function find(query) {
    const index = await (loading ??= load());
    const named = [...(await inReference(query, index)), ...(await byName(query, index))];
    const { close, results } = await inText(query, index);
    const found = new Map();
    for (const [hits, near] of [[named, false], [close, false], [results, true]]) {
      for (const { id, data } of hits) if (!found.has(id)) found.set(id, { data, near });
    }
    return [...found.values()];
  }

  function element(tag, properties, ...children) {
    const made = Object.assign(document.createElement(tag), properties);
    made.append(...children);
    return made;
  }

  // The book and the papers share numbers, so mark the one that the query matched.
  function whereabouts(where, near) {
    const asked = words(latest).filter(isNumber);
    const parts = [near ? "Near match" : "", ...where.split(" · ")].filter(Boolean);
    const shown = parts.map((part) => (words(part).some((word) => asked.includes(word)) ? element("mark", {}, part) : part));
    return element("small", {}, ...shown.flatMap((part, n) => (n ? [" · ", part] : [part])));
  }

  function entry({ meta, excerpt, content }, near) {
    // The excerpt is the book's text with <mark> round the words found. Nothing else in it is markup.
    const unescaped = (text) => text.replaceAll("&lt;", "<").replaceAll("&gt;", ">");
    const pieces = excerpt.split(/<\/?mark>/).map(unescaped);
    const marked = pieces.map((piece, n) => (n % 2 ? element("mark", {}, piece) : piece));
    const shown = pieces.join("");
    return element("li", {},
      element("a", { href: meta.address }, meta.title),
      whereabouts(meta.where ?? "", near),
      element("p", {}, content.startsWith(shown) ? "" : "… ", ...marked, content.endsWith(shown) ? "" : " …"));
  }

  const entries = (results) => Promise.all(results.slice(0, BATCH).map(async (result) => entry(await result.data(), result.near)));

  function tally(query, results) {
    const near = results.filter((result) => result.near).length;
    const close = results.length - near;
    const count = `${close === 1 ? "1 result" : `${close || "No"} results`} for “${query}”`;
    return near ? `${count}, ${close ? "and" : "but"} ${near} near ${near === 1 ? "match" : "matches"}` : count;
  }

  function explain() {
    loading = undefined;
    list.replaceChildren();
    more.hidden = true;
    status.textContent = location.protocol === "file:"
      ? "Search cannot run on pages opened from disk. Run “python -m http.server” in the site's folder, and open the address that it prints."
      : "Search could not load its index. Check your connection, and reload the page.";
  }

  async function search() {
    const query = (latest = form.q.value.trim());
    if (location.protocol === "file:") return explain();
    history.replaceState(null, "", query ? `?${new URLSearchParams({ q: query })}` : location.pathname);
    if (query && !loading) status.textContent = "Searching…";
    const results = query ? await find(query) : [];
    const made = await entries(results);
    if (query !== latest) return;
    list.replaceChildren(...made);
    waiting = results.slice(BATCH);
    more.hidden = !waiting.length;
    status.textContent = query && tally(query, results);
  }

  async function showMore() {
    const query = latest;
    const made = await entries(waiting.splice(0, BATCH));
    if (query !== latest) return;
    list.append(...made);
    made[0]?.querySelector("a").focus();
    more.hidden = !waiting.length;
  }

  let pause;
  const start = () => search().catch(explain);
  form.addEventListener("input", () => (clearTimeout(pause), (pause = setTimeout(start, 200))));
  form.addEventListener("submit", (event) => (event.preventDefault(), start()));
  more.addEventListener("click", () => showMore().catch(explain));
  form.q.value = new URLSearchParams(location.search).get("q") ?? "";
  if (!form.q.value) form.q.focus();
  start();
})();
