import { concealment } from "./conceal.js";
import { button, select } from "./controls.js";
import { brief } from "./decimal.js";
import { fill, h, mount, save, watch } from "./dom.js";
import { FLOAT64 } from "./float.js";
import { onlineSteps } from "./online_steps.js";
import { math, result, scoreInputs, scoresOf, storageNote, tolerance, verdict } from "./scores.js";

/** @typedef {import("./online_steps.js").Step} Step */
/** @typedef {import("./float.js").Format} Format */

const TRAITS = ["scores", "format", "tile", "step", "bug"];
const EXAMPLES = {
  "Peak in the middle": { scores: [1, 2, 4, 3, 0, 2] },
  Rising: { scores: [0, 1, 2, 3, 4, 5, 6, 7] },
  Huge: { scores: [1, 2, 1000, 1001] },
  "Masked, then low": { scores: [-Infinity, -Infinity, -200, -201] },
};
const BUGS = [
  ["none", "none"],
  ["no_rescaling", "no rescaling"],
  ["no_guard", "no guard for −inf"],
  ["zero_start", "maximum starts at 0"],
];

/** @param {{model: import("./dom.js").Model, el: HTMLElement}} host */
function render({ model, el }) {
  const inputs = scoreInputs(model, EXAMPLES, () => ({ step: 1 }));
  const sizes = select("Tile size", ["1", "2", "3", "4"], (size) =>
    save(model, { tile: Number(size), step: 1 }),
  );
  const bugs = select("Bug", BUGS, (bug) => save(model, { bug }));
  let [place, count, summary] = [1, 1, ""];
  const go = (by) => save(model, { step: Math.max(1, Math.min(place + by, count)) });
  const back = button("Back", () => go(-1));
  const next = button("Next tile", () => go(1), { class: "fb-primary" });
  const [tiles, work, ending] = [h("div.fb-tiles"), h("div"), h("div")];

  const draw = () => {
    const [given, format] = [scoresOf(model), model.get("format")];
    const [size, bug] = [model.get("tile"), model.get("bug")];
    const steps = onlineSteps(given, format, size, bug);
    count = steps.length;
    place = Math.min(model.get("step"), count);
    const step = steps[place - 1];
    const hidden = place > 1 && secret.hides("rescaling");
    inputs.update();
    sizes.set(String(size));
    bugs.set(bug);
    back.setAttribute("aria-disabled", place === 1);
    next.setAttribute("aria-disabled", place === count);
    fill(
      tiles,
      steps.map(({ tile }, index) =>
        h(
          "div.fb-tile",
          { "aria-current": index === place - 1 && "step" },
          tile.map((score, within) => bar(score, step.parts[index * size + within], hidden)),
        ),
      ),
    );
    const title = `Tile ${place} of ${count}`;
    fill(work, arithmetic(title, step, { bug, hidden, isFirst: place === 1 }));
    fill(ending, place === count && !hidden && judge(step.shares, given, format));
    const state = `Maximum ${brief(step.top)}, sum ${hidden ? "hidden" : brief(step.total, 3)}.`;
    summary = `${title}. ${state} ${ending.textContent}`;
  };
  const secret = concealment(model, draw);
  const { announce } = mount(
    el,
    "Online softmax lab",
    h("div.fb-row", {}, inputs.controls, sizes.el, bugs.el),
    inputs.examples,
    h(
      "div.fb-panel.fb-results",
      {},
      tiles,
      h("p.fb-note", {}, "Each bar is a score's exponential. Only their sum is kept."),
      h("div.fb-row", {}, back, next),
      work,
      ending,
    ),
    secret.el,
  );
  watch(model, TRAITS, draw, () => announce(summary));
  return secret.stop;
}

/** @type {(score: number, part: number | undefined, hidden: boolean) => HTMLElement} */
function bar(score, part, hidden) {
  const isRead = part !== undefined;
  const height = isRead && !hidden ? Math.min(part || 0, 1) : 0;
  return h(
    "div.fb-part",
    {},
    h("span.fb-note", {}, isRead && result(part, brief(part, 2), { hidden })),
    h("span.fb-part-bar", { style: `--fb-part: ${height}` }),
    h("b.fb-number", {}, brief(score)),
  );
}

/**
 * @param {string} title
 * @param {Step} step
 * @param {{bug: string, hidden: boolean, isFirst: boolean}} options
 * @returns {HTMLElement}
 */
function arithmetic(title, step, { bug, hidden, isFirst }) {
  const { tile, before, top, shift, factor, rescaled, added, total } = step;
  const number = (value) => result(value, brief(value, 3), { hidden });
  const power = (score) => [
    "e",
    h("sup", {}, `${brief(score)} ${shift < 0 ? "+" : "−"} ${brief(Math.abs(shift))}`),
  ];
  const powers = tile.map((score, index) => [index > 0 && " + ", power(score)]);
  const seen = [before.top, ...tile].map((score) => brief(score)).join(", ");
  const rescaling = [
    ["Factor", bug === "no_rescaling" ? "left out" : power(before.top), number(factor)],
    ["Old sum", [number(before.total), " × ", number(factor)], number(rescaled)],
    ["This tile", powers, number(added)],
    ["New sum", [number(rescaled), " + ", number(added)], h("b", {}, number(total))],
  ];
  const rows = [
    ["Maximum", `max(${seen})`, brief(top)],
    !Object.is(shift, top) && ["Guard", "shift by", "0"],
    ...(isFirst ? [["Sum", powers, h("b", {}, number(total))]] : rescaling),
  ];
  const row = ([name, how, value]) =>
    h("tr", {}, h("th", { scope: "row" }, name), h("td.fb-how", {}, how), h("td", {}, value));
  return h(
    "table.fb-table.fb-online",
    {},
    h("caption", {}, title),
    h("tbody", {}, rows.filter(Boolean).map(row)),
  );
}

/** @type {(shares: number[], given: number[], format: Format) => HTMLElement[]} */
function judge(shares, given, format) {
  const exact = onlineSteps(given, FLOAT64, given.length, "none")[0].shares;
  const list = (values) => values.map((value) => brief(value, 3)).join(", ");
  const worst = Math.max(...shares.map((share, index) => Math.abs(share - exact[index])));
  const wrong = exact.some(Number.isNaN)
    ? verdict(false, "Lost from the start.", "A score is inf or NaN.")
    : verdict(false, "Wrong.", `They should be ${list(exact)}. ${storageNote(given, format)}`);
  return [
    h("p", {}, math("Shares, e^(z − max) ÷ sum: "), h("b.fb-number", {}, list(shares))),
    worst <= tolerance(format) / 2 ? verdict(true, "Right,", "to within rounding.") : wrong,
  ];
}

export default { render };
