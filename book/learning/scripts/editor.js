// A Python editor on prism-code-editor, which colours the text of a plain <textarea>.

/**
 * @typedef {object} Editor
 * @property {HTMLTextAreaElement} textarea
 * @property {(code: string) => void} replace as an edit, which can be undone
 * @property {(code: string) => void} load with no call to `onEdit`
 * @property {(line: number | null) => void} markLine until the next edit
 * @property {(line: number) => void} goTo
 */

/**
 * @param {Record<string, any>} library the editor's exports, which the build supplies
 * @param {HTMLElement} parent
 * @param {{code: string, onEdit: (code: string) => void, onRun: () => void}} options
 * @returns {Editor}
 */
export function createEditor(library, parent, { code, onEdit, onRun }) {
  const editor = library.createEditor(
    parent,
    { language: "python", value: code, tabSize: 4, wordWrap: true },
    library.editorCommands(library.defaultKeymap, []),
    library.editHistory(),
  );
  const { textarea } = editor;
  // Quotes typed on a phone must stay straight.
  textarea.setAttribute("autocorrect", "off");

  let known = code;
  let leaving = false;
  const markLine = (line) => {
    for (const [number, row] of [...editor.lines].entries()) {
      row.classList.toggle("fb-error-line", number === line);
    }
  };
  editor.on("update", (text) => {
    if (text === known) return;
    known = text;
    markLine(null);
    onEdit(text);
  });

  /** Runs before the library's handlers, and keeps from them the keys that are the page's. */
  const intercept = (/** @type {KeyboardEvent} */ event) => {
    const run = event.key === "Enter" && (event.ctrlKey || event.metaKey);
    if (run || event.key === "Escape" || (event.key === "Tab" && leaving)) event.stopPropagation();
    if (event.key !== "Shift") leaving = event.key === "Escape";
    if (run) {
      event.preventDefault();
      onRun();
    }
  };
  parent.addEventListener("keydown", intercept, { capture: true });

  return {
    textarea,
    markLine,
    replace: (text) => library.insertText(editor, text, 0, editor.value.length, 0),
    load(text) {
      if (text === known) return;
      known = text;
      editor.setOptions({ value: text });
    },
    goTo(line) {
      const end = editor.value.split("\n").slice(0, line).join("\n").length;
      textarea.focus();
      textarea.setSelectionRange(end, end);
    },
  };
}
