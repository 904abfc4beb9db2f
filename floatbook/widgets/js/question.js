import { answerField, helpLine, verdictLine } from "./answer_field.js";
import { button } from "./controls.js";
import { fill, h, mount } from "./dom.js";
import { mark } from "./marking.js";
import { NOT_SAVED, questionSlot } from "./progress.js";

const TRIES = 3;

/** @param {{model: import("./dom.js").Model, el: HTMLElement}} host */
function render({ model, el }) {
  const { id, kind, variants } = model.get("question");
  const progress = questionSlot(id, model.store);
  let record = progress.read();
  let field;
  const variant = () => variants[record.variant] ?? variants[0];
  /** A record of Floatbook 0.1.0 has only the last try, as its `entry`. */
  const tried = () =>
    record.wrong > 0 && !record.tried.length ? [record.entry.trim()] : record.tried.map(String);
  const isLastTry = () => record.entry.trim() === tried().at(-1);

  const update = (changes) => {
    warning.hidden = progress.update({ tried: tried(), ...changes });
    record = progress.read();
  };
  const keepEntry = (/** @type {string} */ entry) => {
    const wasLastTry = isLastTry();
    update({ entry });
    if (isLastTry() !== wasLastTry) drawFeedback();
  };

  const check = (/** @type {Event} */ event) => {
    event.preventDefault();
    const entry = field.entry();
    const result = mark(kind, variant(), entry);
    if (result.verdict === "right") return finish({ entry, state: "right" });
    if (result.verdict === "unclear") return drawFeedback(result);
    // The same answer again costs no try.
    const others = tried().filter((each) => each !== entry.trim());
    const wrong = record.wrong + Number(others.length === tried().length);
    update({ entry, wrong, tried: [...others, entry.trim()] });
    if (wrong >= TRIES) finish({ state: "shown" });
    else drawFeedback();
  };
  const finish = (changes) => {
    update({ ...changes, answered: true });
    draw();
    actions.focus({ preventScroll: true });
  };
  const askAgain = () => {
    const next = (record.variant + 1) % variants.length;
    update({ variant: next, entry: "", wrong: 0, tried: [], hinted: false, state: "open" });
    draw();
    field.focus();
  };
  const showHint = () => {
    update({ hinted: true });
    drawFeedback();
  };

  /** The mark of the last try. A question edited since then never turns right into wrong. */
  const storedMark = () => {
    if (record.state === "right") return { verdict: "right" };
    const result = tried().length > 0 && mark(kind, variant(), tried().at(-1));
    return result.verdict === "wrong" ? result : null;
  };
  const drawFeedback = (result = storedMark()) => {
    const open = record.state === "open";
    const hinted = record.hinted || record.wrong > 1 || (record.wrong > 0 && !storedMark()?.reason);
    fill(
      feedback,
      result && verdictLine(result, isLastTry() ? undefined : "Your last try was not right."),
      open && hinted && helpLine("Hint", variant().hint),
      !open && helpLine("Worked answer", variant().worked),
    );
  };
  const draw = () => {
    const open = record.state === "open";
    field = answerField(kind, variant(), record.entry, !open, keepEntry);
    fill(question, field.el);
    fill(
      actions,
      open && h("button.fb-button.fb-primary", { type: "submit" }, "Check"),
      open && button("Hint", showHint),
      open && button("Show the answer", () => finish({ state: "shown" })),
      !open && button(variants.length > 1 ? "Another one" : "Try it again", askAgain),
    );
    drawFeedback();
    card.dataset.state = record.state;
    if (record.answered && !el.dataset.answered) {
      el.dataset.answered = id;
      document.dispatchEvent(new CustomEvent("floatbook:answered", { detail: { id } }));
    }
  };

  const question = h("div");
  const feedback = h("div.fb-feedback", { "aria-live": "polite" });
  const actions = h("div.fb-row.fb-actions", { tabindex: -1 });
  const warning = h("p.fb-note", { hidden: true }, NOT_SAVED);
  const form = h("form.fb-form", { onsubmit: check }, question, feedback, actions, warning);
  const { card } = mount(el, "Question", h("p.fb-eyebrow", {}, "Question"), form);
  card.classList.add("fb-question");
  card.dataset.question = id;
  draw();
  return progress.watch(() => {
    record = progress.read();
    draw();
  });
}

export default { render };
