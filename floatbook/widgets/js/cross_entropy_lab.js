import { concealment } from "./conceal.js";
import { select } from "./controls.js";
import { brief } from "./decimal.js";
import { fill, h, mount, save, watch } from "./dom.js";
import { roundTo } from "./float.js";
import {
  math,
  result,
  scoreInputs,
  scoresOf,
  shown,
  showWays,
  storageNote,
  tolerance,
  verdict,
} from "./scores.js";
import { exactLoss, lossSteps } from "./softmax_steps.js";

/** @typedef {import("./float.js").Format} Format */

const EXAMPLES = {
  Ordinary: { scores: [1, 2], target: 0, format: "float32" },
  "Confidently wrong": { scores: [0, 20], target: 0, format: "float16" },
  "Large scores": { scores: [1000, 1001], target: 0, format: "float16" },
  "Huge tie": { scores: [1e8, 1e8], target: 0, format: "float32" },
  "Confidently right": { scores: [20, 0], target: 0, format: "float32" },
};
const WAYS = {
  plain: ["Log of softmax", "−ln(p_t)"],
  lse: ["Log-sum-exp", "lse − z_t"],
  better: ["The better form", "ln(sum) − (z_t − max)"],
  log1p: ["With log1p", "log1p(rest) − (z_t − max)"],
};
const TRAITS = ["scores", "target", "format"];
const TERMS =
  "z_t is the target’s score. “sum” adds e^(z − max) over all scores; “rest” leaves out the largest one’s 1. Every step is rounded to the format.";

/** @param {{model: import("./dom.js").Model, el: HTMLElement}} host */
function render({ model, el }) {
  // Two traits change one after the other, so the target can be out of range for a moment.
  const targetIn = (scores) => Math.min(model.get("target"), scores.length - 1);
  const inputs = scoreInputs(model, EXAMPLES, (scores) => ({ target: targetIn(scores) }));
  const targets = select("Target", [], (index) => save(model, { target: Number(index) }));
  const panels = h("div.fb-columns.fb-losses.fb-results");
  const reference = h("p.fb-results");
  let summary = "";

  const draw = () => {
    const [given, format] = [scoresOf(model), model.get("format")];
    const target = targetIn(given);
    const exact = exactLoss(given, target);
    const hidesAll = secret.hides("losses");
    const ways = Object.entries(lossSteps(given, target, format)).map(([name, steps]) => {
      const hidden = hidesAll || secret.hides(name);
      const loss = steps.at(-1)[1];
      const judged = hidden ? null : judge(name, loss, exact, format, steps);
      const answer = `${WAYS[name][0]}: ${shown(loss, format)}`;
      return { work: table(WAYS[name], steps, format, hidden), answer, judged };
    });
    inputs.update();
    const options = given.map((score, t) => h("option", { value: t }, `${t}: ${brief(score)}`));
    fill(targets.el.querySelector("select"), options);
    targets.set(target);
    summary = showWays(panels, ways);
    const note = storageNote(given, format);
    const storedScores = given.map((score) => roundTo(score, format));
    const storedLoss = brief(exactLoss(storedScores, target), 7);
    fill(
      reference,
      "Exact loss: ",
      h("b.fb-number", {}, result(exact, brief(exact, 7), { hidden: hidesAll })),
      note && !hidesAll && h("span.fb-storage", {}, `${note} Their exact loss is ${storedLoss}.`),
    );
  };
  const secret = concealment(model, draw);
  const { announce } = mount(
    el,
    "Cross-entropy lab",
    h("div.fb-row", {}, inputs.controls[0], targets.el, inputs.controls[1]),
    inputs.examples,
    reference,
    panels,
    h("p.fb-note", {}, math(TERMS)),
    secret.el,
  );
  watch(model, TRAITS, draw, () => announce(summary));
  return secret.stop;
}

/** @type {(way: string[], steps: [string, number][], format: Format, hidden: boolean) => HTMLElement} */
function table([title, formula], steps, format, hidden) {
  const rows = steps.map(([name, value]) => {
    const text = result(value, shown(value, format, 7), { hidden, vanished: name === "p_t" });
    return h("tr", {}, h("th", { scope: "row" }, math(name)), h("td", {}, text));
  });
  const caption = h("caption", {}, title, " ", h("span.fb-formula", {}, math(formula)));
  return h("table.fb-table", {}, caption, h("tbody", {}, rows));
}

/**
 * @param {string} way
 * @param {number} loss
 * @param {number} exact
 * @param {Format} format
 * @param {[string, number][]} steps
 */
function judge(way, loss, exact, format, steps) {
  if (Number.isNaN(exact)) return verdict(false, "No loss exists", "for these scores.");
  const error = Math.abs(loss - exact) / exact;
  if (loss === exact || error <= tolerance(format)) {
    return verdict(true, "Right,", "to within rounding.");
  }
  if (loss === 0 && roundTo(exact, format) === 0) {
    return verdict(true, "As near as can be.", `The exact loss is too small for ${format.name}.`);
  }
  if (way === "plain" && steps[2][1] === 0) {
    return verdict(false, "Underflow.", math("p_t became 0, and ln 0 is −inf."));
  }
  if (!Number.isFinite(loss))
    return verdict(false, "Overflow.", `A step does not fit in ${format.name}.`);
  if (loss === 0) return verdict(false, "The loss has vanished.");
  return verdict(false, Number.isFinite(error) ? `Off by ${brief(100 * error, 2)}%.` : "Wrong.");
}

export default { render };
