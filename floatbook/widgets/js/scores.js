// What the labs of scores and sums share: the reader's numbers, and how results look.

import { mask } from "./conceal.js";
import { presets, textField } from "./controls.js";
import { brief, digitsFor, signed } from "./decimal.js";
import { fill, h, save } from "./dom.js";
import { decode, encode, FLOAT64, roundTo } from "./float.js";
import { formatList } from "./format_picker.js";
import { readValue } from "./read_value.js";
import { plainText } from "./stored_number.js";

/** @typedef {import("./dom.js").Child} Child */
/** @typedef {import("./float.js").Format} Format */

const MOST_SCORES = 12;

/** @type {(text: string, noun?: string) => number[]} a list such as "[1, 2]", "1 2" or "0,5; 1,5" */
export function readScores(text, noun = "Score") {
  const list = text.replace(/^\s*[[(]|[\])]\s*$/g, "").replace(/[,;]\s*$/, "");
  const separator = [/;/, /,\s/, /,/].find((mark) => mark.test(list)) ?? /\s/;
  const items = list.split(separator).filter((item) => item.trim());
  if (!items.length || items.length > MOST_SCORES) {
    throw new RangeError(
      `Type 1 to ${MOST_SCORES} ${noun.toLowerCase()}s, with commas between them.`,
    );
  }
  return items.map((item, index) => {
    try {
      refuseTwoReadings(item.trim(), list.includes(";"));
      return roundTo(readValue(item), FLOAT64);
    } catch (error) {
      if (error instanceof RangeError) error.message = `${noun} ${index + 1}: ${error.message}`;
      throw error;
    }
  });
}

/**
 * @param {string} item
 * @param {boolean} betweenSemicolons only there is it plain that "1,2" or "65 504" is one number
 */
function refuseTwoReadings(item, betweenSemicolons) {
  const advice = "Separate them all alike, as in 1, 2, 3. With decimal commas, write 1,2; 3.";
  if (/^0\d/.test(item)) {
    throw new RangeError(`${item} looks like the end of the number before it. ${advice}`);
  }
  if (/\w\s+[+−-]\S/.test(item) || (!betweenSemicolons && /,|\d\s+\d/.test(item))) {
    throw new RangeError(`${item} can be one number or more. ${advice}`);
  }
}

/** @type {(model: import("./dom.js").Model) => number[]} the trait holds float64 patterns */
export const scoresOf = (model) => model.get("scores").map((bits) => decode(BigInt(bits), FLOAT64));

/** @type {(score: number) => string} */
const patternOf = (score) => `0x${encode(score, FLOAT64).toString(16)}`;

/**
 * The scores field, the format list and the presets.
 * @param {import("./dom.js").Model} model
 * @param {Record<string, {scores: number[], format?: string, target?: number}>} examples
 * @param {(scores: number[]) => Record<string, unknown>} [alsoSave] traits that depend on scores
 * @returns {{controls: HTMLElement[], examples: HTMLElement, update: () => void}}
 */
export function scoreInputs(model, examples, alsoSave = () => ({})) {
  const put = (scores, traits) =>
    save(model, { ...alsoSave(scores), scores: scores.map(patternOf), ...traits });
  const field = textField("Scores", (text) => put(readScores(text)));
  field.el.classList.add("fb-scores");
  const formats = formatList(model.get("formats"), (format) => save(model, { format }));
  const chips = presets("Try", Object.keys(examples), (name) => {
    const { scores, format: wanted, ...traits } = examples[name];
    const format = model.get("formats").find((choice) => choice.name === wanted);
    put(scores, format ? { ...traits, format } : traits);
    // The field may hold refused text though no trait has changed.
    update();
  });
  const update = () => {
    const text = scoresOf(model).map(plainText).join(", ");
    const isCurrent = ({ scores, format, target }) =>
      scores.map(plainText).join(", ") === text &&
      (!format || format === model.get("format").name) &&
      (target === undefined || target === model.get("target"));
    field.set(text);
    formats.set(model.get("format"));
    chips.set(Object.keys(examples).find((name) => isCurrent(examples[name])));
  };
  return { controls: [field.el, formats.el], examples: chips.el, update };
}

/** @type {(value: number, format: Format, most?: number) => string} */
export const shown = (value, format, most = 5) => brief(value, Math.min(digitsFor(format), most));

/**
 * A result, with inf and NaN marked.
 * @param {number} value
 * @param {string} text
 * @param {{hidden?: boolean, vanished?: boolean}} [options] `vanished` marks a zero too
 * @returns {Child}
 */
export function result(value, text, { hidden, vanished } = {}) {
  if (hidden) return mask();
  const isLost = !Number.isFinite(value) || (vanished && value === 0);
  return isLost ? h("span.fb-badge.fb-bad", {}, text) : text;
}

/** @type {(text: string) => Child} with "z_t" as a subscript, and "e^z" or "e^(…)" raised */
export function math(text) {
  return text.split(/(\^\(.*?\)|[_^]\w)/).map((part) => {
    if (part.startsWith("^")) return h("sup", {}, math(part.replace(/[\^()]/g, "")));
    return part.startsWith("_") ? h("sub", {}, part[1]) : part;
  });
}

/** @type {(format: Format) => number} an error that a few roundings explain, or too small to matter */
export const tolerance = (format) =>
  Math.max(1e-5, Math.min(2 ** (2 - format.mantissaBits), 1 / 8));

/** @type {(ok: boolean, title: string, detail?: Child) => HTMLElement} */
export function verdict(ok, title, detail = "") {
  const mark = h("span", { "aria-hidden": "true" }, ok ? "✓ " : "✗ ");
  return h("p.fb-verdict", {}, h(ok ? "b.fb-good" : "b.fb-bad", {}, mark, title), " ", detail);
}

/** @type {(judged: HTMLElement) => string} a verdict's words, without its mark */
export const spokenVerdict = (judged) => judged.textContent.slice(2);

/**
 * Gives each way of computing a result its panel. One that is concealed has no verdict.
 * @param {HTMLElement} panels
 * @param {{work: HTMLElement, answer: string, judged: HTMLElement | null}[]} ways
 * @returns {string} the answers and verdicts, for a screen reader
 */
export function showWays(panels, ways) {
  fill(
    panels,
    ways.map(({ work, judged }) => h("div.fb-panel", {}, work, judged)),
  );
  const spoken = ({ answer, judged }) => (judged ? `${answer}. ${spokenVerdict(judged)}` : "");
  return ways.map(spoken).join(" ");
}

/** @type {(given: number[], format: Format) => string} "" if the format holds them unchanged */
export function storageNote(given, format) {
  const changes = given
    .filter((score) => !Object.is(roundTo(score, format), score))
    .map((score) => {
      const stored = roundTo(score, format);
      let digits = digitsFor(format) + 1;
      while (Number(stored.toPrecision(digits)) === score) digits += 1;
      return `${signed(plainText(score))} as ${brief(stored, digits)}`;
    });
  const listed = `${changes.slice(0, 3).join(", ")}${changes.length > 3 ? ", and so on" : ""}`;
  return changes.length ? `Before any formula runs, ${format.name} stores ${listed}.` : "";
}
