// Carries a reader's progress to another browser, in a file.

import { button } from "./controls.js";
import { fill, h } from "./dom.js";
import { allRecords, NOT_SAVED, parse, same, slot, VERSION } from "./progress.js";

/** @typedef {Record<string, Record<string, any>>} Records by name */

const KIND = "floatbook progress";
const MOST_MEGABYTES = 10;
/** Once earned in either browser, these stay true. */
const EARNED = ["answered", "passed"];

// Inline, since a page with no widget has none of their style sheets.
const STACK = "display: grid; gap: 0.4rem; margin-bottom: 0.8rem; overflow-wrap: anywhere";
const ROW = "display: flex; flex-wrap: wrap; gap: 0.4rem";

/** @returns {HTMLElement} the buttons that save and load, and what they have to say */
export function progressFileControls() {
  const message = h("div", { role: "status", tabindex: -1 });
  const choices = h("div", { style: ROW });
  const say = (/** @type {string} */ text, ...buttons) => {
    const hadFocus = choices.contains(document.activeElement);
    fill(message, text);
    fill(choices, buttons);
    if (hadFocus) message.focus();
    choices.scrollIntoView({ block: "nearest" });
  };
  const load = async () => {
    const [file] = picker.files;
    if (!file) return;
    try {
      const records = await readFile(file);
      const finish = (/** @type {boolean} */ fileWins) =>
        say(`Loaded ${file.name}. ${merge(records, fileWins) ? "" : NOT_SAVED}`);
      const count = clashes(records);
      if (!count) return finish(true);
      say(
        `In ${count} ${count > 1 ? "places" : "place"}, the file and this browser hold different work. Which should stay there? Everything else is kept from both.`,
        button("The file’s", () => finish(true)),
        button("This browser’s", () => finish(false)),
        button("Cancel", () => say("Nothing was changed.")),
      );
    } catch (error) {
      if (!(error instanceof RangeError)) throw error;
      say(`${file.name} ${error.message} Nothing was changed.`);
    } finally {
      // Otherwise the same file could not be picked again.
      picker.value = "";
    }
  };
  const picker = h("input", { type: "file", accept: ".json", hidden: true, onchange: load });
  const buttons = [
    button("Save my progress to a file", download),
    button("Load progress from a file…", () => picker.click()),
  ];
  return h("div", { style: STACK }, h("div", { style: ROW }, buttons), picker, message, choices);
}

function download() {
  const text = JSON.stringify({ kind: KIND, version: VERSION, records: allRecords() }, null, 1);
  const href = URL.createObjectURL(new Blob([text], { type: "application/json" }));
  h("a", { href, download: "floatbook-progress.json" }).click();
}

/** @param {File} file @returns {Promise<Records>} or a RangeError that says what the file is */
async function readFile(file) {
  if (file.size > MOST_MEGABYTES * 1e6) {
    throw new RangeError(`is over ${MOST_MEGABYTES} MB, which no progress file is.`);
  }
  const { kind, version, records } = parse(await file.text()) ?? {};
  const versions = Object.values(records ?? {}).map((record) => record?.version);
  if (kind === KIND && [version, ...versions].some((each) => each > VERSION)) {
    throw new RangeError("comes from a newer edition of the book.");
  }
  if (kind !== KIND || records?.constructor !== Object || versions.some((v) => v !== VERSION)) {
    throw new RangeError("is not a progress file of this book, or is damaged.");
  }
  if (!versions.length) throw new RangeError("holds no progress.");
  return records;
}

/** A chapter's record and the settings hold nothing that the reader wrote. */
const isWork = (/** @type {string} */ name) => !/^(chapter:|settings$)/.test(name);

/** @param {Records} records */
function clashes(records) {
  const here = allRecords();
  const differs = ([name, record]) => isWork(name) && here[name] && !same(here[name], record);
  return Object.entries(records).filter(differs).length;
}

/** @param {Records} records @param {boolean} fileWins @returns {boolean} whether all was stored */
function merge(records, fileWins) {
  const here = allRecords();
  const stored = Object.entries(records).map(([name, theirs]) => {
    const ours = here[name] ?? theirs;
    // Fields that only the loser has, such as a later try, must not mix with the winner's.
    const cleared = Object.fromEntries(Object.keys(ours).map((field) => [field, undefined]));
    const [winner, loser] = fileWins ? [theirs, ours] : [ours, theirs];
    const record = { ...cleared, ...winner };
    if ("code" in record && !same(winner, loser)) {
      // The editor offers these as earlier code.
      const lost = [loser.edited && loser.code, loser.previous, loser.older].flat();
      const others = lost.filter(
        (code) => code && code !== winner.code && code !== winner.previous,
      );
      record.older = [...new Set([others, winner.older ?? []].flat())];
    }
    for (const field of EARNED) if (ours[field] || theirs[field]) record[field] = true;
    if (name.startsWith("chapter:")) {
      record.done = Math.max(ours.done, theirs.done);
      record.total = Math.max(ours.total, theirs.total);
      record.skipped = [...new Set([ours.skipped ?? [], theirs.skipped ?? []].flat())];
    }
    return slot(name, {}).update(record);
  });
  return stored.every(Boolean);
}
