import { concealment, mask } from "./conceal.js";
import { checkbox, presets, slider } from "./controls.js";
import { percentage } from "./decimal.js";
import { fill, h, mount, save, watch } from "./dom.js";
import { closeUp, errorChart, marker } from "./quantization_charts.js";

const SCHEMES = ["int4", "nf4", "mxfp4", "nvfp4", "int8", "fp8", "mxfp8"];
const SWITCHES = { zero_point: "Zero point", round_up: "Round the scale up" };

/** @type {(scheme: string) => number} */
const codeBits = (scheme) => Number(scheme.at(-1));
/** @type {(name: string) => string} */
const upper = (name) => name.toUpperCase();
/** @type {(group: string | number) => string} */
const groupText = (group) =>
  ({ tensor: "the tensor", row: "each row" })[group] ?? `${group} values`;
/** @type {(share: number) => string} */
const percent = (share) => percentage(share / 100, share < 1 ? 2 : 1);

function render({ model, el }) {
  const { groups, switches, tensors } = model.get("results");
  const tensorPicker = presets("Tensor", Object.keys(tensors), (tensor) => change({ tensor }));
  const schemePicker = presets("Scheme", SCHEMES.map(upper), (name) => {
    change({ scheme: name.toLowerCase() });
  });
  const range = { min: 0, max: groups.length - 1, text: (index) => groupText(groups[index]) };
  const groupSlider = slider("One scale for", range, (index) => change({ group: groups[index] }));
  const boxes = Object.entries(SWITCHES).map(([trait, label]) => ({
    trait,
    ...checkbox(label, (on) => change({ [trait]: on })),
  }));
  const readout = h("dl.fb-quant-readout");
  const [errors, values] = ["errors", "values"].map((name) =>
    h("div.fb-panel", { "data-chart": name }),
  );
  let summary = "";

  const showErrors = (curves, pointsOf, point) => {
    const family = SCHEMES.filter((name) => codeBits(name) === codeBits(model.get("scheme")));
    const shown = family.filter((name) => !secret.hides(name));
    // The axes hold still while the switches change, and leave out one scale for the tensor.
    const span = family.flatMap((name) => Object.values(curves[name]).flatMap((c) => c.slice(1)));
    const chart = errorChart(
      shown.map((scheme) => ({ scheme, points: pointsOf(scheme) })),
      span,
      point,
      `Error against true bits per value, for ${shown.map(upper).join(", ")}. ${summary}`,
      (scheme, index) => change({ scheme, group: groups[index] }),
    );
    const keys = family.map((name) =>
      h("span", {}, marker(name), upper(name), secret.hides(name) && mask()),
    );
    fill(errors, h("p.fb-title", {}, "Error"), h("p.fb-quant-legend", {}, keys), chart);
  };

  const showValues = (tensor, { back }) => {
    const [scheme, group] = [model.get("scheme"), model.get("group")];
    const borders = [...back.keys()].filter((i) => i > 0 && (tensor.start + i) % group === 0);
    const lost = back.filter((value) => value === 0).length;
    const note = [
      "Rings are the true values, and bars are what comes back.",
      lost ? `Each × became 0: ${lost} of ${back.length}.` : "None became 0.",
      borders.length ? "A new group starts at the dashed line." : "",
    ].join(" ");
    fill(
      values,
      h("p.fb-title", {}, "Around the largest value"),
      secret.hides(scheme)
        ? h("p", {}, mask())
        : [
            closeUp(tensor.values, back, borders, scheme, note),
            h("p.fb-note", { "aria-hidden": "true" }, note),
          ],
    );
  };

  const draw = () => {
    const [scheme, group] = [model.get("scheme"), model.get("group")];
    const tensor = tensors[model.get("tensor")];
    const pointsOf = (name) =>
      tensor.curves[name][switches[name] && model.get(switches[name]) ? "on" : "off"];
    const point = pointsOf(scheme)[groups.indexOf(group)];

    tensorPicker.set(model.get("tensor"));
    schemePicker.set(upper(scheme));
    groupSlider.set(groups.indexOf(group));
    for (const { trait, el, set } of boxes) {
      el.hidden = switches[scheme] !== trait;
      set(model.get(trait));
    }
    const known = !secret.hides(scheme);
    const figures = [
      ["True bits", point.bits.toFixed(2)],
      ["Error", known && percent(point.error)],
      ["Became 0", known && percent(point.vanished)],
    ];
    const said = figures.map(([name, value]) => `${name} ${value || "hidden"}.`).join(" ");
    summary = `${upper(scheme)}, one scale for ${groupText(group)}. ${said}`;
    fill(
      readout,
      figures.map(([name, value]) =>
        h("div", {}, h("dt.fb-label", {}, name), h("dd.fb-number", {}, value || mask())),
      ),
    );
    showErrors(tensor.curves, pointsOf, point);
    showValues(tensor, point);
  };
  const change = (traits) => {
    save(model, traits);
    announce(summary);
  };

  const secret = concealment(model, draw);
  const { announce } = mount(
    el,
    "Quantisation lab",
    tensorPicker.el,
    schemePicker.el,
    h(
      "div.fb-quant-settings",
      {},
      groupSlider.el,
      boxes.map((box) => box.el),
    ),
    readout,
    h("div.fb-columns", {}, errors, values),
    secret.el,
  );
  watch(model, ["tensor", "scheme", "group", ...Object.keys(SWITCHES)], draw);
  return secret.stop;
}

export default { render };
