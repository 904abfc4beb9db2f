// The memory lab's arithmetic, and how it reads and writes counts.

import { readNumber } from "./typed_number.js";

/** @typedef {{name: string, values: number, bytes: number, scales: number}} Part bytes include scales */

export const [GB, GIB] = [1e9, 2 ** 30];
const BYTES = { mb: 1e6, gb: GB, tb: 1e12, mib: 2 ** 20, gib: GIB, tib: 2 ** 40 };
const STATES_PER_WEIGHT = { sgd: 0, momentum: 1, adam: 2 };
const SUFFIX = /^(.*?\d)\s*(k|thousand|m|million|bn?|billion|t|trillion)$/i;
const MULTIPLES = { k: 10n ** 3n, m: 10n ** 6n, b: 10n ** 9n, t: 10n ** 12n };

/** @type {(get: (trait: string) => any) => number[]} keys and values, times each size */
export function cacheFactors(get) {
  return [2, ...["layers", "kv_heads", "head_size", "tokens", "sequences"].map(get)];
}

/** @type {(get: (trait: string) => any) => Part[]} */
export function memoryParts(get) {
  const bitsOf = new Map(get("tables").bits);
  const part = (name, values, format) => {
    const [codes, scales] = bitsOf.get(format).map((bits) => (values * bits) / 8);
    return { name, values, bytes: codes + scales, scales };
  };
  const count = get("parameters");
  const weights = part("Weights", count, get("weights"));
  if (get("task") === "run") {
    const values = cacheFactors(get).reduce((product, factor) => product * factor);
    return [weights, part("KV cache", values, get("cache"))];
  }
  // Weights in float32 are their own master copy.
  const copies = Number(get("master_weights") && get("weights") !== "float32");
  return [
    weights,
    part("Master weights", copies * count, "float32"),
    part("Gradients", count, get("gradients")),
    part("Optimiser state", STATES_PER_WEIGHT[get("optimizer")] * count, get("state")),
  ];
}

/** @type {(text: string, largest: number) => number} reads 8192, 8,192, 2^13, 8e9 or 7.5B */
export function readCount(text, largest) {
  const [, digits, suffix] = text.trim().match(SUFFIX) ?? [];
  // A count is whole, so 8,192 and 8.192 can only mean thousands.
  const ungrouped = text.replace(/^\s*[1-9]\d{0,2}([,.])\d{3}(\1\d{3})*\s*$/, (whole) =>
    whole.replace(/\D/g, ""),
  );
  const number = readNumber(digits ?? ungrouped);
  if (number.kind === "ambiguous") throw new RangeError(number.message);
  if (number.kind === "finite") {
    const letter = suffix?.toLowerCase().replace("thousand", "k")[0];
    const numerator = number.numerator * (MULTIPLES[letter] ?? 1n);
    const count = numerator / number.denominator;
    if (count > largest) throw new RangeError(`The most is ${grouped(largest)}.`);
    if (count >= 1 && count * number.denominator === numerator) return Number(count);
    if (count >= 1 && !suffix) {
      const typed = text.trim();
      throw new RangeError(`A count is a whole number. For ${typed} billion, type ${typed}B.`);
    }
  }
  throw new RangeError("Type a whole number from 1 up, such as 4096 or 7.5B.");
}

/** @type {(text: string, largest: number) => number} reads 80, 25.8 GB or 24 GiB, as GB */
export function readSize(text, largest) {
  const [, digits, unit = "gb"] = text.trim().match(/^(.*?)\s*([mgt]i?b)?$/i);
  const number = readNumber(digits);
  if (number.kind === "ambiguous") throw new RangeError(number.message);
  const bytes =
    number.kind === "finite" &&
    (number.numerator * BigInt(BYTES[unit.toLowerCase()])) / number.denominator;
  if (bytes > largest) throw new RangeError(`The most is ${grouped(largest / GB)} GB.`);
  if (bytes >= 1) return Number(bytes) / GB;
  throw new RangeError("Type a size above 0, such as 80 GB or 24 GiB.");
}

/** @type {(gb: number) => [string, string]} in the unit that spells it more briefly, then the other */
export function sizeTexts(gb) {
  const gib = Math.round(gb * GB) / GIB;
  const [inGb, inGib] = [gb, gib].map(String);
  return inGib.length < inGb.length
    ? [`${inGib} GiB`, `${amountText(gb)} GB`]
    : [`${inGb} GB`, `${amountText(gib)} GiB`];
}

/** @type {(count: number) => string} */
export function grouped(count) {
  return count.toLocaleString("en-US");
}

/** @type {(amount: number) => string} at least three digits, and every digit before the point */
export function amountText(amount) {
  if (amount >= 1e9 || (amount > 0 && amount < 1e-4)) return amount.toExponential(2);
  return amount >= 99.95 || amount === 0 ? grouped(Math.round(amount)) : amount.toPrecision(3);
}
