/**
 * @typedef {{ticked: ?string[], score: ?number, comment: string}} Mark
 * @typedef {Mark & {key: string, origin: string, time: number, saw: string[]}} Entry
 * @typedef {{text: string, html: string, points: number}} Item
 * @typedef {{key: string, html: string, typed: string, count: number, mark: ?Mark,
 *   earlier: (Mark & {by: string})[], saw: string[], imported: Object<string, number>}} Answer
 * @typedef {{id: string, title: string, points: number, prompt: string, model: string,
 *   start: number, items: Item[], reworded: [string, string][], answers: Answer[]}} Question
 * @typedef {{course: string, assignment: string, marker: string, questions: Question[]}} Page
 */

const FORMAT = "floatgrade marks";

/** @type {Mark} */
export const NO_MARK = { ticked: null, score: null, comment: "" };

/**
 * A mark by today's rubric, as in floatgrade/course/rubrics.py, which has the last word.
 * @param {Question} question @param {Mark} mark @returns {Mark}
 */
export function resolved(question, { ticked, score, comment }) {
  if (!ticked) return { ticked: null, score, comment };
  const reworded = new Map(question.reworded);
  const texts = new Set(ticked.map((text) => reworded.get(text) ?? text).filter(Boolean));
  const items = question.items.filter((item) => texts.has(item.text));
  if (items.length < texts.size || !question.items.length) return { ...NO_MARK, comment };
  const total = items.reduce((sum, item) => sum + item.points, question.start);
  return {
    ticked: items.map((item) => item.text),
    score: Math.min(Math.max(total, 0), question.points),
    comment,
  };
}

/** One marker's work. Each change is stored at once, under a key of its own so that tabs agree. */
export class Marks {
  /** Whether the browser keeps what it is given. */
  isKept = true;
  /** @type {Map<string, any>} */
  #values = new Map();

  /** @param {Page} page @param {() => void} changedElsewhere */
  constructor(page, changedElsewhere) {
    this.page = page;
    this.prefix = `floatgrade/1/${page.course}/${page.marker}/`;
    try {
      for (const [key, text] of Object.entries(localStorage)) this.#receive(key, text);
    } catch {
      this.isKept = false;
    }
    addEventListener("storage", ({ key, newValue }) => {
      if (this.#receive(key, newValue)) changedElsewhere();
    });
  }

  /** @param {?string} key @param {?string} text */
  #receive(key, text) {
    if (!key?.startsWith(this.prefix) || !text) return false;
    this.#values.set(key.slice(this.prefix.length), JSON.parse(text));
    return true;
  }

  /** @param {string} name */
  recall(name) {
    return this.#values.get(name);
  }

  /** @param {string} name @param {unknown} value */
  keep(name, value) {
    this.#values.set(name, value);
    try {
      localStorage.setItem(this.prefix + name, JSON.stringify(value));
    } catch {
      this.isKept = false;
    }
  }

  /**
   * Once a mark has been imported, a newer page knows better what became of it.
   * @param {Question} question @param {Answer} answer @returns {Mark}
   */
  of(question, answer) {
    const entry = this.recall(`mark/${answer.key}`);
    const isOurs = entry && entry.time > (answer.imported[entry.origin] ?? 0);
    return resolved(question, isOurs ? entry : (answer.mark ?? NO_MARK));
  }

  /** @param {Answer} answer @param {Mark} mark */
  give({ key, saw }, { ticked, score, comment }) {
    const before = this.recall(`mark/${key}`);
    const origin = before?.origin ?? crypto.getRandomValues(new Uint32Array(2)).join("-");
    const time = Math.max(Date.now(), (before?.time ?? 0) + 1);
    const entry = { key, origin, time, ticked, score: ticked ? null : score, comment, saw };
    this.keep(`mark/${key}`, entry);
    this.keep("unsaved", true);
  }

  /** The text of the file for the instructor. It has the marks from earlier pages too. */
  toFile() {
    const { assignment, marker } = this.page;
    const marks = [...this.#values].filter(([name]) => name.startsWith("mark/"));
    const file = { format: FORMAT, version: 1, assignment, marker };
    return JSON.stringify({ ...file, marks: marks.map(([, entry]) => entry) }, null, 1);
  }

  /**
   * Take the marks of a saved file that are newer than ours, and say how many there were.
   * @param {string} text
   */
  load(text) {
    const file = JSON.parse(text);
    if (file?.format !== FORMAT || file.version !== 1) throw Error("it is not a file of marks");
    if (file.assignment !== this.page.assignment || file.marker !== this.page.marker) {
      throw Error(`it holds the marks of ${file.marker} on ${file.assignment}`);
    }
    const newer = file.marks.filter(
      (/** @type {Entry} */ entry) => entry.time > (this.recall(`mark/${entry.key}`)?.time ?? 0),
    );
    for (const entry of newer) this.keep(`mark/${entry.key}`, { ...NO_MARK, ...entry });
    return newer.length;
  }
}
