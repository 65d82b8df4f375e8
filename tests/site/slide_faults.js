// What overflows, overlaps or is too small. It goes by where things are painted, unlike fitting.js.
([leastText, leastCaption, leastScale]) => Reveal.getSlides().flatMap((slide, n) => {
  Reveal.slide(n);
  const faults = [];
  const place = (element) => element.getBoundingClientRect();
  const floor = slide.querySelector("footer") ? place(slide.querySelector("footer")).top : innerHeight;
  const painted = (part) => {
    const range = document.createRange();
    range.selectNodeContents(part);
    const lines = part.querySelector("mjx-container") ? [] : range.getClientRects();
    return [place(part), ...lines, ...[...part.querySelectorAll("mjx-math")].map(place)];
  };
  const parts = [...slide.querySelectorAll(
    "h1, h2, p:not(li *, table *), li, table, pre, div.math:not(li *), label, img, svg, figcaption"
  )].filter((part) => !part.closest("mjx-container") && !part.matches("li li"));
  for (const part of parts) {
    const outside = (box) => box.left < 0 || box.right > innerWidth || box.top < 0 || box.bottom > floor + 1;
    if (painted(part).some(outside)) faults.push(`${part.localName} overflows`);
    const least = slide.dataset.kind === "picture" ? leastCaption : leastText;
    const size = parseFloat(getComputedStyle(part).fontSize);
    if (part.matches(":is(.content, .idea) :not(pre)") && size < least) faults.push(`${size}px text`);
    if (part.matches("img, svg")) {
      const scale = Math.min(...["width", "height"].map((side) => place(part)[side] / part.getAttribute(side)));
      if (scale < leastScale) faults.push(`a picture at scale ${scale.toFixed(2)}`);
    }
  }
  const boxes = parts.map((part) => [...part.getClientRects()]);
  const meet = (a, b) => Math.min(a.right, b.right) - Math.max(a.left, b.left) > 2
    && Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 2;
  boxes.forEach((own, k) => boxes.slice(0, k).flat().some((a) => own.some((b) => meet(a, b)))
    && faults.push(`${parts[k].localName} covers something`));
  return faults.map((fault) => `${slide.id}: ${fault}`);
})
