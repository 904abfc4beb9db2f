import { answerField, helpLine, verdictLine } from "./answer_field.js";
import { button } from "./controls.js";
import { fill, h, mount } from "./dom.js";
import { mark } from "./marking.js";
import { NOT_SAVED, skipTestSlot } from "./progress.js";

/** @param {{model: import("./dom.js").Model, el: HTMLElement}} host */
function render({ model, el }) {
  const questions = model.get("questions");
  const progress = skipTestSlot(model.get("chapter"), model.store);
  let items = [];
  const update = (changes) => {
    warning.hidden = progress.update({ unfolded: fold.open, ...changes });
  };

  /** An answer left out is one that the reader does not know. */
  const markItem = ({ kind, variant }, entry) => {
    const result = mark(kind, variant, entry);
    const leftOut = result.verdict === "unclear" && !entry.trim();
    return leftOut ? { verdict: "wrong", note: "You left this one out." } : result;
  };

  const submit = (/** @type {Event} */ event) => {
    event.preventDefault();
    const results = items.map((item) => markItem(item, item.field.entry()));
    const unclear = results.map((result) => result.verdict === "unclear" && result);
    items.forEach((item, index) => {
      fill(item.feedback, unclear[index] && verdictLine(unclear[index]));
    });
    if (unclear.some(Boolean)) {
      fill(outcome, "Nothing is marked yet: one of your answers needs another look.");
      return items[unclear.findIndex(Boolean)].field.focus();
    }
    update({
      entries: Object.fromEntries(items.map(({ id, field }) => [id, field.entry()])),
      marked: true,
      passed: progress.read().passed || results.every(({ verdict }) => verdict === "right"),
    });
    draw();
    actions.focus();
  };
  const retry = () => {
    update({ attempt: progress.read().attempt + 1, entries: {}, marked: false });
    draw();
    items[0].field.focus();
  };
  /** Enter moves on, so that it does not hand in a test that is half done. */
  const moveOn = (/** @type {KeyboardEvent} */ event) => {
    const next = items[items.findIndex(({ field }) => field.el.contains(event.target)) + 1];
    if (event.key !== "Enter" || !next) return;
    event.preventDefault();
    event.stopPropagation();
    next.field.focus();
  };

  const draw = () => {
    const { attempt, entries, unfolded, marked, passed } = progress.read();
    fold.open = unfolded;
    let right = 0;
    items = questions.map(({ id, kind, variants }) => {
      const variant = variants[attempt % variants.length] ?? variants[0];
      const entry = String(entries[id] ?? "");
      const feedback = h("div.fb-feedback", { "aria-live": "polite" });
      if (marked) {
        const result = markItem({ kind, variant }, entry);
        if (result.verdict === "right") right += 1;
        const worked = result.verdict !== "right" && helpLine("Worked answer", variant.worked);
        fill(feedback, verdictLine(result), worked);
      }
      const keep = (typed) => update({ entries: { ...progress.read().entries, [id]: typed } });
      const field = answerField(kind, variant, entry, marked, keep);
      return { id, kind, variant, feedback, field };
    });
    fill(
      list,
      items.map(({ field, feedback }) => h("li", {}, field.el, feedback)),
    );
    const allRight = marked && right === items.length;
    const advice = allRight ? "You can skip this chapter." : "This chapter has something for you.";
    const earlier = passed && !allRight ? " Your earlier pass still counts." : "";
    fill(outcome, marked && `${right} of ${items.length} right. ${advice}${earlier}`);
    const next = document.querySelector(".fb-turn a[rel=next]");
    fill(
      actions,
      !marked && h("button.fb-button.fb-primary", { type: "submit" }, "Mark my answers"),
      allRight && next && h("a.fb-button.fb-primary", { href: next.href }, "Next chapter"),
      marked && button("Take it again", retry),
    );
    fill(
      summary,
      h(
        "b",
        {},
        passed ? `✓ Skip test passed${allRight ? "" : " earlier"}.` : "Know this already?",
      ),
      passed
        ? " This chapter counts as done."
        : ` Get ${items.length} questions right and skip it.`,
    );
    card.dataset.state = passed ? "right" : "open";
  };

  const summary = h("summary");
  const list = h("ol.fb-test-items");
  list.addEventListener("keydown", moveOn, { capture: true });
  const outcome = h("p.fb-title", { role: "status" });
  const actions = h("div.fb-row.fb-actions", { tabindex: -1 });
  const warning = h("p.fb-note", { hidden: true }, NOT_SAVED);
  const form = h("form.fb-form", { onsubmit: submit }, list, outcome, actions, warning);
  const keepFold = () => fold.open === progress.read().unfolded || update({ unfolded: fold.open });
  const fold = h("details", { ontoggle: keepFold }, summary, form);
  const { card } = mount(el, "Skip test", fold);
  card.classList.add("fb-skip-test");
  draw();
  return progress.watch(draw);
}

export default { render };
