// In JupyterLab, a reader's work is kept in the notebook's metadata, and so goes wherever it goes.

import { browserStore, parse, same, VERSION } from "./progress.js";

const RECORDS = "floatbook_progress";

/**
 * @param {any} context JupyterLab's `DocumentRegistry.IContext` of a notebook
 * @returns {import("./progress.js").Store}
 */
export function notebookStore(context) {
  const records = () => context.model.getMetadata(RECORDS) ?? {};
  // Until the notebook is saved, the browser holds a copy. It belongs to one state of the file,
  // so it never overrules work that was saved elsewhere, or reaches a new file of the same name.
  const copyName = () => `notebook:${context.path}`;
  const fileTime = () => context.contentsModel.last_modified;
  let inFile = records();
  const copyUnsaved = () => {
    const copy = { version: VERSION, file: fileTime(), records: records() };
    try {
      if (same(copy.records, inFile)) localStorage.removeItem(browserStore.key(copyName()));
      else browserStore.set(copyName(), JSON.stringify(copy));
    } catch {
      // Storage is blocked or full. The notebook still has the work, and asks to be saved.
    }
  };
  let beingSaved = inFile;
  context.saveState.connect((_, stage) => {
    if (stage === "started") beingSaved = records();
    if (stage !== "completed") return;
    inFile = beingSaved;
    copyUnsaved();
  });
  const copy = parse(browserStore.get(copyName()));
  if (copy?.version === VERSION && copy.file === fileTime()) {
    context.model.setMetadata(RECORDS, { ...inFile, ...copy.records });
  }

  const set = (/** @type {string} */ name, /** @type {string} */ text) => {
    context.model.setMetadata(RECORDS, { ...records(), [name]: JSON.parse(text) });
    copyUnsaved();
  };
  const get = (/** @type {string} */ name) => {
    const record = records()[name];
    if (record) return JSON.stringify(record);
    // Floatbook 0.1.0 kept a notebook's answers in the browser.
    const earlier = browserStore.get(name);
    if (!parse(earlier)) return null;
    set(name, earlier);
    return earlier;
  };
  const id = crypto.getRandomValues(new Uint32Array(2)).join("-");
  return { key: (name) => `${id}:${name}`, get, set };
}
