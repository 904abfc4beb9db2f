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
  let open;
  // Colab gives each cell a document of its own, so there only storage tells of an answer.
  const storedAsAnswered = () => questionSlot(model.get("until")).read().answered;

  const reveal = () => {
    open = true;
    const hadFocus = el.contains(document.activeElement);
    fill(el, hadFocus && h("span.fb-note", {}, "Revealed."));
    if (hadFocus) el.focus();
    redraw();
  };
  const reset = () => {
    const answered = `[data-answered="${CSS.escape(model.get("until"))}"]`;
    open = !model.get("hide") || storedAsAnswered() || Boolean(document.querySelector(answered));
    const note = model.get("until")
      ? "Predict first: values marked ? appear when you answer the question."
      : "Predict the values marked ? before you look.";
    fill(el, !open && [h("span.fb-note", {}, note), button("Reveal now", reveal)]);
  };
  const onAnswer = (event) => {
    if (!open && event.detail.id === model.get("until")) reveal();
  };

  reset();
  for (const trait of ["hide", "until"]) {
    model.on(`change:${trait}`, () => {
      reset();
      redraw();
    });
  }
  const listening = new AbortController();
  const options = { signal: listening.signal };
  document.addEventListener("floatbook:answered", onAnswer, options);
  addEventListener("storage", () => !open && storedAsAnswered() && reveal(), options);
  return {
    el,
    hides: (part) => !open && part === model.get("hide"),
    stop: () => listening.abort(),
  };
}

/** @returns {HTMLElement} what stands in for a concealed value */
export function mask() {
  return h("span.fb-mask", { role: "img", "aria-label": "hidden" }, "?");
}
