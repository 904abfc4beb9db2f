// What exercises and examples share: an editor that keeps the reader's code, runs it and shows
// what came of it.

import { button } from "../../../floatbook/widgets/js/controls.js";
import { fill, h, uniqueId } from "../../../floatbook/widgets/js/dom.js";
import { NOT_SAVED } from "../../../floatbook/widgets/js/progress.js";
import { createEditor } from "./editor.js";
import { MODIFIER } from "./keys.js";

const LONG_RUN_MILLISECONDS = 8000;

/**
 * @typedef {object} Tools
 * @property {Record<string, any>} library the editor's exports
 * @property {import("./python.js").Python} python
 */
/**
 * @typedef {object} Options
 * @property {string} label of the editor, for screen readers
 * @property {import("./draft.js").Draft} draft
 * @property {() => string[]} above the cells whose names the code may use
 * @property {HTMLElement} resetButton
 * @property {(result: import("./python.js").Result, code: string) => any} onResult returns notes
 * @property {(state: {hasRun: boolean}) => void} onDraw
 */

/**
 * Adds the editor and its controls to `card`, which must be in the page.
 * @param {HTMLElement} card @param {Tools} tools @param {Options} options
 * @returns {{replace: (code: string) => void, focus: () => void}} `replace` loses nothing
 */
export function mountCode(card, { library, python }, options) {
  const { label, draft, above, resetButton, onResult, onDraw } = options;
  let job = null;
  /** The code that the output on show came from. */
  let ranCode = null;
  let visited = false;
  let longRun;

  const clearOutput = () => {
    ranCode = null;
    fill(printed);
    fill(feedback);
  };
  const replace = (/** @type {string} */ code) => {
    if (job) python.stop();
    draft.makeWayFor(code);
    clearOutput();
    if (code !== editor.textarea.value) editor.replace(code);
    draw();
  };
  const run = () => {
    if (job) return;
    clearOutput();
    editor.markLine(null);
    visited = true;
    ranCode = editor.textarea.value;
    job = { code: ranCode, above: above(), onOutput: (text) => printed.append(text), onEnd };
    python.run(job);
    draw();
  };
  const onEnd = ({ result, problem }) => {
    job = null;
    if (result) {
      fill(feedback, describe(result, editor), onResult(result, ranCode));
      if (ranCode === editor.textarea.value) editor.markLine(result.line);
    } else {
      fill(feedback, h("p.fb-run-note", {}, problem ?? "Stopped. Your code is as you left it."));
    }
    draw();
  };

  const draw = () => {
    card.dataset.busy = Boolean(job);
    outdated.hidden = ranCode === null || ranCode === editor.textarea.value;
    fill(runButton, job ? "Stop" : "Run");
    fill(versions, offerVersions(draft, replace));
    drawStatus();
    onDraw({ hasRun: ranCode !== null });
  };
  const drawStatus = () => {
    const loading = visited && python.state === "loading";
    const running = Boolean(job) && python.state === "running";
    const say = (text) => text === status.textContent || fill(status, text);
    meter.hidden = !loading;
    if (python.progress < 1) meter.value = python.progress;
    else meter.removeAttribute("value");
    if (loading) say(python.progress < 1 ? "Loading Python…" : "Starting Python…");
    else say(running ? "Running…" : "");
    clearTimeout(longRun);
    if (running) {
      const advice = "Still running. If it is an endless loop, press Stop.";
      longRun = setTimeout(say, LONG_RUN_MILLISECONDS, advice);
    }
  };

  const frame = h("div.fb-editor");
  const runButton = h("button.fb-button.fb-primary.fb-run", {
    type: "button",
    // The second click of a double click would land on Stop.
    onclick: ({ detail }) => (job ? detail < 2 && python.stop() : run()),
  });
  const meter = h("progress", { "aria-label": "Loading Python" });
  const status = h("span.fb-note", { role: "status" });
  const keys = h(
    "span.fb-note.fb-keys",
    { id: uniqueId() },
    `${MODIFIER}+Enter runs. Esc, then Tab, leaves.`,
  );
  const versions = h("div.fb-versions.fb-screen-only");
  const outdated = h("p.fb-note", {}, "The code has changed since this result. Run it again.");
  const printed = h("pre.fb-printed", {
    tabindex: 0,
    role: "group",
    "aria-label": "Printed output",
  });
  const feedback = h("div.fb-run-result", { "aria-live": "polite" });
  const warning = h("p.fb-note", { hidden: true }, NOT_SAVED);
  const controls = h("div.fb-row.fb-screen-only", {}, runButton, resetButton, meter, status, keys);
  card.append(frame, controls, outdated, printed, feedback, versions, warning);

  const onEdit = (/** @type {string} */ code) => {
    warning.hidden = draft.save(code);
    draw();
  };
  const editor = createEditor(library, frame, { code: draft.code(), onEdit, onRun: run });
  editor.textarea.setAttribute("aria-label", label);
  editor.textarea.setAttribute("aria-describedby", keys.id);
  editor.textarea.addEventListener("focus", () => {
    if (visited) return;
    visited = true;
    python.load();
    drawStatus();
  });
  python.addEventListener("change", drawStatus);
  draft.watch(() => {
    editor.load(draft.code());
    draw();
  });
  draw();
  return { replace, focus: () => editor.textarea.focus() };
}

/** @param {import("./draft.js").Draft} draft @param {(code: string) => void} bringBack */
function offerVersions(draft, bringBack) {
  const earlier = draft.earlier();
  if (!earlier.length) return null;
  if (earlier.length === 1 && !draft.edited()) {
    return button("Bring my code back", () => bringBack(earlier[0]));
  }
  return h(
    "details",
    { open: !draft.edited() },
    h("summary", {}, `Your earlier code (${earlier.length})`),
    earlier.map((code) => [
      h("pre.fb-version", { tabindex: 0 }, code),
      button("Bring this back", () => bringBack(code)),
    ]),
  );
}

/** @param {import("./python.js").Result} result @param {import("./editor.js").Editor} editor */
function describe({ reports, html, error }, editor) {
  // The checker and the package's tables escape whatever they quote.
  const parts = reports.map((report) => Object.assign(h("div"), { innerHTML: report.html }));
  if (html) parts.push(Object.assign(h("div.fb-run-value", { tabindex: 0 }), { innerHTML: html }));
  if (error) {
    const { line, source, message } = error;
    const place = line && [button(`Line ${line}`, () => editor.goTo(line)), h("code", {}, source)];
    parts.push(h("div.fb-run-error", {}, h("p.fb-row", {}, place), h("p", {}, message)));
  }
  return parts;
}
