// Swaps in the frames that lemmabook.pages.explorer drew in advance.
function connect(explorer) {
  const payload = explorer.querySelector('script[type="application/json"]');
  if (!payload) return;
  const { images, frames, names } = JSON.parse(payload.textContent);
  const inputs = [...explorer.querySelectorAll("input")];
  const panels = explorer.querySelectorAll(".panels img");
  const readout = explorer.querySelector(".readout");
  // The data leaves out the images that the page starts with.
  const start = inputs.map((input) => Number(input.type === "checkbox" ? input.defaultChecked : input.defaultValue));
  frames[start.join(",")].images.forEach((image, n) => (images[image] ??= panels[n].src));
  // A slide keeps room for these, so that nothing moves but the picture.
  const captions = Object.values(frames).map((frame) => frame.caption);
  readout.dataset.longest = captions.reduce((a, b) => (b.length > a.length ? b : a));
  inputs.forEach((input, n) => input.type === "range" && (input.nextElementSibling.dataset.names = names[n].join("\n")));
  // On a phone, a panel that never changes goes last, so that the other is beside the controls.
  const [first] = Object.values(frames);
  const stays = (n) => Object.values(frames).every((frame) => frame.images[n] === first.images[n]);
  if (panels.length === 2) panels.forEach((panel, n) => panel.classList.toggle("unchanging", stays(n)));

  function show() {
    const positions = inputs.map((input) => Number(input.type === "checkbox" ? input.checked : input.value));
    const frame = frames[positions.join(",")];
    panels.forEach((panel, n) => (panel.src = images[frame.images[n]]));
    readout.textContent = frame.caption;
    inputs.forEach((input, n) => {
      if (input.type !== "range") return;
      input.nextElementSibling.textContent = names[n][positions[n]];
      input.setAttribute("aria-valuetext", names[n][positions[n]]);
    });
  }

  explorer.addEventListener("input", show);
  // The theme turns the page on the arrow keys.
  explorer.addEventListener("keydown", (event) => event.key.startsWith("Arrow") && event.stopPropagation());
  window.addEventListener("pageshow", show); // Back restores the inputs, but not the images
  show();
}

document.addEventListener("DOMContentLoaded", () => document.querySelectorAll(".explorer").forEach(connect));
