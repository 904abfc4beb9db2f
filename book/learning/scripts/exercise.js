// Turns an exercise cell into an editor that runs the reader's code and shows the checker's report.

import { button } from "../../../floatbook/widgets/js/controls.js";
import { fill, h } from "../../../floatbook/widgets/js/dom.js";
import { bookCode, draftOf, importsOf } from "./cells.js";
import { mountCode } from "./code_card.js";
import { exerciseName, exerciseSlot } from "./steps.js";

/** @param {HTMLElement} cell @param {import("./code_card.js").Tools} tools */
export function mountExercise(cell, tools) {
  const name = exerciseName(cell);
  const scaffold = bookCode(cell);
  const progress = exerciseSlot(name);
  const draft = draftOf(cell);

  const onResult = ({ reports, error }, /** @type {string} */ code) => {
    if (reports.some((report) => report.name === name && report.status === "passed")) {
      progress.update({ passed: true, solution: code });
    }
    if (error || reports.length) return null;
    const call = h("code", {}, `check(${name})`);
    return h("p.fb-run-note", {}, "Your code ran. End it with ", call, " to have it checked.");
  };
  const onDraw = () => {
    const { passed, solution } = progress.read();
    const solved = passed && (solution ? solution === draft.code() : draft.edited());
    card.dataset.state = solved ? "right" : "open";
    fill(title, "Exercise", passed && h("span", {}, solved ? " · ✓ solved" : " · solved earlier"));
    resetButton.setAttribute("aria-disabled", !draft.edited());
  };
  // A worked solution leaves out the imports, and may be pasted over them.
  const above = () => importsOf(scaffold);

  const title = h("p.fb-exercise-title");
  const resetButton = button("Reset", () => draft.edited() && code.replace(scaffold));
  const card = h(
    "div.fb-card.fb-code.fb-exercise",
    { role: "group", "aria-label": `Exercise: ${name}` },
    title,
  );
  fill(cell, card);
  const label = `Python code of ${name}`;
  const code = mountCode(card, tools, { label, draft, above, resetButton, onResult, onDraw });
}
