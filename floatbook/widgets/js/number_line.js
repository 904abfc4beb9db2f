import { concealment, mask } from "./conceal.js";
import { button, presets, textField } from "./controls.js";
import { about, digitsFor } from "./decimal.js";
import { fill, h, mount, watch } from "./dom.js";
import { exact } from "./exact.js";
import { decode, fields, maxCode, tieGoesUp } from "./float.js";
import { formatList } from "./format_picker.js";
import { drawLine } from "./line_drawing.js";
import { listenForGestures } from "./line_gestures.js";
import { nudged, PLACES, spotAt, spotNear } from "./line_places.js";
import * as line from "./line_view.js";
import { outcome, spoken } from "./outcome.js";
import { storedNumber } from "./stored_number.js";

/** @typedef {import("./stored_number.js").State} State */

const KEYS = "Left and right arrows move the number; with Shift they pan. Plus and minus zoom.";

/** @param {{model: import("./dom.js").Model, el: HTMLElement}} host */
function render({ model, el }) {
  const stored = storedNumber(model);
  const format = () => stored.get().format;
  const canvas = h("div.fb-line.fb-results", {
    role: "application",
    tabindex: 0,
    "aria-label": `Number line. ${KEYS}`,
  });
  const pixels = () => canvas.clientWidth || 640;
  const gapsAcross = () => (pixels() < 480 ? 6 : 9);
  const result = h("p.fb-results");
  /** @type {import("./line_view.js").View} */
  let view;
  let movedOnLine = false;

  const draw = () => {
    const state = stored.get();
    const hidden = secret.hides("result");
    const asked = state.asked ?? exact(decode(state.bits, state.format));
    fill(canvas, drawLine({ ...state, asked, view, hidden, width: pixels() }));
    fill(result, `${state.format.name} stores `, hidden ? mask() : story(state));
    legend.hidden = hidden;
  };
  const look = (next) => {
    view = next;
    draw();
    const digits = digitsFor(format());
    const ends = [0, 1].map((end) => about(line.numberAt(line.positionAt(view, end)), digits));
    announce(`Showing ${ends.join(" to ").replaceAll("≈", "")}.`);
  };
  const movePin = ({ number, text }) => {
    if (number.negative && !format().signed) return;
    movedOnLine = true;
    stored.setNumber(number, text);
    movedOnLine = false;
  };
  const pinShare = () => line.shareOf(view, pinOf(stored.get()));
  const pan = (share) => look(line.panned(view, format(), share));
  const zoom = (factor, share = Math.abs(pinShare() - 0.5) <= 0.5 ? pinShare() : 0.5) =>
    look(line.zoomed(view, format(), factor, share));
  const pick = (share) =>
    movePin(spotNear(line.positionAt(view, share), format(), view.width / BigInt(pixels())));
  const nudge = (way) => {
    const position = nudged(pinOf(stored.get()), format(), way, view.width / 200n);
    if (!isInSight(view, position)) view = { ...view, low: position - view.width / 2n };
    movePin(spotAt(position, format()));
  };
  listenForGestures(canvas, { pick, pan, zoom, nudge, pinShare });

  const number = textField("Number", stored.setText);
  const formats = formatList(model.get("formats"), stored.setFormat);
  const places = presets("Go to", Object.keys(PLACES), (name) => {
    const place = PLACES[name](pinOf(stored.get()), format(), gapsAcross());
    look(place.view);
    if (place.pin !== undefined) movePin(spotAt(place.pin, format()));
  });
  const moves = [
    ["←", "Pan left", () => pan(-1 / 4)],
    ["→", "Pan right", () => pan(1 / 4)],
    ["−", "Zoom out", () => zoom(2)],
    ["+", "Zoom in", () => zoom(1 / 2)],
  ].map(([sign, name, move]) => button(sign, move, { "aria-label": name, title: name }));
  const legend = h(
    "p.fb-note",
    {},
    "Dots are the format’s values. Each band rounds to the dot in it, and a tie goes the way its triangle points.",
  );
  const secret = concealment(model, draw);
  const { announce } = mount(
    el,
    "Number line",
    h("div.fb-row", {}, number.el, formats.el),
    h("div.fb-row.fb-spread", {}, places.el, h("div.fb-line-moves", {}, moves)),
    canvas,
    result,
    h(
      "div",
      {},
      legend,
      h(
        "p.fb-note.fb-screen-only",
        {},
        "Click the line or drag the pin to move the number. Drag to pan; pinch or Ctrl + scroll to zoom.",
      ),
    ),
    secret.el,
  );

  let layout;
  const frame = () => {
    const [low, high] = (model.get("span") ?? []).map((end) => line.positionOf(exact(end)));
    const around = () => line.around(pinOf(stored.get()), format(), gapsAcross());
    view = low === undefined ? around() : { low, width: high - low };
  };
  frame();
  const framed = view;
  const kept = model.keeps("span", () => view !== framed && [view.low, view.width].map(String));
  if (kept) view = { low: BigInt(kept[0]), width: BigInt(kept[1]) };
  watch(model, ["state"], () => {
    const state = stored.get();
    const isNewFormat = layout && layout !== JSON.stringify(state.format);
    if (isNewFormat || (layout && !movedOnLine && !isInSight(view, pinOf(state)))) {
      view = line.around(pinOf(state), state.format, gapsAcross());
    }
    if (layout && !secret.hides("result")) announce(spoken(state));
    layout = JSON.stringify(state.format);
    number.set(state.typed);
    formats.set(state.format);
    draw();
  });
  model.on("change:span", () => {
    frame();
    draw();
  });
  const resizes = new ResizeObserver(draw);
  resizes.observe(canvas);
  return () => {
    resizes.disconnect();
    secret.stop();
  };
}

/** @type {(view: import("./line_view.js").View, position: bigint) => boolean} */
const isInSight = (view, position) => Math.abs(line.shareOf(view, position) - 0.5) < 0.48;

/** @type {(state: State) => bigint} inf and NaN stand just past the largest value */
function pinOf({ format, bits, asked }) {
  const number = asked ?? exact(decode(bits, format));
  if (number.kind === "finite") return line.positionOf(number);
  return line.positionOfCode(maxCode(format) + 1n, format) * (number.negative ? -1n : 1n);
}

/** @type {(state: State) => import("./dom.js").Child} */
function story(state) {
  const { format, bits } = state;
  const { title, detail, error, lost } = outcome(state);
  const { code, sign } = fields(bits, format);
  const digits = digitsFor(format);
  const sentences = [
    h("b.fb-number", {}, about(decode(bits, format), digits)),
    ". ",
    h(lost ? "b.fb-bad" : "span", {}, title),
    ` ${detail} `,
    error && h("span.fb-unbroken", {}, `Error ${error}.`),
  ];
  if (code > maxCode(format) || (!code && !format.subnormals) || (lost && code)) return sentences;
  const upper = line.midpointAfter(code, format);
  const ends = [code ? line.midpointAfter(code - 1n, format) : 0n, upper];
  const [low, high] = (sign ? [-ends[1], -ends[0]] : ends).map((end) =>
    about(line.numberAt(end), digits + 1),
  );
  const bothEnds = tieGoesUp(code, format) ? "ends excluded" : "ends included";
  const which = format.mantissaBits || format.subnormals ? bothEnds : "lower end included";
  return [sentences, h("br"), `Every number from ${low} to ${high} lands there, ${which}.`];
}

export default { render };
