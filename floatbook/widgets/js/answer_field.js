// A question's text with the control for its kind, and the feedback under it.

import { bitRow } from "./bit_row.js";
import { h, uniqueId } from "./dom.js";

/**
 * @typedef {import("./marking.js").Variant} Variant
 * @typedef {{el: HTMLElement, entry: () => string}} Input
 */

/** An element that holds HTML which Python made from a question file. Never the reader's text. */
function authored(/** @type {string} */ tag, /** @type {string} */ html, attributes = {}) {
  return Object.assign(h(tag, attributes), { innerHTML: html });
}

/**
 * @param {string} kind
 * @param {Variant} variant
 * @param {string} entry what the control starts with
 * @param {boolean} locked
 * @param {(entry: string) => void} onEntry hears each change, before it is checked
 * @returns {Input & {focus: () => void}}
 */
export function answerField(kind, variant, entry, locked, onEntry) {
  const prompt = authored("p.fb-ask", variant.ask, { id: uniqueId() });
  const input = { number: numberInput, choice: choiceInput, bits: bitsInput }[kind](
    variant,
    entry,
    locked,
  );
  const el = h(
    "fieldset.fb-answer",
    {
      "aria-labelledby": prompt.id,
      disabled: locked,
      onkeydown: submitOnEnter,
      oninput: () => onEntry(input.entry()),
    },
    prompt,
    input.el,
  );
  const focus = () => el.querySelector("input, [tabindex='0']").focus();
  return { el, entry: input.entry, focus };
}

/** The browser's own way does nothing in JupyterLab, and would flip a bit. */
function submitOnEnter(/** @type {KeyboardEvent} */ event) {
  if (event.key !== "Enter" || event.isComposing) return;
  event.preventDefault();
  event.stopPropagation();
  if (!event.repeat) event.target.form.requestSubmit();
}

/** @type {(variant: Variant, entry: string) => Input} */
function numberInput({ instruction, unit }, entry) {
  const help = h("span.fb-note", { id: uniqueId() }, instruction);
  const box = h("input.fb-input.fb-number", {
    type: "text",
    value: entry,
    autocomplete: "off",
    autocapitalize: "off",
    spellcheck: "false",
    "aria-label": unit ? `Your answer, in ${unit}` : "Your answer",
    "aria-describedby": help.id,
  });
  return {
    el: h("div.fb-typed", {}, box, unit && h("span", {}, unit), help),
    entry: () => box.value,
  };
}

/** @type {(variant: Variant, entry: string, locked: boolean) => Input} */
function choiceInput({ answer, choices }, entry, locked) {
  const tick = locked && h("b.fb-good", { role: "img", "aria-label": "the right answer" }, "✓");
  const name = uniqueId();
  const radios = choices.map(({ text }) =>
    h("input", { type: "radio", name, checked: text === entry }),
  );
  const labels = choices.map(({ text }, index) =>
    h("label.fb-choice", {}, radios[index], authored("span", text), index === answer && tick),
  );
  return {
    el: h("div.fb-choices", {}, labels),
    entry: () => choices[radios.findIndex((radio) => radio.checked)]?.text ?? "",
  };
}

/** @type {(variant: Variant, entry: string) => Input} */
function bitsInput({ format, start }, entry) {
  let bits = entry.length === start.length && /^[01]+$/.test(entry) ? entry : "";
  const row = bitRow((pattern) => {
    bits = pattern.toString(2).padStart(start.length, "0");
    row.set(format, pattern);
    row.el.dispatchEvent(new Event("input", { bubbles: true }));
  });
  row.set(format, BigInt(`0b${bits || start}`));
  return { el: row.el, entry: () => bits };
}

/**
 * @param {import("./marking.js").Mark} mark
 * @param {string} [wrong] what to call a wrong answer
 * @returns {HTMLElement}
 */
export function verdictLine({ verdict, reason, note }, wrong = "Not quite.") {
  const [sign, word] = { right: ["✓", "Right."], wrong: ["✗", wrong], unclear: [] }[verdict];
  return h(
    "p.fb-verdict",
    { "data-verdict": verdict },
    word && h("b", {}, h("span", { "aria-hidden": "true" }, `${sign} `), `${word} `),
    reason ? authored("span", reason) : note,
  );
}

/** @param {"Hint" | "Worked answer"} title @param {string} html @returns {HTMLElement} */
export function helpLine(title, html) {
  return h("p.fb-help", {}, h("b", {}, `${title}. `), authored("span", html));
}
