// Numbers as decimal text, with a plain "-" that `signed` turns into a minus sign.

import { abs, exact } from "./exact.js";

/** @typedef {number | import("./exact.js").Exact} Value */

/** @type {(text: string | number) => string} */
export const signed = (text) => String(text).replaceAll("-", "−");

/** Enough for any float64, or the midpoint of two. */
const ALL_DIGITS = 800;

/**
 * |x| rounded to `count` digits, as d.ddd × 10^power, without trailing zeros.
 * @param {import("./exact.js").Finite} x not zero
 * @param {number} count
 */
function significant({ numerator, denominator }, count) {
  const shifted = (by) =>
    by < 0
      ? [abs(numerator), denominator * 10n ** BigInt(-by)]
      : [abs(numerator) * 10n ** BigInt(by), denominator];
  let power = String(abs(numerator)).length - String(denominator).length;
  const [lead, unit] = shifted(-power);
  if (lead < unit) power -= 1;
  const [top, bottom] = shifted(count - 1 - power);
  const [whole, excess] = [top / bottom, 2n * (top % bottom) - bottom];
  const digits = String(whole + (excess ? BigInt(excess > 0n) : whole % 2n));
  return {
    digits: digits.replace(/0+$/, ""),
    power: power + digits.length - count,
    isExact: top % bottom === 0n,
  };
}

/** @type {(digits: string, power: number) => string} */
function positional(digits, power) {
  if (power < 0) return `0.${"0".repeat(-power - 1)}${digits}`;
  const fraction = digits.slice(power + 1);
  return digits.slice(0, power + 1).padEnd(power + 1, "0") + (fraction && `.${fraction}`);
}

/** @type {(value: Value, count: number, isPlain: (power: number) => boolean) => [string, boolean]} */
function write(value, count, isPlain) {
  const x = exact(value);
  if (x.kind === "nan") return ["NaN", true];
  const sign = x.negative ? "-" : "";
  if (x.kind === "infinity") return [`${sign}inf`, true];
  if (!x.numerator) return [`${sign}0`, true];
  const { digits, power, isExact } = significant(x, count);
  const text = isPlain(power) ? positional(digits, power) : `${positional(digits, 0)}e${power}`;
  return [sign + text, isExact];
}

/** @type {(value: Value) => string} every digit of a binary value, with no exponent */
export const exactDecimal = (value) => write(value, ALL_DIGITS, () => true)[0];

/** @type {(value: Value) => string} every digit, with an exponent if the value is far from 1 */
export const allDigits = (value) => write(value, ALL_DIGITS, (p) => p >= -5 && p < 21)[0];

/** @type {(value: Value, count: number) => [string, boolean]} */
const rounded = (value, count) => write(value, count, (p) => p >= -4 && p < Math.max(count, 6));

/** @type {(value: Value, count?: number) => string} to `count` digits; whole numbers keep six */
export function brief(value, count = 5) {
  const [whole, isExact] = rounded(value, Math.max(count, 6));
  return signed(isExact && /^-?\d+$/.test(whole) ? whole : rounded(value, count)[0]);
}

/** @type {(value: Value, count?: number) => string} exact if that is short, else marked with ≈ */
export function about(value, count = 5) {
  const [text, isExact] = rounded(value, count + 4);
  return isExact ? signed(text) : `≈${brief(value, count)}`;
}

/** @type {(format: {mantissaBits: number}) => number} enough digits to tell neighbours apart */
export const digitsFor = (format) =>
  Math.max(4, Math.ceil((format.mantissaBits + 1) * 0.30103) + 1);

/** @type {(share: number, decimals?: number) => string} "0%" and "100%" only for none and all */
export function percentage(share, decimals = 0) {
  const [text, step] = [(100 * share).toFixed(decimals), 10 ** -decimals];
  if (share > 0 && Number(text) === 0) return `under ${step.toFixed(decimals)}%`;
  if (share < 1 && Number(text) === 100) return `over ${(100 - step).toFixed(decimals)}%`;
  return `${text}%`;
}
