import { showDoneMarks } from "./done_marks.js";
import { offerExamples } from "./examples.js";
import { guidedMode } from "./guided.js";
import { markWordsSought } from "./marks.js";
import { shortcutList } from "./shortcuts.js";
import { hideSpoilers } from "./spoilers.js";
import { findSteps } from "./steps.js";

/** @param {string[]} editorFiles from the book's root */
export function startPage(editorFiles) {
  const steps = findSteps();
  hideSpoilers();
  offerExamples(editorFiles);
  document.querySelector(".fb-tools").prepend(guidedMode(steps), shortcutList());
  showDoneMarks(steps);
  markWordsSought();
}
