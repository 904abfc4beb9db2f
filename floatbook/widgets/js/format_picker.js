import { button, select, slider } from "./controls.js";
import { fill, h } from "./dom.js";
import { width } from "./float.js";

/** @typedef {import("./float.js").Format} Format */

const SPECIALS = [
  ["ieee", "inf and NaN"],
  ["nan_only", "NaN only"],
  ["none", "none"],
];

/**
 * A list of formats, which also shows the current one if that is not among them.
 * @param {Format[]} formats
 * @param {(format: Format) => void} onChange
 * @param {string} [label]
 * @returns {import("./controls.js").Control<Format>}
 */
export function formatList(formats, onChange, label = "Format") {
  const offered = new Map(formats.map((format) => [keyOf(format), format]));
  const options = formats.map((format) => [keyOf(format), format.name]);
  const list = select(label, options, (key) => onChange(offered.get(key)));
  const other = h("option");
  const set = (format) => {
    const key = keyOf(format);
    offered.set(key, format);
    if (!options.some(([known]) => known === key)) {
      list.el.querySelector("select").append(fill(other, format.name));
      other.value = key;
    }
    list.set(key);
  };
  return { el: list.el, set };
}

/** @type {(format: Format) => string} a named format's key is its name alone */
function keyOf(format) {
  const { name, exponentBits, mantissaBits, bias, specials } = format;
  return name.startsWith("custom") ? `${[exponentBits, mantissaBits, bias, specials]}` : name;
}

/**
 * Sliders for a format of the reader's own, behind a button.
 * @param {import("./dom.js").Model} model
 * @param {(format: Format) => void} onChange
 * @returns {import("./controls.js").Control<Format> & {toggle: HTMLElement}}
 */
export function formatDesigner(model, onChange) {
  /** @type {Format} */
  let current;
  const note = h("p.fb-note");
  const change = (key) => (value) => {
    const wanted = { ...current, [key]: value };
    const format = design(wanted);
    onChange(format);
    set(format);
    // A slider that passes through a cramped format must not change this choice for good.
    current.specials = wanted.specials;
    if (format.specials !== wanted.specials) note.append(" ", whyNot(wanted));
  };
  const exponent = slider("Exponent bits", { min: 1, max: 11 }, change("exponentBits"));
  const mantissa = slider("Mantissa bits", { min: 0, max: 52 }, change("mantissaBits"));
  const specials = select("Special values", SPECIALS, change("specials"));
  exponent.el.classList.add("fb-exponent");
  mantissa.el.classList.add("fb-mantissa");
  const el = h(
    "div.fb-panel.fb-designer.fb-screen-only",
    { hidden: true },
    h("div.fb-row", {}, exponent.el, mantissa.el, specials.el),
    note,
  );
  const flip = () => {
    el.hidden = !el.hidden;
    toggle.setAttribute("aria-expanded", !el.hidden);
  };
  const toggle = button("Design a format…", flip, { class: "fb-chip", "aria-expanded": "false" });
  if (model.keeps("designing", () => !el.hidden)) flip();
  const set = (format) => {
    current = { ...format };
    exponent.set(format.exponentBits);
    mantissa.set(format.mantissaBits);
    specials.set(format.specials);
    const size = `${width(format)} bits in all, with a bias of ${format.bias}.`;
    fill(note, size, " Exponent bits buy range; mantissa bits buy precision.");
  };
  return { el, toggle, set };
}

/** @type {(wanted: Format) => Format} the nearest format that the Python core also allows */
export function design({ exponentBits, mantissaBits: wantedBits, specials: wanted }) {
  const mantissaBits = Math.max(wantedBits, Number(exponentBits === 11));
  let specials = exponentBits === 11 ? "ieee" : wanted;
  if (specials === "ieee" && (exponentBits < 2 || mantissaBits < 1)) specials = "nan_only";
  if (exponentBits + mantissaBits < 2) specials = "none";
  return {
    name: `custom e${exponentBits}m${mantissaBits}`,
    exponentBits,
    mantissaBits,
    bias: 2 ** (exponentBits - 1) - 1,
    specials,
    signed: true,
    subnormals: true,
  };
}

/** @type {(wanted: Format) => string} */
function whyNot({ exponentBits }) {
  return exponentBits === 11
    ? "With 11 exponent bits, inf and NaN must take the top exponent for the rest to fit in float64."
    : "So few bits leave no room for more special values.";
}
