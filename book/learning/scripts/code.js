// The bundle with the editor. A page with exercises links it, and any other loads it when asked.

import { EXERCISE } from "./cells.js";
import { mountExample } from "./example.js";
import { mountExercise } from "./exercise.js";
import { Python } from "./python.js";

/** @param {Record<string, any>} library the editor's exports @param {string} workerPath */
export function startCode(library, workerPath) {
  const tools = { library, python: new Python(workerPath) };
  for (const cell of document.querySelectorAll(EXERCISE)) mountExercise(cell, tools);
  globalThis.floatbookMountExample = (cell) => mountExample(cell, tools);
}
