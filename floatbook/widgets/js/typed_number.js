// Reads a number as people type it, exactly: 1/128, 2^-7, 1.5 × 2^2, 7.8e-3, 0,73, 65 504, −inf.

/**
 * @typedef {{numerator: bigint, denominator: bigint}} Ratio The denominator is positive.
 * @typedef {({kind: "finite", negative: boolean} & Ratio)
 *   | {kind: "infinity", negative: boolean}
 *   | {kind: "nan"}
 *   | {kind: "ambiguous" | "invalid", message: string}} TypedNumber
 * The numerator carries the sign; `negative` also tells −0 from 0.
 */

const MAX_LENGTH = 2000;
const MAX_BITS = 50000;
const SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁺";
const TOKEN = /(?:\d|[.,]\d)(?:[\d.,]|[ _'](?=\d))*(?:e[+-]?\d+)?|\S/g;
// Such a number is read with the exponent ±9999, which every format rounds the same way.
const FAR_EXPONENT = /^([+-]?(?:[\d.,]+e|(?:2|10)\^\(?)[+-]?)[1-9]\d{4,}(\)?)$/;
const NO_NUMBER = "That does not read as a number. Try a form like 0.75, 3/4, 2^-7, 1e-8 or inf.";

class Unreadable extends Error {
  /** @param {string} message @param {"ambiguous" | "invalid"} kind */
  constructor(message = NO_NUMBER, kind = "invalid") {
    super(message);
    this.kind = kind;
  }
}

/** @param {string} typed @returns {TypedNumber} */
export function readNumber(typed) {
  if (typed.length > MAX_LENGTH) {
    return { kind: "invalid", message: `A number can have ${MAX_LENGTH} characters at most.` };
  }
  const text = normalise(typed);
  const negative = text.startsWith("-");
  if (!text) return { kind: "invalid", message: "Type a number first." };
  if (/^[+-]? ?((np|math)\.)?(inf|infinity|∞)$/.test(text)) return { kind: "infinity", negative };
  if (/^[+-]?((np|math)\.)?(nan|not a number)$/.test(text)) return { kind: "nan" };
  try {
    const tokens =
      text.replace(FAR_EXPONENT, (_, start, end) => `${start}9999${end}`).match(TOKEN) ?? [];
    const ratio = sum(tokens);
    if (tokens.length) throw new Unreadable();
    const minusZero = negative && !/[^e^(][+-]/.test(text);
    return {
      kind: "finite",
      negative: ratio.numerator ? ratio.numerator < 0n : minusZero,
      ...ratio,
    };
  } catch (error) {
    if (error instanceof Unreadable) return { kind: error.kind, message: error.message };
    throw error;
  }
}

/** Whether `typed` has the form 2^n or s × 2^n, in any spelling. @param {string} typed */
export const hasPowerOfTwo = (typed) => /(^|\*) ?2 ?\^/.test(normalise(typed));

/** @param {string} text */
function normalise(text) {
  const lower = (/** @type {string} */ mark) => "0123456789-+"[SUPERSCRIPTS.indexOf(mark)];
  return text
    .replace(new RegExp(`[${SUPERSCRIPTS}]+`, "g"), (run) => `^${[...run].map(lower).join("")}`)
    .replace(/(\d)([¼-¾⅐-⅞])/g, "$1 $2")
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[−‐-―]/g, "-")
    .replace(/\*\*/g, "^")
    .replace(/[×·⋅]|(?<!^\s*[+-]?0)x/g, "*")
    .replace(/[÷⁄]/g, "/")
    .replace(/’/g, "'")
    .replace(/\s+/g, " ")
    .replace(/^ ?[=≈~]/, "")
    .trim()
    .replace(/^(-?)(\d+) (\d{1,2}\/\d+)$/, "$1($2+$3)");
}

/** Removes the next token if it is `wanted`. @param {string[]} tokens @param {string} wanted */
const take = (tokens, wanted) => tokens[0] === wanted && tokens.shift();

/** @param {string[]} tokens @returns {Ratio} */
function sum(tokens) {
  let total = product(tokens);
  while (tokens[0] === "+" || tokens[0] === "-") {
    const term = product(tokens);
    total = ratio(
      total.numerator * term.denominator + term.numerator * total.denominator,
      total.denominator * term.denominator,
    );
  }
  return total;
}

/** @param {string[]} tokens @returns {Ratio} */
function product(tokens) {
  let total = factor(tokens);
  for (;;) {
    if (take(tokens, "*")) total = times(total, factor(tokens));
    else if (take(tokens, "/")) total = times(total, power(factor(tokens), -1n));
    else if (take(tokens, "%")) total = times(total, ratio(1n, 100n));
    else return total;
  }
}

/** @param {string[]} tokens @returns {Ratio} */
function factor(tokens) {
  if (take(tokens, "-")) return times(ratio(-1n), factor(tokens));
  if (take(tokens, "+")) return factor(tokens);
  const bracketed = take(tokens, "(");
  const base = bracketed ? sum(tokens) : literal(tokens.shift() ?? "");
  if (bracketed && !take(tokens, ")")) throw new Unreadable("A bracket is not closed.");
  if (!take(tokens, "^")) return base;
  const { numerator, denominator } = factor(tokens);
  if (numerator % denominator) throw new Unreadable("A power must be a whole number here.");
  return power(base, numerator / denominator);
}

/** @param {string} token @returns {Ratio} */
function literal(token) {
  const [digits, exponent = "0"] = token.split("e");
  if (/^[1-9]\d{0,2},\d{3}$/.test(digits)) {
    const [whole, decimal] = [digits.replace(",", ""), digits.replace(",", ".")];
    const message = `${digits} can mean ${whole} or ${decimal}. Type the one you mean.`;
    throw new Unreadable(message, "ambiguous");
  }
  const match =
    digits.match(/^(?<whole>\d*)(?:[.,](?<part>(?:\d{3}[ _])*\d*))?$/) ??
    digits.match(
      /^(?<whole>[1-9]\d{0,2}(?<gap>[ _',.])\d{3}(?:\k<gap>\d{3})*)(?:(?!\k<gap>)[.,](?<part>\d*))?$/,
    );
  if (!match?.groups || !/\d/.test(digits)) throw new Unreadable();
  const [whole, part] = [match.groups.whole, match.groups.part ?? ""].map((group) =>
    group.replace(/\D/g, ""),
  );
  const scale = power(ratio(10n), BigInt(exponent) - BigInt(part.length));
  return times(ratio(BigInt(whole + part)), scale);
}

/** @param {bigint} value */
const bitLength = (value) => value.toString(16).length * 4;

/** @param {number} bits */
function limit(bits) {
  if (bits > MAX_BITS) throw new Unreadable("That exponent is too far from zero to work with.");
}

/** @param {bigint} numerator @param {bigint} denominator @returns {Ratio} */
function ratio(numerator, denominator = 1n) {
  if (!denominator) throw new Unreadable("That divides by zero. For infinity, type inf.");
  limit(Math.max(bitLength(numerator), bitLength(denominator)));
  const sign = denominator < 0n ? -1n : 1n;
  return { numerator: sign * numerator, denominator: sign * denominator };
}

/** @param {Ratio} a @param {Ratio} b */
const times = (a, b) => ratio(a.numerator * b.numerator, a.denominator * b.denominator);

/** @param {Ratio} base @param {bigint} exponent @returns {Ratio} */
function power({ numerator, denominator }, exponent) {
  if (exponent < 0n) return power(ratio(denominator, numerator), -exponent);
  limit(Math.max(bitLength(numerator), bitLength(denominator)) * Number(exponent));
  return ratio(numerator ** exponent, denominator ** exponent);
}
