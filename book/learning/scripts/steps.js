// The page's questions and exercises, in reading order, and how far the reader is with them.

import { questionSlot, skipTestSlot, slot } from "../../../floatbook/widgets/js/progress.js";

/** @param {string} page as Sphinx names it, "notebooks/01_bits" */
export const chapterOf = (page) => page.split("/").pop();

const chapter = chapterOf(document.documentElement.dataset.page);

/** `code` counts only if `edited`. Reset last replaced `previous`, and `older` before that. */
const DRAFT = { code: "", edited: false, previous: "", older: [] };

/** `solution` is the code that last passed. */
export const exerciseSlot = (/** @type {string} */ name) =>
  slot(`exercise:${chapter}:${name}`, { ...DRAFT, passed: false, solution: "" });

export const exampleSlot = (/** @type {string} */ name) =>
  slot(`example:${chapter}:${name}`, DRAFT);

/** Whether the reader has asked to see what gives this question away. */
export const shownSlot = (/** @type {string} */ id) => slot(`shown:${id}`, { shown: false });

/** The counts let other pages show this one's progress. `skipped` holds the ids of steps. */
export const chapterSlot = (name = chapter) =>
  slot(`chapter:${name}`, { done: 0, total: 0, skipped: [] });

export const passedSkipTest = (name = chapter) => skipTestSlot(name).read().passed;

/** The function that an exercise's last `check` names. @param {HTMLElement} cell */
export function exerciseName(cell) {
  cell.dataset.exercise ??= [
    ...cell.querySelector("pre").textContent.matchAll(/^check\((\w+)/gm),
  ].pop()[1];
  return cell.dataset.exercise;
}

/**
 * @typedef {object} Step
 * @property {"question" | "exercise"} kind
 * @property {string} id
 * @property {HTMLElement} cell
 * @property {() => boolean} isDone
 */

/** @returns {Step[]} */
export function findSteps() {
  return [...document.querySelectorAll("[data-question], .cell.tag_exercise")].map((el) => {
    const cell = el.closest(".cell");
    const id = el.dataset.question ?? exerciseName(cell);
    return el.dataset.question
      ? { kind: "question", id, cell, isDone: () => questionSlot(id).read().answered }
      : { kind: "exercise", id, cell, isDone: () => exerciseSlot(id).read().passed };
  });
}
