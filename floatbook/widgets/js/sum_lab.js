import { concealment } from "./conceal.js";
import { button, presets, select, textField } from "./controls.js";
import { brief, digitsFor } from "./decimal.js";
import { fill, h, mount, save, watch } from "./dom.js";
import { roundTo } from "./float.js";
import { formatList } from "./format_picker.js";
import { readScores, result, spokenVerdict, verdict } from "./scores.js";
import { plainText } from "./stored_number.js";
import { addUp, exactSum } from "./sum_steps.js";
import { additionTable, sumChart } from "./sum_views.js";

/** @typedef {import("./dom.js").Model} Model */

const MOST_LISTED = 12;
const TRAITS = ["terms", "format", "accumulator", "method"];
/** @type {Record<string, (terms: number[]) => number[]>} */
const ORDERS = {
  Reverse: (terms) => terms.toReversed(),
  "Small first": (terms) => terms.toSorted((a, b) => Math.abs(a) - Math.abs(b)),
  "Large first": (terms) => terms.toSorted((a, b) => Math.abs(b) - Math.abs(a)),
  Shuffle: (terms) =>
    terms
      .map((term) => [Math.random(), term])
      .sort(([a], [b]) => a - b)
      .map(([, term]) => term),
};

/** @param {{model: Model, el: HTMLElement}} host */
function render({ model, el }) {
  const examples = {
    "Six terms": [256, 1, 1, 1, 1, -256],
    "1000 × 0.1": Array(1000).fill(0.1),
    "1 + 1/2 + … + 1/1000": Array.from({ length: 1000 }, (_, index) => 1 / (index + 1)),
    "A GPT-2 output": model.get("gpt2_terms"),
  };
  const put = (terms) => save(model, { terms });
  const field = textField("Terms", (text) => put(readTerms(text)));
  field.el.classList.add("fb-scores");
  const formats = model.get("formats");
  const menus = {
    format: formatList(formats, (format) => save(model, { format }), "Stored in"),
    accumulator: formatList(formats, (accumulator) => save(model, { accumulator }), "Accumulator"),
    method: select("Method", ["running", "pairwise", "compensated"], (method) =>
      save(model, { method }),
    ),
  };
  const chips = presets("Try", Object.keys(examples), (name) => {
    put(examples[name]);
    draw();
  });
  const orders = presets("Order", Object.keys(ORDERS), (name) =>
    put(ORDERS[name](model.get("terms"))),
  );
  const movable = movableTerms(model);
  const [work, outcome] = [h("div"), h("div.fb-sum-outcome")];
  let summary = "";

  const draw = () => {
    const [terms, format, accumulator, method] = TRAITS.map((trait) => model.get(trait));
    const stored = terms.map((term) => roundTo(term, format));
    const { total, additions } = addUp(stored, accumulator, method);
    const [exact, hidden] = [exactSum(stored), secret.hides("result")];
    const digits = digitsFor(accumulator) + 1;
    const listed = terms.length <= MOST_LISTED;
    field.set(listed ? terms.map(plainText).join(", ") : "");
    field.input.placeholder = listed ? "" : `${terms.length} terms`;
    for (const [trait, menu] of Object.entries(menus)) menu.set(model.get(trait));
    chips.set(Object.keys(examples).find((name) => `${examples[name]}` === `${terms}`));
    movable.set(listed ? terms : []);
    fill(
      work,
      listed
        ? additionTable(additions, digits, hidden)
        : sumChart(stored, { accumulator, method, additions, hidden }),
    );
    const judged = !hidden && judge(total, exact, accumulator);
    fill(
      outcome,
      h("p", {}, "Sum: ", h("b.fb-number", {}, result(total, brief(total, digits), { hidden }))),
      h("p", {}, "Exact sum of the stored terms: ", h("b.fb-number", {}, brief(exact, digits))),
      judged,
    );
    summary = hidden ? "" : `Sum: ${brief(total, digits)}. ${spokenVerdict(judged)}`;
  };
  const secret = concealment(model, draw);
  const { announce } = mount(
    el,
    "Sum lab",
    h(
      "div.fb-row",
      {},
      field.el,
      Object.values(menus).map((menu) => menu.el),
    ),
    chips.el,
    orders.el,
    h("div.fb-panel.fb-results", {}, movable.el, work, outcome),
    secret.el,
  );
  watch(model, TRAITS, draw, () => announce(summary));
  return secret.stop;
}

/** @type {(text: string) => number[]} */
function readTerms(text) {
  const terms = readScores(text, "Term");
  if (!terms.every(Number.isFinite)) throw new RangeError("Every term must be finite.");
  return terms;
}

/** @type {(model: Model) => import("./controls.js").Control<number[]>} */
function movableTerms(model) {
  const move = (from, to) => {
    const terms = model.get("terms");
    const place = Math.max(0, Math.min(to, terms.length - 1));
    save(model, { terms: terms.toSpliced(from, 1).toSpliced(place, 0, terms[from]) });
    buttons[place].focus();
  };
  const buttons = Array.from({ length: MOST_LISTED }, (_, index) =>
    button("", () => move(index, Infinity), {
      class: "fb-number",
      onkeydown: (event) => {
        const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
        if (!step) return;
        event.preventDefault();
        move(index, index + step);
      },
    }),
  );
  const el = h(
    "div.fb-terms.fb-screen-only",
    { role: "group", "aria-label": "Order of addition" },
    buttons,
    h("p.fb-note", {}, "Press a term to send it to the end, or move it with ← and →."),
  );
  const set = (terms) => {
    el.hidden = !terms.length;
    buttons.forEach((each, index) => {
      each.hidden = index >= terms.length;
      fill(each, !each.hidden && brief(terms[index]));
    });
  };
  return { el, set };
}

/** @type {(total: number, exact: number, accumulator: import("./float.js").Format) => HTMLElement} */
function judge(total, exact, accumulator) {
  if (!Number.isFinite(total)) return verdict(false, "Overflow.", "A number did not fit.");
  if (total === exact) return verdict(true, "Exact.");
  if (total === roundTo(exact, accumulator)) {
    return verdict(true, "Right.", `No ${accumulator.name} value is nearer.`);
  }
  const error = Math.abs(total - exact);
  const share = exact ? `That is ${brief((100 * error) / Math.abs(exact), 2)}% of the sum.` : "";
  const isSmall = error <= Math.abs(exact) * Math.max(1e-5, 2 ** -accumulator.mantissaBits);
  return verdict(isSmall, `${isSmall ? "Close: off" : "Off"} by ${brief(error, 3)}.`, share);
}

export default { render };
