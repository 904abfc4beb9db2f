// Draws one assignment: its deadline, its notebooks, what was handed in, and the feedback.

/** @param {string} tag @param {object} properties @param {...(Node | string | false)} children */
export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter(Boolean));
  return made;
}

const DATE = new Intl.DateTimeFormat("en-GB", {
  weekday: "long",
  day: "numeric",
  month: "long",
  year: "numeric",
  hour: "2-digit",
  minute: "2-digit",
  timeZoneName: "short",
});
const date = (/** @type {string} */ time) => DATE.format(new Date(time));
const fileName = (/** @type {string} */ path) => path.split("/").pop();

/** Such as "2 days 3 hours". @param {number} seconds */
function duration(seconds) {
  let rest = Math.floor(Math.abs(seconds));
  const parts = Object.entries({ day: 86400, hour: 3600, minute: 60 }).map(([unit, size]) => {
    const count = Math.floor(rest / size);
    rest -= count * size;
    return count && `${count} ${unit}${count === 1 ? "" : "s"}`;
  });
  const largest = parts.findIndex(Boolean);
  if (largest < 0) return "less than a minute";
  return parts
    .slice(largest, largest + 2)
    .filter(Boolean)
    .join(" ");
}

/** @param {string} kind "plain", "good", "warning" or "error" */
const line = (kind, ...children) => element("p", { className: `assignment-${kind}` }, ...children);

function deadlineLines(card) {
  if (!card.deadline) return [];
  const when =
    card.deadline === card.due
      ? `Due ${date(card.due)}.`
      : `Extended for you until ${date(card.deadline)}. The class's date is ${date(card.due)}.`;
  if (card.secondsLate <= 0) {
    return [line("plain", `${when} Time left: ${duration(card.secondsLate)}. ${card.latePolicy}`)];
  }
  const unless = card.knowsExtensions ? "" : ", unless you have an extension";
  const onTime = card.attempts.some(({ secondsLate }) => secondsLate <= 0);
  const notice = `The deadline passed ${duration(card.secondsLate)} ago. Work that you submit now is late${unless}.`;
  return [line("plain", when), line(onTime ? "plain" : "warning", `${notice} ${card.latePolicy}`)];
}

/** A sentence on when an attempt was handed in, and whether that was late. */
export function receipt({ time, secondsLate }) {
  const verdict = secondsLate > 0 ? `, late by ${duration(secondsLate)}` : ", on time";
  return `Handed in ${date(time)}${secondsLate === null ? "" : verdict}.`;
}

/** What Validate found, from nbgrader's reply. */
export function validation(path, result) {
  const cells = [...(result.type_changed ?? []), ...(result.changed ?? [])];
  const failed = result.failed ?? [];
  const code = (text, className = "") => element("pre", { className }, text);
  if (cells.length) {
    const text = `In ${fileName(path)}, these cells were changed, and should not have been:`;
    return { kind: "error", text, details: cells.map(({ source }) => code(source)) };
  }
  if (!failed.length) return { kind: "good", text: `${fileName(path)} passes the visible tests.` };
  // biome-ignore lint/suspicious/noControlCharactersInRegex: a traceback's colours start with one
  const uncoloured = (text) => text.replace(/\x1b\[[\d;]*m/g, "");
  return {
    kind: "error",
    text: `In ${fileName(path)}, ${failed.length} ${failed.length === 1 ? "cell" : "cells"} failed:`,
    details: failed.flatMap(({ source, raw_error }) => [
      code(source),
      code(uncoloured(raw_error), "assignment-error"),
    ]),
  };
}

/**
 * @param {any} card as listing.py gives it
 * @param {{busy?: boolean, kind?: string, text?: string, details?: Node[]}} status of the last press
 * @param {{unsaved: boolean, showCourse: boolean}} context
 * @param {Record<string, (path?: string) => void>} actions
 */
export function drawCard(card, status, { unsaved, showCourse }, actions) {
  const button = (label, action, isNext = false) =>
    element(
      "button",
      {
        className: `jp-Button jp-mod-styled ${isNext ? "jp-mod-accept" : "assignment-quiet"}`,
        ariaDisabled: String(Boolean(status.busy)), // a disabled one would lose the focus
        onclick: () => status.busy || action(),
      },
      label,
    );
  const row = (...children) => element("div", { className: "assignment-row" }, ...children);
  const { attempts, feedback, notebooks } = card;
  const edited = attempts.length > 0 && (card.changed || unsaved);
  const attemptLine = (attempt) =>
    element(
      "li",
      { className: attempt.secondsLate > 0 ? "assignment-late" : "" },
      receipt(attempt),
    );
  return element(
    "section",
    { className: "assignment-card", ariaLabel: card.name },
    element("h2", {}, card.name, showCourse && element("small", {}, ` ${card.course}`)),
    ...deadlineLines(card),
    ...notebooks.map((path) =>
      row(
        button(`Open ${fileName(path)}`, () => actions.open(path)),
        button("Validate", () => actions.validate(path)),
      ),
    ),
    card.folder &&
      !notebooks.length &&
      line("warning", `${card.folder} holds no notebook. To fetch it again, rename that folder.`),
    attempts.length > 0 && element("ol", {}, ...attempts.map(attemptLine)),
    card.folder && !attempts.length && line("plain", "You have not handed it in yet."),
    edited && line("warning", "You have made changes since. Submit again to hand them in."),
    row(
      card.canFetch && button("Fetch", actions.fetch, true),
      notebooks.length > 0 && button("Submit", actions.submit, edited || !attempts.length),
      feedback && button("View feedback", actions.viewFeedback, feedback.isNew),
      feedback?.isNew && element("span", {}, "There is new feedback."),
      feedback && !feedback.isOfLast && element("span", {}, "It is from before your last attempt."),
    ),
    element(
      "div",
      { role: "status" },
      status.text && line(status.kind ?? "plain", status.text),
      ...(status.details ?? []),
    ),
  );
}
