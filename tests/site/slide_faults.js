// What overflows, overlaps, moves or is too small, at every position of a slide's controls.
// It goes by where things are painted, unlike fitting.js.
([leastText, leastCaption, leastScale]) => {
  const place = (element) => element.getBoundingClientRect();
  const meet = (a, b) => Math.min(a.right, b.right) - Math.max(a.left, b.left) > 2
    && Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 2;

  // Every line of text and every formula, whatever element holds it.
  function* ink(element) {
    for (const node of element.childNodes) {
      if (node.nodeType === Node.TEXT_NODE && node.data.trim()) {
        const range = document.createRange();
        range.selectNode(node);
        const size = parseFloat(getComputedStyle(element).fontSize);
        for (const { left, right, top, bottom } of range.getClientRects()) {
          const leading = (bottom - top - size) / 2; // a font's box is taller than its letters
          yield [element, { left, right, top: top + leading, bottom: bottom - leading }];
        }
      } else if (node.matches?.("mjx-math, img, svg, input")) yield [node, place(node)];
      else if (node.matches?.(":not(footer, script, mjx-assistive-mml)")) yield* ink(node);
    }
  }

  function* faultsOf(slide) {
    const floor = slide.querySelector("footer") ? place(slide.querySelector("footer")).top : innerHeight;
    const outside = (box) => box.left < 0 || box.right > innerWidth || box.top < 0 || box.bottom > floor + 1;
    const arrows = [...document.querySelectorAll(".reveal > .controls .enabled .controls-arrow")].map(place);
    const least = slide.dataset.kind === "picture" ? leastCaption : leastText;
    const parts = [...slide.querySelectorAll(
      "h1, h2, p:not(li *, table *), li:not(li *), table, pre, div.math:not(li *), label, img, svg:not(mjx-container *), figcaption"
    )];
    for (const [part, box] of [...ink(slide), ...parts.map((part) => [part, place(part)])]) {
      if (outside(box)) yield `${part.localName} overflows`;
    }
    for (const [part, box] of ink(slide)) {
      if (arrows.some((arrow) => meet(arrow, box))) yield `an arrow covers ${part.localName}`;
      const size = parseFloat(getComputedStyle(part).fontSize);
      const isProse = part.closest(".content, .idea") && !part.closest("pre, code, sub, sup, input");
      if (isProse && size < least) yield `${size}px text`;
      if (part.matches("img, svg")) {
        const scale = Math.min(...["width", "height"].map((side) => box[side] / parseFloat(part.getAttribute(side))));
        if (!(scale >= leastScale)) yield `a picture at scale ${scale.toFixed(2)}`;
      }
    }
    const boxes = parts.map((part) => [...part.getClientRects()]);
    for (const [k, own] of boxes.entries()) {
      if (boxes.slice(0, k).flat().some((a) => own.some((b) => meet(a, b)))) yield `${parts[k].localName} covers something`;
    }
  }

  // Puts the controls in each position in turn, and then back.
  function* positions([input, ...others]) {
    if (!input) return yield;
    const [key, count] = input.type === "range" ? ["valueAsNumber", Number(input.max) + 1] : ["checked", 2];
    const set = (value) => Object.assign(input, { [key]: value }).dispatchEvent(new Event("input", { bubbles: true }));
    const start = input[key];
    for (let value = 0; value < count; value++) {
      set(value);
      yield* positions(others);
    }
    set(start);
  }

  return Reveal.getSlides().flatMap((slide, n) => {
    Reveal.slide(n);
    const layout = () => JSON.stringify([...slide.querySelectorAll("img, input")].map(place));
    const [faults, start] = [new Set(), layout()];
    for (const _ of positions(slide.querySelectorAll("input"))) {
      for (const fault of faultsOf(slide)) faults.add(fault);
      if (layout() !== start) faults.add("the picture or a control jumps");
    }
    return [...faults].map((fault) => `${slide.id}: ${fault}`);
  });
}
