// The page's code cells: which of them run here, and what the reader has made of each.

import { createDraft } from "./draft.js";
import { exampleSlot, exerciseName, exerciseSlot } from "./steps.js";

export const EXERCISE = ".cell.tag_exercise";
export const EXAMPLE = `.cell:has(> .cell_input):not(${EXERCISE})`;
/** An example that is tagged with a library that the page's Python lacks. */
export const NEEDS_NOTEBOOK = '[class*="tag_needs-"]';

/** The cell's code as printed, which an editor may since have replaced. @param {HTMLElement} cell */
export function bookCode(cell) {
  cell.dataset.code ??= cell.querySelector("pre").textContent.trimEnd();
  return cell.dataset.code;
}

/** @param {string} code @returns {string[]} */
export const importsOf = (code) => code.match(/^(import|from) .*/gm) ?? [];

/** @param {HTMLElement} cell @returns {import("./draft.js").Draft} */
export function draftOf(cell) {
  const slot = cell.matches(EXERCISE)
    ? exerciseSlot(exerciseName(cell))
    : exampleSlot(exampleName(cell));
  return createDraft(slot, bookCode(cell));
}

/** Its section and its place there, which outlast most edits to a chapter. */
function exampleName(/** @type {HTMLElement} */ cell) {
  const siblings = [...cell.parentElement.children].filter((each) => each.matches(EXAMPLE));
  return `${cell.closest("section").id}:${siblings.indexOf(cell) + 1}`;
}

/** The examples and exercises that run here, down to just before `cell`. */
export function cellsAbove(/** @type {HTMLElement} */ cell) {
  const cells = [...document.querySelectorAll(`${EXERCISE}, ${EXAMPLE}:not(${NEEDS_NOTEBOOK})`)];
  return cells.slice(0, cells.indexOf(cell));
}
