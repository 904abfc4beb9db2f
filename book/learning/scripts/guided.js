// Guided mode: the page ends at the first question or exercise that the reader has not dealt with.

import { button } from "../../../floatbook/widgets/js/controls.js";
import { fill, h } from "../../../floatbook/widgets/js/dom.js";
import { onProgress, slot } from "../../../floatbook/widgets/js/progress.js";
import { arrivedBySearch, onLink } from "./arrival.js";
import { chapterSlot, passedSkipTest } from "./steps.js";

/** @typedef {import("./steps.js").Step} Step */

const settings = slot("settings", { guided: false });

/** @param {Step[]} steps @returns {HTMLElement} the switch */
export function guidedMode(steps) {
  const page = document.querySelector(".fb-page");
  /** Steps that a link has led past, for this visit. */
  const linkedPast = new Set(arrivedBySearch() ? steps : []);
  /** @type {Step | undefined} */
  let current;

  const draw = () => {
    const { guided } = settings.read();
    const { skipped } = chapterSlot().read();
    const blocks = (step) => !step.isDone() && !skipped.includes(step.id) && !linkedPast.has(step);
    const next = guided && !passedSkipTest() ? steps.find(blocks) : undefined;
    toggle.setAttribute("aria-checked", guided);
    if (next === current) return;
    if (current && guided) fill(status, "More of the chapter is now shown below.");
    current = next;
    gate.remove();
    for (const el of document.querySelectorAll(".fb-ahead")) el.classList.remove("fb-ahead");
    if (current) closeAfter(current);
  };
  const closeAfter = (/** @type {Step} */ step) => {
    const end = lastPartOf(step);
    for (let el = end; el !== page; el = el.parentElement) {
      for (let later = el.nextElementSibling; later; later = later.nextElementSibling) {
        later.classList.add("fb-ahead");
      }
    }
    const task = step.kind === "question" ? "Answer the question" : "Solve the exercise";
    fill(
      gate,
      h(
        "p",
        {},
        h("b", {}, `Step ${steps.indexOf(step) + 1} of ${steps.length}.`),
        ` ${task} to go on.`,
      ),
      button("Skip this step", () => leave(end, () => skip(step))),
      button("Turn guided mode off", () => leave(end, () => setGuided(false))),
    );
    end.after(gate);
  };
  const skip = (/** @type {Step} */ step) =>
    chapterSlot().update({ skipped: [...chapterSlot().read().skipped, step.id] });
  /** The gate's buttons vanish with it, so the focus moves to where it stood. */
  const leave = (/** @type {HTMLElement} */ end, /** @type {() => void} */ action) => {
    action();
    const resume = h("div", {
      tabindex: -1,
      class: "fb-resume",
      onblur: () => setTimeout(() => resume.remove()),
    });
    end.after(resume);
    resume.focus({ preventScroll: true });
  };
  const setGuided = (/** @type {boolean} */ guided) => {
    linkedPast.clear();
    settings.update({ guided });
    fill(
      status,
      guided ? "Each step now waits for the question before it." : "The whole page is shown.",
    );
  };
  const follow = (/** @type {HTMLElement} */ target) => {
    const wasAhead = target.closest(".fb-ahead");
    for (const step of steps) {
      const order = lastPartOf(step).compareDocumentPosition(target);
      if (order === Node.DOCUMENT_POSITION_FOLLOWING) linkedPast.add(step);
    }
    draw();
    if (wasAhead) target.scrollIntoView();
  };

  const gate = h("div.fb-gate", { role: "group", "aria-label": "Guided mode" });
  const status = h("div.fb-unseen", { role: "status" });
  const toggle = h(
    "button.fb-tool.fb-guided",
    {
      type: "button",
      role: "switch",
      title: "Show each step only when the question before it is answered",
      onclick: () => setGuided(!settings.read().guided),
    },
    h("span.fb-switch", { "aria-hidden": "true" }),
    "Guided",
  );
  document.querySelector("main").append(status);
  onLink(follow);
  draw();
  onProgress(draw);
  return toggle;
}

/** An exercise's folded hints and solution belong to it. @param {Step} step */
function lastPartOf({ kind, cell }) {
  let last = cell;
  while (kind === "exercise" && last.nextElementSibling?.matches(".fb-fold")) {
    last = last.nextElementSibling;
  }
  return last;
}
