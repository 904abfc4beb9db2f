// What counts as a word, for the search page and for the page that marks what was found.

/** A dotted name, a name with underscores, and a number such as 0.1 or 1e-8 are each one word. */
const WORD = /\d+(?:\.\d+)?e-\d+|\d{1,3}(?:,\d{3})+(?!\d)|[\p{L}\d_]+(?:\.[\p{L}\d_]+)*/gu;

/** @param {string} text @returns {string[]} */
export const wordsOf = (text) => text.match(WORD) ?? [];

/** `np.isclose` is also found as `isclose`, and `GradScaler` or `log_softmax` by either half. */
export function partsOf(/** @type {string} */ word) {
  if (/^\d/.test(word)) return [word];
  const names = word.split(".");
  const tails = names.map((_, start) => names.slice(start).join("."));
  return [
    ...new Set([...tails, ...names, ...word.split(/[._]|(?<=[a-z]{2})(?=[A-Z][a-z])/)]),
  ].filter(Boolean);
}

/**
 * Where the words stand in a text.
 * @param {string} text @param {(part: string) => boolean} wanted
 * @returns {{word: string, start: number, end: number}[]}
 */
export function placesOf(text, wanted) {
  return [...text.matchAll(WORD)].flatMap((match) => {
    const word = partsOf(match[0]).find(wanted);
    if (!word) return [];
    const start = match.index + match[0].lastIndexOf(word);
    return [{ word, start, end: start + word.length }];
  });
}
