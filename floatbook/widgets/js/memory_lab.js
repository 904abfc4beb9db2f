import { concealment, mask } from "./conceal.js";
import { checkbox, presets, select, textField } from "./controls.js";
import { percentage } from "./decimal.js";
import { fill, h, mount, save, watch } from "./dom.js";
import {
  amountText,
  cacheFactors,
  GB,
  GIB,
  grouped,
  memoryParts,
  readCount,
  readSize,
  sizeTexts,
} from "./memory_parts.js";

/** @typedef {import("./memory_parts.js").Part} Part */

const TASKS = { Run: "run", Train: "train" };
const OPTIMIZERS = [
  ["adam", "Adam"],
  ["momentum", "Momentum"],
  ["sgd", "Plain SGD"],
];
const LEFT_OUT = {
  run: "the activations of the step in progress",
  train: "the activations kept for the backward pass, which can outweigh all of this",
};

/** @type {(parts: Part[], key: "bytes" | "scales") => number} */
const sum = (parts, key) => parts.reduce((total, part) => total + part[key], 0);

/** @type {(parts: Part[], hidden: boolean) => HTMLElement} */
function table(parts, hidden) {
  const row = (name, bytes, concealed, style = "") =>
    h(
      `tr${style}`,
      {},
      h("th", { scope: "row" }, name),
      [GB, GIB].map((unit) => h("td", {}, concealed ? mask() : amountText(bytes / unit))),
    );
  const headings = ["Part", "GB", "GiB"].map((name) => h("th", { scope: "col" }, name));
  const swatch = (index) => h(`span.fb-swatch.fb-part-${index}`);
  return h(
    "table.fb-table",
    {},
    h("thead", {}, h("tr", {}, headings)),
    h(
      "tbody",
      {},
      parts.map(({ name, bytes }, at) => row([swatch(at), name], bytes, hidden && at > 0)),
      row("Total", sum(parts, "bytes"), hidden, ".fb-total"),
      row("of which scales", sum(parts, "scales"), hidden),
    ),
  );
}

/** @type {(parts: Part[], deviceGb: number) => HTMLElement[]} */
function fit(parts, deviceGb) {
  const [total, device] = [sum(parts, "bytes"), Math.round(deviceGb * GB)];
  const width = (bytes) => `width: ${(100 * bytes) / Math.max(total, device)}%`;
  const devices = Math.ceil(total / device);
  const [size, inOtherUnit] = sizeTexts(deviceGb);
  const words =
    devices === 1
      ? `That fills ${percentage(total / device)} of one ${size} device (${inOtherUnit}), which the frame shows.`
      : `That needs at least ${grouped(devices)} devices of ${size} (${inOtherUnit}). The frame shows one.`;
  const fitsInGib = devices > 1 && Number.isInteger(deviceGb) && total <= deviceGb * GIB;
  const doubt = ` It fits in ${deviceGb} GiB, which a card sold as ${size} often has.`;
  const pieces = parts.map(({ bytes }, at) => h(`span.fb-part-${at}`, { style: width(bytes) }));
  const frame = h("span.fb-device", { style: width(device) });
  const stack = h("div.fb-stack", { "aria-hidden": "true" }, pieces, frame);
  return [stack, h("p.fb-fit", {}, words, fitsInGib && doubt)];
}

/** Each control, by the trait that it sets. */
function makeControls({ bits, largest }, change) {
  const formats = bits.map(([name, [codes, scales]]) => [name, `${name} (${codes + scales})`]);
  const count = (trait, label) => {
    const field = textField(label, (text) => change({ [trait]: readCount(text, largest) }));
    return [trait, { el: field.el, set: (value) => field.set(grouped(value)) }];
  };
  const device = textField("Device, GB or GiB", (text) =>
    change({ device_gb: readSize(text, largest) }),
  );
  const choice = (trait, label, options = formats) => [
    trait,
    select(label, options, (value) => change({ [trait]: value })),
  ];
  return Object.fromEntries([
    count("parameters", "Parameters"),
    count("layers", "Layers"),
    count("kv_heads", "KV heads"),
    count("head_size", "Head size"),
    count("tokens", "Tokens"),
    count("sequences", "Sequences"),
    ["device_gb", { el: device.el, set: (gb) => device.set(sizeTexts(gb)[0]) }],
    choice("weights", "Weights (bits)"),
    choice("cache", "KV cache (bits)"),
    choice("gradients", "Gradients (bits)"),
    choice("optimizer", "Optimiser", OPTIMIZERS),
    choice("state", "Optimiser state (bits)"),
    ["master_weights", checkbox("Master weights", (on) => change({ master_weights: on }))],
  ]);
}

function render({ model, el }) {
  const get = (trait) => model.get(trait);
  const { models } = get("tables");
  const change = (traits) => {
    save(model, traits);
    const total = sum(memoryParts(get), "bytes");
    if (!hidden()) announce(`Total: ${amountText(total / GB)} GB.`);
  };
  const hidden = () => secret.hides("cache") && get("task") === "run";
  const controls = makeControls(get("tables"), change);
  const fields = (...traits) => h("div.fb-fields", {}, ...traits.map((name) => controls[name].el));
  const modelPicker = presets("Model", Object.keys(models), (name) => {
    // A field may hold refused text though its trait has the model's value already.
    for (const [trait, value] of Object.entries(models[name])) controls[trait].set(value);
    change(models[name]);
  });
  const taskPicker = presets("Task", Object.keys(TASKS), (name) => change({ task: TASKS[name] }));
  const onlyFor = {
    run: ["layers", "kv_heads", "head_size", "tokens", "sequences", "cache"],
    train: ["gradients", "optimizer", "state", "master_weights"],
  };
  const results = h("div.fb-panel.fb-results");
  const leftOut = h("p.fb-note");

  const draw = () => {
    const task = get("task");
    const matches = (figures) => Object.entries(figures).every(([key, n]) => get(key) === n);
    modelPicker.set(Object.keys(models).find((name) => matches(models[name])));
    taskPicker.set(Object.keys(TASKS).find((name) => TASKS[name] === task));
    for (const [name, traits] of Object.entries(onlyFor)) {
      for (const trait of traits) controls[trait].el.hidden = name !== task;
    }
    secret.el.hidden = task !== "run";
    const parts = memoryParts(get);
    const working =
      task === "run"
        ? `The cache holds ${cacheFactors(get).map(grouped).join(" × ")} values.`
        : `That is ${amountText(sum(parts, "bytes") / get("parameters"))} bytes a parameter.`;
    fill(
      results,
      table(parts, hidden()),
      !hidden() && [fit(parts, get("device_gb")), h("p.fb-note", {}, working)],
    );
    fill(
      leftOut,
      `Left out: ${LEFT_OUT[task]}; temporary buffers and the framework itself; layers kept in a `,
      "wider format; the 4-byte scale that fp8 and nvfp4 keep for a whole tensor. ",
      "int8 and int4 have a scale for every 128 values.",
    );
  };
  const secret = concealment(model, draw);
  const { announce } = mount(
    el,
    "Memory lab",
    h("div.fb-row.fb-spread", {}, modelPicker.el, taskPicker.el),
    fields("parameters", "layers", "kv_heads", "head_size", "tokens", "sequences", "device_gb"),
    fields("weights", "cache", "gradients", "optimizer", "state", "master_weights"),
    results,
    secret.el,
    leftOut,
  );
  for (const [trait, { set }] of Object.entries(controls)) {
    watch(model, [trait], () => set(get(trait)));
  }
  watch(model, ["task", ...Object.keys(controls)], draw);
  return secret.stop;
}

export default { render };
