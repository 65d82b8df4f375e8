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
})();
