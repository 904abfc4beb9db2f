import { bitRow } from "./bit_row.js";
import { concealment } from "./conceal.js";
import { presets, textField } from "./controls.js";
import { fill, h, mount, watch } from "./dom.js";
import { formula } from "./flipper_formula.js";
import { limitsRow, neighbourLine, storedValue } from "./flipper_readout.js";
import { formatDesigner, formatList } from "./format_picker.js";
import { spoken } from "./outcome.js";
import { hexOf, isPattern, readPattern } from "./read_value.js";
import { storedNumber } from "./stored_number.js";

const PRESETS = ["0.1", "256.75", "65504", "70000", "1e-8"];
const HINT = "Click a bit to flip it, or drag across several.";

/** @param {{model: import("./dom.js").Model, el: HTMLElement}} host */
function render({ model, el }) {
  const stored = storedNumber(model);
  const setPattern = (text) => stored.setBits(readPattern(text, stored.get().format));

  const number = textField("Number", (text) =>
    isPattern(text, stored.get().format) ? setPattern(text) : stored.setText(text),
  );
  const hex = textField("Hex", (text) => setPattern(text.replace(/^\s*(0x)?/i, "0x")));
  hex.el.classList.add("fb-hex");
  const formats = formatList(model.get("formats"), stored.setFormat);
  const designer = formatDesigner(model, stored.setFormat);
  const examples = presets("Try", PRESETS, (text) => {
    stored.setText(text);
    number.set(text);
  });
  examples.el.append(designer.toggle);
  const row = bitRow(stored.setBits);
  const working = h("div.fb-panel.fb-working");
  const result = h("div.fb-result");
  const neighbours = neighbourLine(stored.setBits);
  const limits = limitsRow(stored.setBits);

  const draw = () => {
    const state = stored.get();
    const { format, bits, asked, typed } = state;
    const [hidesValue, hidesBits] = [secret.hides("value"), secret.hides("bits")];
    const shownText = hidesValue && !asked ? "" : typed;
    number.set(shownText);
    examples.set(shownText);
    hex.set(hidesBits ? "" : hexOf(bits, format));
    hex.input.style.setProperty("--fb-characters", hexOf(bits, format).length);
    formats.set(format);
    designer.set(format);
    row.set(format, hidesBits ? null : bits);
    fill(working, formula(state, hidesValue || hidesBits));
    fill(result, storedValue(state, hidesValue));
    neighbours.set(state, hidesValue);
    limits.set(format, secret.hides("limits"));
  };
  const secret = concealment(model, draw);
  const { announce } = mount(
    el,
    "Bit flipper",
    h("div.fb-row", {}, number.el, formats.el),
    examples.el,
    designer.el,
    row.el,
    h("div.fb-under-bits", {}, h("p.fb-note.fb-screen-only", {}, HINT), hex.el),
    h("div.fb-columns.fb-results", {}, working, h("div.fb-panel", {}, result, neighbours.el)),
    limits.el,
    secret.el,
  );
  watch(model, ["state"], draw, () => secret.hides("value") || announce(spoken(stored.get())));
  return secret.stop;
}

export default { render };
