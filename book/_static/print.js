// Paper has no controls. So a picture is printed as it stands, as it starts, with each control at
// either end, and at the other settings that its text discusses. tools/pdf.py uses this too.
(() => {
  const isToggle = (input) => input.type === "checkbox";
  const position = (input) => Number(isToggle(input) ? input.checked : input.value);
  const startingPosition = (input) => Number(isToggle(input) ? input.defaultChecked : input.defaultValue);
  const ends = (input) => (isToggle(input) ? [0, 1] : [Number(input.min), Number(input.max)]);

  function element(tag, className, ...children) {
    const made = Object.assign(document.createElement(tag), { className });
    made.append(...children);
    return made;
  }

  function move(inputs, positions) {
    inputs.forEach((input, n) => (input[isToggle(input) ? "checked" : "value"] = positions[n]));
    inputs[0]?.dispatchEvent(new Event("input", { bubbles: true }));
  }

  function setting(input) {
    const label = input.closest("label");
    const value = isToggle(input) ? (input.checked ? "yes" : "no") : label.querySelector("output").textContent;
    return element("p", "still-setting", `${label.querySelector("span").textContent}: ${value}`);
  }

  function still(explorer, inputs) {
    const caption = element("p", "still-caption", explorer.querySelector(".readout")?.textContent ?? "");
    const panels = [...explorer.querySelectorAll(".panels img")].map((panel) => {
      const copy = document.createElement("img");
      for (const name of ["src", "alt", "width"]) copy.setAttribute(name, panel.getAttribute(name));
      return copy;
    });
    const number = explorer.parentElement.querySelector(":scope > .picture-line .picture-number");
    const heading = number ? [element("p", "still-number", number.textContent)] : [];
    const words = element("div", "still-words", ...heading, ...inputs.map(setting), caption);
    return element("div", "still", element("div", "still-panels", ...panels), words);
  }

  function addStills(explorer) {
    const inputs = [...explorer.querySelectorAll(".controls input")];
    const [now, start] = [inputs.map(position), inputs.map(startingPosition)];
    const atEnds = inputs.flatMap((input, n) => ends(input).map((end) => start.with(n, end)));
    const discussed = JSON.parse(explorer.querySelector("script")?.textContent ?? "{}").stills ?? [];
    const distinct = new Map([now, start, ...atEnds, ...discussed].map((positions) => [String(positions), positions]));
    const inOrder = (a, b) => a.map((value, n) => value - b[n]).find(Boolean) ?? 0;
    const stills = [...distinct.values()].sort(inOrder).map((positions) => {
      move(inputs, positions);
      return still(explorer, inputs);
    });
    move(inputs, now);
    explorer.after(element("div", "stills", ...stills));
  }

  const removeStills = () => document.querySelectorAll(".stills").forEach((stills) => stills.remove());
  addEventListener("afterprint", removeStills);
  addEventListener("beforeprint", () => {
    removeStills();
    document.querySelectorAll(".explorer").forEach(addStills);
  });
})();
