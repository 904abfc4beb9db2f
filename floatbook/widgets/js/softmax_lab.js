import { concealment } from "./conceal.js";
import { about, brief } from "./decimal.js";
import { fill, h, mount, watch } from "./dom.js";
import { decode, FLOAT64, maxCode } from "./float.js";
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
import { softmaxSteps } from "./softmax_steps.js";

/** @typedef {import("./float.js").Format} Format */
/** @typedef {ReturnType<typeof softmaxSteps>} Steps */

const EXAMPLES = {
  "1, 2": { scores: [1, 2] },
  "1000, 1001": { scores: [1000, 1001] },
  "−1000, −999": { scores: [-1000, -999] },
  "10, 12": { scores: [10, 12] },
  "2, 1, −inf": { scores: [2, 1, -Infinity] },
};
const WAYS = {
  plain: { title: "Plain", shift: false, columns: ["z", "e^z", "÷ sum"] },
  shifted: { title: "Shifted", shift: true, columns: ["z", "z − max", "e^(z − max)", "÷ sum"] },
};

/** @param {{model: import("./dom.js").Model, el: HTMLElement}} host */
function render({ model, el }) {
  const inputs = scoreInputs(model, EXAMPLES);
  const panels = h("div.fb-columns.fb-results");
  const reference = h("p.fb-results");
  let summary = "";

  const draw = () => {
    const [given, format] = [scoresOf(model), model.get("format")];
    const exact = softmaxSteps(given, FLOAT64, true).shares;
    const ways = Object.entries(WAYS).map(([name, way]) => {
      const steps = softmaxSteps(given, format, way.shift);
      const hidden = secret.hides(name);
      const judged = hidden ? null : judge(steps, exact, format);
      const shares = steps.shares.map((share) => shown(share, format, 4)).join(", ");
      return { work: table(way, steps, format, hidden), answer: `${way.title}: ${shares}`, judged };
    });
    inputs.update();
    summary = showWays(panels, ways);
    const hidden = secret.hides("shifted");
    const text = exact.map((share) => brief(share, 4)).join(", ");
    fill(
      reference,
      "Exact softmax: ",
      h("b.fb-number", {}, result(0, text, { hidden })),
      !hidden && h("span.fb-storage", {}, storageNote(given, format)),
    );
  };
  const secret = concealment(model, draw);
  const { announce } = mount(
    el,
    "Softmax lab",
    h("div.fb-row", {}, inputs.controls),
    inputs.examples,
    panels,
    reference,
    h("p.fb-note", {}, "Every step is rounded to the format, and so is each addition of the sum."),
    secret.el,
  );
  watch(model, ["scores", "format"], draw, () => announce(summary));
  return secret.stop;
}

/** @type {(way: typeof WAYS.plain, steps: Steps, format: Format, hidden: boolean) => HTMLElement} */
function table({ title, shift, columns }, steps, format, hidden) {
  const cell = (value, vanished) =>
    h("td", {}, result(value, shown(value, format, 4), { hidden, vanished }));
  const rows = steps.scores.map((score, index) =>
    h(
      "tr",
      {},
      h("th.fb-number", { scope: "row" }, shown(score, format)),
      shift && cell(steps.inputs[index]),
      cell(steps.powers[index], Number.isFinite(score)),
      cell(steps.shares[index]),
    ),
  );
  const headings = columns.map((column) => h("th", { scope: "col" }, math(column)));
  const sumTitle = h("th", { scope: "row", colspan: columns.length - 2 }, "sum");
  return h(
    "table.fb-table.fb-softmax",
    {},
    h("caption", {}, title),
    h("thead", {}, h("tr", {}, headings)),
    h("tbody", {}, rows, h("tr", {}, sumTitle, cell(steps.total, true), h("td"))),
  );
}

/** Names the first step that went wrong. @type {(steps: Steps, exact: number[], format: Format) => HTMLElement} */
function judge({ scores, powers, inputs, total, shares }, exact, format) {
  const worst = Math.max(...shares.map((share, index) => Math.abs(share - exact[index])));
  if (worst <= tolerance(format) / 2) return verdict(true, "Right,", "to within rounding.");
  const limit = `${format.name} ends at ${about(decode(maxCode(format), format), 4)}`;
  const overflowed = powers.findIndex((power) => !Number.isFinite(power));
  if (scores.some((score) => Number.isNaN(score) || score === Infinity)) {
    return verdict(false, "Lost from the start.", "A score is inf or NaN before the first step.");
  }
  if (scores.every((score) => score === -Infinity)) {
    return verdict(false, "Nothing to share out.", "Every score is −inf.");
  }
  if (overflowed >= 0 && inputs[overflowed] > 0) {
    const power = math(`e^(${shown(inputs[overflowed], format)})`);
    const sequel = total === Infinity ? ", and inf ÷ inf is NaN." : ".";
    return verdict(false, "Overflow.", [`${limit}, so `, power, ` does not fit${sequel}`]);
  }
  if (!Number.isFinite(total))
    return verdict(false, "Overflow", `on the way to the sum: ${limit}.`);
  if (total === 0)
    return verdict(false, "Underflow.", "Every exponential is 0, and 0\u00a0÷\u00a00 is NaN.");
  return verdict(false, `Off by ${brief(worst, 2)},`, "with no inf or NaN to warn you.");
}

export default { render };
