// Guess first: an output or figure that gives a question away waits for the reader's answer.

import { h } from "../../../floatbook/widgets/js/dom.js";
import { onProgress, questionSlot } from "../../../floatbook/widgets/js/progress.js";
import { arrivedBySearch, onLink } from "./arrival.js";
import { shownSlot } from "./steps.js";

export function hideSpoilers() {
  if (arrivedBySearch()) return;
  for (const cell of document.querySelectorAll('.cell[class*="tag_until-"]')) conceal(cell);
}

/** @param {HTMLElement} cell */
function conceal(cell) {
  const [, id] = cell.className.match(/tag_until-(\S+)/);
  const output = cell.querySelector(".cell_output");
  const earned = () => questionSlot(id).read().answered || shownSlot(id).read().shown;
  if (earned()) return;

  const reveal = () => {
    output.removeAttribute("hidden");
    if (cover.contains(document.activeElement)) {
      output.tabIndex = -1;
      output.focus({ preventScroll: true });
    }
    cover.remove();
  };
  const kind = output.querySelector(".fb-figure") ? "figure" : "output";
  const question = document.querySelector(`[data-question="${CSS.escape(id)}"]`);
  const below =
    question && cell.compareDocumentPosition(question) & Node.DOCUMENT_POSITION_FOLLOWING;
  const onclick = () => shownSlot(id).update({ shown: true });
  const cover = h(
    "p.fb-cover",
    {},
    h("span", {}, `Guess first: this ${kind} answers the question ${below ? "below" : "above"}.`),
    h("button", { type: "button", onclick }, `Show the ${kind}`),
  );
  // The browser's own Find still looks inside, and uncovers what it finds.
  output.setAttribute("hidden", "until-found");
  output.addEventListener("beforematch", reveal);
  output.before(cover);
  onProgress(() => earned() && reveal());
  onLink((target) => target.contains(cell) && reveal());
}
