// What a run shows under its cell. Only the book's own tables and matrices are more than text.
import DOMPurify from "dompurify";
import { button, element } from "./elements.js";

const TABLES_ONLY = {
  ALLOWED_TAGS: ["div", "span", "p", "br", "table", "thead", "tbody", "tr", "th", "td"],
  ALLOWED_ATTR: ["class"],
  ALLOW_DATA_ATTR: false,
  RETURN_DOM_FRAGMENT: true,
};
// TeX can make links and styles too, and load extensions.
const ACTIVE_TEX = /\\(href|style|class|cssId|require|bbox|mmlToken|unicode|def|let|newcommand)(?![a-zA-Z])/;

export class Output {
  constructor() {
    this.dom = element("div", { class: "live-output tex2jax_ignore mathjax_ignore", "aria-live": "polite" });
  }

  clear() {
    window.MathJax?.typesetClear?.([this.dom]);
    this.dom.replaceChildren();
    this.printed = null;
  }

  print(text) {
    this.printed ??= this.#add("printed", "");
    // A progress bar goes back to the start of its line, and writes it again.
    this.printed.textContent = (this.printed.textContent + text).replace(/^[^\n]*\r(?=[^\r\n])/gm, "");
  }

  finish({ value, correct, error }) {
    if (error) this.#add("error", error);
    else if (correct !== null) this.#add(correct ? "right" : "wrong", value.text);
    else if (value && !this.#addRich(value)) this.#add("value", value.text);
  }

  fail(message) {
    this.#add("error", message);
  }

  warn(message) {
    this.#add("warning", message);
  }

  leadTo(editor) {
    const go = () => {
      editor.dom.closest("details")?.setAttribute("open", "");
      editor.dom.scrollIntoView({ block: "center" });
      editor.focus();
    };
    if (editor) this.dom.append(button("link", "Go to that cell", go));
  }

  #add(kind, text) {
    return this.dom.appendChild(element("pre", { class: `live-${kind}` }, text));
  }

  #addRich({ html, text }) {
    if (!html || ACTIVE_TEX.test(html)) return false;
    const rich = element("div", { class: "live-rich", "data-text": text }, DOMPurify.sanitize(html, TABLES_ONLY));
    const formulas = [...rich.querySelectorAll(".math")];
    if (formulas.length && !window.MathJax?.typesetPromise) return false;
    this.dom.append(rich);
    if (formulas.length) window.MathJax.typesetPromise(formulas);
    return true;
  }
}
