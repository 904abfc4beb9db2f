// Under each example: a button that opens it in an editor, or the reason why it cannot run here.

import { fill, h } from "../../../floatbook/widgets/js/dom.js";
import { draftOf, EXAMPLE, NEEDS_NOTEBOOK } from "./cells.js";

/** @param {string[]} editorFiles from the book's root, for a page that does not link them */
export function offerExamples(editorFiles) {
  let loading;
  const loadEditor = async () => {
    if (!globalThis.floatbookMountExample) loading ??= Promise.all(editorFiles.map(load));
    await loading?.catch((error) => {
      loading = undefined;
      throw error;
    });
  };
  for (const cell of document.querySelectorAll(EXAMPLE)) {
    const foot = cell.matches(NEEDS_NOTEBOOK) ? whyNotHere(cell) : changeButton(cell, loadEditor);
    cell.querySelector(".cell_input").append(h("p.fb-cell-foot", {}, foot));
  }
}

/** @param {HTMLElement} cell @param {() => Promise<void>} loadEditor */
function changeButton(cell, loadEditor) {
  const draft = draftOf(cell);
  let example;
  /** @param {() => boolean} stillWanted asked once the editor has arrived */
  const open = async (stillWanted) => {
    try {
      await loadEditor();
    } catch {
      fill(problem, "The editor did not load. Check your connection, and try again.");
      return;
    }
    fill(problem);
    if (!stillWanted()) return;
    example ??= globalThis.floatbookMountExample(cell);
    example.open();
  };
  const onclick = () => open(() => true).then(() => example?.focus());
  const problem = h("span", { role: "status" });
  const openIfEdited = () => draft.edited() && open(draft.edited);
  draft.watch(openIfEdited);
  openIfEdited();
  return [problem, h("button.fb-change", { type: "button", onclick }, "Change it and run it")];
}

/** @param {HTMLElement} cell */
function whyNotHere(cell) {
  const libraries = [...cell.className.matchAll(/tag_needs-(\S+)/g)].map(([, name]) => name);
  const download = document.querySelector("a.fb-download");
  const onclick = (/** @type {Event} */ event) => {
    event.preventDefault();
    download.click();
  };
  return h(
    "span",
    {},
    `This needs ${libraries.join(" and ")}, which the page's Python lacks. Run it in `,
    h("a", { href: download.href, onclick }, "the notebook"),
    ".",
  );
}

/** @param {string} path of a script or a style sheet @returns {Promise<unknown>} */
function load(path) {
  const url = document.documentElement.dataset.content_root + path;
  return new Promise((onload, onerror) => {
    document.head.append(
      path.includes(".css")
        ? h("link", { rel: "stylesheet", href: url, onload, onerror })
        : h("script", { src: url, onload, onerror }),
    );
  });
}
