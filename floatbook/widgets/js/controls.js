import { fill, h, uniqueId } from "./dom.js";

/** @typedef {import("./dom.js").Child} Child */
/**
 * @template T
 * @typedef {{el: HTMLElement, set: (value: T) => void}} Control `set` calls no listener
 */

/**
 * @param {Child} label
 * @param {() => void} onClick
 * @param {import("./dom.js").Attributes} [attributes]
 * @returns {HTMLElement}
 */
export function button(label, onClick, attributes = {}) {
  return h("button.fb-button", { type: "button", onclick: () => onClick(), ...attributes }, label);
}

/** @type {(label: Child, input: HTMLElement, ...rest: Child[]) => HTMLElement} */
function labelled(label, input, ...rest) {
  input.id = uniqueId();
  return h("div.fb-control", {}, h("label.fb-label", { for: input.id }, label), input, rest);
}

/**
 * A drop-down list.
 * @param {string} label
 * @param {(string | [string, string])[]} options each a value, or a value and its text
 * @param {(value: string) => void} onChange
 * @returns {Control<string>}
 */
export function select(label, options, onChange) {
  const list = h(
    "select.fb-input",
    { onchange: () => onChange(list.value) },
    options.map((option) => {
      const [value, text] = Array.isArray(option) ? option : [option, option];
      return h("option", { value }, text);
    }),
  );
  return { el: labelled(label, list), set: (value) => Object.assign(list, { value }) };
}

/**
 * A line of text that takes effect as it is typed. `onInput` throws a RangeError to refuse it; the
 * message appears after a pause, since "1e" is only on its way to "1e5". While it stands, all that
 * has the class `fb-results` is hidden.
 * @param {string} label
 * @param {(text: string) => void} onInput
 * @returns {Control<string> & {input: HTMLInputElement}}
 */
export function textField(label, onInput) {
  const problem = h("div.fb-problem", { id: uniqueId(), "aria-live": "polite" });
  let pending;
  let typing = false;
  const complain = (message) => {
    clearTimeout(pending);
    fill(problem, message);
    input.setAttribute("aria-invalid", String(Boolean(message)));
  };
  const read = (delay) => {
    typing = true;
    try {
      onInput(input.value);
      complain("");
    } catch (error) {
      if (!(error instanceof RangeError)) throw error;
      clearTimeout(pending);
      pending = setTimeout(complain, delay, error.message);
    } finally {
      typing = false;
    }
  };
  const input = h("input.fb-input.fb-number", {
    type: "text",
    autocomplete: "off",
    autocapitalize: "off",
    spellcheck: "false",
    "aria-describedby": problem.id,
    oninput: () => read(800),
    onrestore: () => read(0),
    onkeydown: (event) => event.key === "Enter" && read(0),
  });
  const set = (text) => {
    if (typing) return;
    input.value = text;
    complain("");
  };
  return { el: labelled(label, input, problem), input, set };
}

/**
 * @param {string} label
 * @param {{min: number, max: number, step?: number, text?: (value: number) => string}} range
 * @param {(value: number) => void} onChange
 * @returns {Control<number>}
 */
export function slider(label, { min, max, step = 1, text = String }, onChange) {
  const shown = h("b", { "aria-hidden": "true" });
  const set = (value) => {
    input.value = value;
    input.setAttribute("aria-valuetext", text(value));
    fill(shown, text(value));
  };
  const oninput = () => {
    set(input.valueAsNumber);
    onChange(input.valueAsNumber);
  };
  const input = h("input.fb-slider", { type: "range", min, max, step, oninput });
  return { el: labelled([label, " ", shown], input), set };
}

/**
 * @param {string} label
 * @param {(checked: boolean) => void} onChange
 * @returns {Control<boolean>}
 */
export function checkbox(label, onChange) {
  const box = h("input", { type: "checkbox", onchange: () => onChange(box.checked) });
  return {
    el: h("label.fb-checkbox", {}, box, label),
    set: (checked) => Object.assign(box, { checked }),
  };
}

/**
 * A row of small buttons, of which the one that matches the current state is marked.
 * @param {string} label
 * @param {string[]} names
 * @param {(name: string) => void} onPick
 * @returns {Control<string>}
 */
export function presets(label, names, onPick) {
  const chips = names.map((name) => button(name, () => onPick(name), { class: "fb-chip" }));
  const caption = h("span.fb-label", { "aria-hidden": "true" }, label);
  return {
    el: h("div.fb-presets", { role: "group", "aria-label": label }, caption, chips),
    set(current) {
      for (const chip of chips) chip.setAttribute("aria-current", chip.textContent === current);
    },
  };
}
