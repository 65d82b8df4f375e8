// Starts a deck, once its formulas and charts have their sizes. `deckReady` settles then.
window.deckReady = (async () => {
  const slides = () => [...document.querySelectorAll(".slides > section")];

  function keepOnlyTheLecture() {
    document.querySelectorAll("[data-reading]").forEach((slide) => slide.remove());
    Object.assign(document.getElementById("other-deck"), { href: "?", textContent: "Every slide" });
  }

  // A slider that kept the focus would take the keys that a presenter's clicker sends.
  function shareTheKeys(input) {
    input.closest(".controls").dataset.preventSwipe = "";
    input.closest("label").addEventListener("click", (event) => event.detail && setTimeout(() => input.blur()));
    input.addEventListener("keydown", (event) => {
      const turn = { PageDown: Reveal.next, PageUp: Reveal.prev }[event.key];
      if (!turn) return;
      event.preventDefault();
      event.stopPropagation();
      input.blur();
      turn();
    });
  }

  // A slide that another took in, or that the lecture leaves out, gives its address to the one before.
  function followTheAddress(written) {
    const isSlide = (id) => slides().some((slide) => slide.id === id);
    const asked = location.hash.replace(/^#\/?/, "");
    const place = written.indexOf(asked.replace(/-part-\d+$/, ""));
    if (place < 0 || isSlide(asked)) return;
    history.replaceState(null, "", `#/${written.slice(0, place + 1).findLast(isSlide)}`);
  }

  const written = slides().map((slide) => slide.id);
  if (new URLSearchParams(location.search).has("lecture")) keepOnlyTheLecture();
  await new Promise((go) => addEventListener("load", go));
  await MathJax.startup.promise;
  await window.lemmaCharts?.ready;
  document.body.getBoundingClientRect(); // fonts start to load only once they are laid out
  await document.fonts.ready;

  fitSlides(slides());
  slides().forEach((slide, n, all) => slide.querySelector(".place")?.append(`${n + 1} / ${all.length}`));
  document.querySelectorAll(".controls input").forEach(shareTheKeys);
  document.getElementById("print").addEventListener("click", () => print());
  followTheAddress(written);
  addEventListener("hashchange", () => followTheAddress(written)); // before reveal.js reads it

  document.documentElement.classList.add("fitted");
  await Reveal.initialize({
    width: 1280,
    height: 720,
    margin: 0,
    minScale: 0.1,
    maxScale: 4,
    center: false,
    hash: true,
    transition: "none",
    scrollActivationWidth: null,
    controlsTutorial: false,
  });
  // A chart's tooltip lies outside the slides, and would stay over the next one.
  Reveal.on("slidechanged", () => document.getElementById("vg-tooltip-element")?.classList.remove("visible"));
})();
