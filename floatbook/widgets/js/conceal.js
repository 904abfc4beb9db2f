import { button } from "./controls.js";
import { fill, h } from "./dom.js";
import { questionSlot } from "./progress.js";

/**
 * Follows a lab's `hide` and `until` traits. Put `el` in the card: it offers to reveal the part.
 * @param {import("./dom.js").Model} model
 * @param {() => void} redraw
 * @returns {{el: HTMLElement, hides: (part: string) => boolean, stop: () => void}}
 */
export function concealment(model, redraw) {
  const el = h("div.fb-concealment", { tabindex: -1 });
  let askedToSee = Boolean(model.keeps("revealed", () => askedToSee));
  let open;
  let stopWatching;
  const question = () => questionSlot(model.get("until"), model.store);

  const reveal = () => {
    open = true;
    const hadFocus = el.contains(document.activeElement);
    fill(el, hadFocus && h("span.fb-note", {}, "Revealed."));
    if (hadFocus) el.focus();
    redraw();
  };
  const revealNow = () => {
    askedToSee = true;
    reveal();
  };
  const reset = () => {
    open = !model.get("hide") || askedToSee || question().read().answered;
    const note = model.get("until")
      ? "Predict first: values marked ? appear when you answer the question."
      : "Predict the values marked ? before you look.";
    fill(el, !open && [h("span.fb-note", {}, note), button("Reveal now", revealNow)]);
    stopWatching?.();
    stopWatching = question().watch(() => !open && question().read().answered && reveal());
  };

  reset();
  for (const trait of ["hide", "until"]) {
    model.on(`change:${trait}`, () => {
      askedToSee = false;
      reset();
      redraw();
    });
  }
  return {
    el,
    hides: (part) => !open && part === model.get("hide"),
    stop: () => stopWatching(),
  };
}

/** @returns {HTMLElement} what stands in for a concealed value */
export function mask() {
  return h("span.fb-mask", { role: "img", "aria-label": "hidden" }, "?");
}
