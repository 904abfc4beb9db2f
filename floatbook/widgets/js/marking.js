// Compares a reader's entry with the answer and the known mistakes that Python computed.

import { hasPowerOfTwo, readNumber } from "./typed_number.js";

/**
 * @typedef {Record<string, any>} Variant as floatbook/questions/kinds.py makes it
 * @typedef {object} Mark
 * @property {"right" | "wrong" | "unclear"} verdict an unclear entry does not count as a try
 * @property {string} [reason] HTML: why this known mistake is one, or how to put this slip right
 * @property {string} [note] text
 */

/**
 * @param {string} kind
 * @param {Variant} variant
 * @param {string} entry a typed number, a choice's text, or a string of bits
 * @returns {Mark}
 */
export function mark(kind, variant, entry) {
  return { number: markNumber, choice: markChoice, bits: markBits }[kind](variant, entry);
}

/** @type {(variant: Variant, entry: string) => Mark} */
function markChoice({ choices, answer }, entry) {
  const index = choices.findIndex(({ text }) => text === entry);
  if (index < 0) return { verdict: "unclear", note: "Pick an answer first." };
  if (index === answer) return { verdict: "right" };
  return { verdict: "wrong", reason: choices[index].reason };
}

/** @type {(variant: Variant, entry: string) => Mark} */
function markBits({ accepts, answer, format, mistakes, start }, entry) {
  const bits = entry || start;
  if (new RegExp(`^${accepts}$`).test(bits)) return { verdict: "right" };
  const known = mistakes.find(({ value }) => value === bits);
  if (known) return { verdict: "wrong", reason: known.reason };
  if (!entry) return { verdict: "unclear", note: "Click the bits to set them first." };
  const first = Number(format.signed);
  const last = first + format.exponentBits;
  const wrong = Object.entries({ sign: [0, first], exponent: [first, last], mantissa: [last] })
    .filter(([, span]) => bits.slice(...span) !== answer.slice(...span))
    .map(([field]) => `the ${field}`);
  return { verdict: "wrong", note: `Look again at ${new Intl.ListFormat("en").format(wrong)}.` };
}

/** Spellings with one proper reading, which a reader may still have meant in another way. */
const MISREADINGS = [
  {
    spelling: /^([-−]?[1-9]\d{0,2})\.(\d{3})$/,
    meant: "$1$2",
    note: "The point in $& reads as a decimal point. If you mean $1$2, leave it out.",
  },
  {
    spelling: /^([-−]?(?:2|10))e([-−+]?\d+)$/i,
    meant: "$1^$2",
    note: "$& reads as $1 × 10^$2. If you mean a power of $1, write $1^$2.",
  },
];

/** @type {(variant: Variant, entry: string) => Mark} */
function markNumber({ accepts, answer, instruction, mistakes, slips, unit }, entry) {
  // In "n = −24" or "40 / 32 = 1.25", the answer is the last part.
  const result = entry.split(/[=≈]/).at(-1).trim();
  const hasUnit = unit && result.toLowerCase().endsWith(unit.toLowerCase());
  const text = (hasUnit ? result.slice(0, -unit.length) : result).trim();
  const typed = readNumber(text);
  if ("message" in typed) return { verdict: "unclear", note: typed.message };
  if (within(typed, accepts)) return { verdict: "right" };
  const known = mistakes.find((mistake) => within(typed, mistake.accepts));
  if (known) return { verdict: "wrong", reason: known.reason };
  const slip = slips.find(
    (each) => within(typed, each.accepts) || (each.anyPowerOfTwo && hasPowerOfTwo(text)),
  );
  if (slip) return { verdict: "unclear", reason: slip.note };
  for (const { spelling, meant, note } of MISREADINGS) {
    if (within(readNumber(text.replace(spelling, meant)), accepts)) {
      return { verdict: "unclear", note: text.replace(spelling, note) };
    }
  }
  const exact = accepts.every(([low, high]) => low === high);
  if (isRounded(typed, answer, exact)) {
    const form = exact ? " A fraction or a power of two will do." : "";
    return { verdict: "unclear", note: `Close, but rounded too far. ${instruction}${form}` };
  }
  const rounded = mistakes.find(({ value }) => isRounded(typed, value, exact));
  return { verdict: "wrong", reason: rounded?.reason };
}

/** @type {(typed: import("./typed_number.js").TypedNumber, intervals: string[][]) => boolean} */
function within(typed, intervals) {
  const atMost = (a, b) => a.numerator * b.denominator <= b.numerator * a.denominator;
  return intervals.some((ends) => {
    const [low, high] = ends.map(readNumber);
    if (typed.kind === "finite" && low.kind === "finite") {
      return atMost(low, typed) && atMost(typed, high);
    }
    return typed.kind === low.kind && typed.negative === low.negative;
  });
}

/**
 * Whether `typed` is `value` with fewer digits. Where the point is the `exact` value, a round number
 * is a wrong answer and not a shortened one: 65500 for 65504, or 0.1 for what stands in for it.
 * @type {(typed: import("./typed_number.js").TypedNumber, value: string, exact: boolean) => boolean}
 */
function isRounded(typed, value, exact) {
  const [given, wanted] = [typed, readNumber(value)].map(approximately);
  if (!Number.isFinite(given + wanted) || given === wanted) return false;
  const digits = given.toExponential().replace(/e.*|\D/g, "").length;
  const round = digits < 2 || (Number.isInteger(given) && Math.abs(given) < 1e6);
  return !(exact && round) && Number(wanted.toPrecision(digits)) === given;
}

/** @type {(number: import("./typed_number.js").TypedNumber) => number} */
function approximately({ kind, numerator, denominator }) {
  if (kind !== "finite") return Number.NaN;
  const places = String(denominator).length + 30;
  return Number(`${(numerator * 10n ** BigInt(places)) / denominator}e-${places}`);
}
