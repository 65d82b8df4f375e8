// Fits each slide to its frame. This happens in the browser, where the formulas get their sizes.
// Text never shrinks below the last of SIZES: what is still too long goes on to another slide.
const fitSlides = (() => {
  const SIZES = [40, 38, 36, 34, 32, 30]; // in pixels, of the frame's 720
  const SMALLEST = SIZES.at(-1);

  const contentOf = (slide) => slide.querySelector(".content");
  const isWide = (box) => box.scrollWidth > box.clientWidth + 1;

  function fits(slide) {
    const frame = slide.firstElementChild;
    const floor = frame.getBoundingClientRect().bottom - parseFloat(getComputedStyle(frame).paddingBottom);
    const last = frame.querySelector("footer").previousElementSibling;
    return last.getBoundingClientRect().bottom <= floor + 1 && ![...slide.querySelectorAll(".content, div.math")].some(isWide);
  }

  function shrinkToFit(slide, sizes = SIZES) {
    return sizes.some((size) => {
      slide.style.setProperty("--size", `${size}px`);
      return fits(slide);
    });
  }

  // The book's displays are narrow, for phones, so two columns often keep a statement whole.
  function fitInColumns(slide) {
    contentOf(slide).classList.add("columns");
    return contentOf(slide).classList.toggle("columns", shrinkToFit(slide, SIZES.slice(-2)));
  }

  // Each item becomes a list of its own, so that a slide can end between two of them.
  function separateItems(content) {
    for (const list of content.querySelectorAll(":scope > :is(ol, ul)")) {
      const lists = [...list.children].map((item, n) => {
        const single = list.cloneNode(false);
        if (list.start) single.start = list.start + n;
        single.append(item);
        return single;
      });
      list.replaceWith(...lists);
    }
  }

  // A sentence runs through its displays, so a slide should not end inside one.
  function sentences(blocks) {
    const groups = [];
    for (const block of blocks) {
      const runsOn = block.matches("div.math") || (block.matches("p") && /^\s*[a-z]/.test(block.textContent));
      if (runsOn && groups.length) groups.at(-1).push(block);
      else groups.push([block]);
    }
    return groups;
  }

  // Gives the last of the parts.
  function split(slide) {
    separateItems(contentOf(slide));
    const groups = sentences([...contentOf(slide).children]);
    contentOf(slide).replaceChildren();
    slide.style.setProperty("--size", `${SMALLEST}px`);
    slide.querySelector("h2").dataset.part = "0 of 0"; // which may make the heading wrap
    const blank = slide.cloneNode(true);
    const parts = [slide];
    function add(blocks) {
      const content = contentOf(parts.at(-1));
      const wasEmpty = !content.children.length;
      content.append(...blocks);
      if (fits(parts.at(-1)) || (wasEmpty && blocks.length === 1)) return;
      blocks.forEach((block) => block.remove());
      if (wasEmpty) return blocks.forEach((block) => add([block]));
      const next = Object.assign(blank.cloneNode(true), { id: `${slide.id}-part-${parts.length + 1}` });
      parts.at(-1).after(next);
      parts.push(next);
      add(blocks);
    }
    groups.forEach(add);
    parts.forEach((part, n) => (part.querySelector("h2").dataset.part = `${n + 1} of ${parts.length}`));
    return parts.at(-1);
  }

  // Takes the next slide's content in, if both then fit. `put` says where it goes.
  function takeIn(slide, put, sizes) {
    const next = slide.nextElementSibling;
    const copy = Object.assign(contentOf(next).cloneNode(true), { className: next.dataset.kind });
    put(copy);
    const together = shrinkToFit(slide, sizes);
    (together ? next : copy).remove();
    return together;
  }

  // The room should see a statement while it hears why that is true.
  function takeInIdea(slide, sizes) {
    const put = (idea) => slide.querySelector("footer").before(idea);
    return slide.nextElementSibling?.dataset.kind === "idea" && takeIn(slide, put, sizes);
  }

  // Short passages of one section share a slide. One that ends in a colon stays with what it introduces.
  function takeInText(slide) {
    const sectionOfText = (other) => other?.dataset.kind === "text" && other.querySelector("footer a").href;
    const goesOn = sectionOfText(slide) && sectionOfText(slide) === sectionOfText(slide.nextElementSibling);
    const introduces = goesOn && /:\s*$/.test(contentOf(slide.nextElementSibling).textContent);
    if (!goesOn || introduces) return false;
    const isOutput = slide.nextElementSibling.querySelector(".cell_output"); // it needs the words before it
    return takeIn(slide, (text) => contentOf(slide).append(text), isOutput ? SIZES : SIZES.slice(0, 3));
  }

  // A heading's second line takes the room of two lines of text.
  function fitHeading(heading) {
    const wraps = () => heading.offsetHeight > 2 * parseFloat(getComputedStyle(heading).fontSize);
    for (const size of [38, 34]) if (wraps()) heading.style.fontSize = `${size}px`;
  }

  function fitText(slide) {
    fitHeading(slide.querySelector("h2"));
    if (takeInIdea(slide, SIZES)) return;
    while (takeInText(slide));
    if (!shrinkToFit(slide) && !fitInColumns(slide)) takeInIdea(split(slide), [SMALLEST]);
  }

  // The words go under the picture or beside it, whichever leaves it larger.
  function fitPicture(slide) {
    const panel = slide.querySelector(".panels img, .chart-picture svg");
    if (!panel) return;
    const [width, height] = ["width", "height"].map((side) => Number(panel.getAttribute(side)));
    function scaleWhen(beside) {
      slide.classList.toggle("beside", beside);
      const box = panel.getBoundingClientRect();
      return fits(slide) ? Math.min(box.width / width, box.height / height) : 0;
    }
    slide.dataset.scale = scaleWhen(scaleWhen(true) > scaleWhen(false)).toFixed(2);
  }

  return (slides) => {
    for (const slide of slides) {
      if (!slide.isConnected || slide.dataset.kind === "title") continue;
      (slide.dataset.kind === "picture" ? fitPicture : fitText)(slide);
    }
  };
})();
