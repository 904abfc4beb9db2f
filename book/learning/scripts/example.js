// Puts an editor in the place of an example's code, and takes it away again.

import { button } from "../../../floatbook/widgets/js/controls.js";
import { fill, h } from "../../../floatbook/widgets/js/dom.js";
import { bookCode, cellsAbove, draftOf, EXAMPLE, importsOf } from "./cells.js";
import { mountCode } from "./code_card.js";

const SLOW = "This can take a minute here, and its figures may differ a little from the book's.";

/**
 * @param {HTMLElement} cell @param {import("./code_card.js").Tools} tools
 * @returns {{open: () => void, focus: () => void}}
 */
export function mountExample(cell, tools) {
  const draft = draftOf(cell);

  const above = () => cellsAbove(cell).map(codeForNames);
  const onResult = ({ failedAbove }) => {
    const cells = cellsAbove(cell);
    const failed = failedAbove.map((place) => cells[place]).find((each) => each.matches(EXAMPLE));
    const changed = cells.findLast((each) => each.matches(EXAMPLE) && draftOf(each).edited());
    return [
      failed && noteOn(failed, "An example above ends in an error, so names may be missing."),
      !failed && changed && noteOn(changed, "This ran after an example that you changed."),
    ];
  };
  const onDraw = ({ hasRun }) => {
    fill(title, "Example", draft.edited() && " · changed by you");
    // The book's output stays for as long as it is true of the code on show.
    cell.classList.toggle("fb-own-output", hasRun || draft.edited());
  };
  const putBack = () => {
    code.replace(bookCode(cell));
    cell.classList.remove("fb-editing");
    cell.querySelector(".fb-change").focus();
  };

  const title = h("p.fb-exercise-title");
  const resetButton = button("Put it back", putBack);
  const card = h("div.fb-card.fb-code", { role: "group", "aria-label": "Example" }, title);
  if (cell.matches(".tag_slow")) card.append(h("p.fb-note", {}, SLOW));
  cell.prepend(card);
  const label = "Python code of this example";
  const code = mountCode(card, tools, { label, draft, above, resetButton, onResult, onDraw });
  return { open: () => cell.classList.add("fb-editing"), focus: code.focus };
}

/** As much of a cell as the ones below it need. @param {HTMLElement} cell */
function codeForNames(cell) {
  const draft = draftOf(cell);
  if (cell.matches(".tag_slow") && !draft.edited()) return importsOf(draft.code()).join("\n");
  return draft.code().replace(/^check\(.*\)$/gm, "");
}

/** @param {HTMLElement} cell @param {string} text */
function noteOn(cell, text) {
  const go = () => {
    cell.scrollIntoView();
    cell.querySelector(cell.matches(".fb-editing") ? "textarea" : ".fb-change").focus();
  };
  return h("p.fb-note.fb-row", {}, text, button("Go to it", go));
}
