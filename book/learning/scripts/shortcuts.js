// The list of keyboard shortcuts, which "?" opens.

import { button } from "../../../floatbook/widgets/js/controls.js";
import { h } from "../../../floatbook/widgets/js/dom.js";
import { forgetProgress } from "../../../floatbook/widgets/js/progress.js";
import { progressFileControls } from "../../../floatbook/widgets/js/progress_file.js";
import { MODIFIER } from "./keys.js";

/** A word in brackets is a key. */
const SHORTCUTS = {
  Anywhere: { "[?]": "Show this list", "[/]": "Search the book" },
  Questions: { "[Enter]": "Check your answer", "[↑] [↓]": "Pick a choice" },
  Bits: {
    "[←] [→]": "Move along the bits",
    "[Space]": "Flip a bit",
    "[0] [1]": "Set a bit and move on",
  },
  Code: {
    [`[${MODIFIER}] + [Enter]`]: "Run",
    "[Tab]": "Indent",
    "[Shift] + [Tab]": "Unindent",
    "[Esc] then [Tab]": "Leave the editor",
    [`[${MODIFIER}] + [Z]`]: "Undo",
    [`[${MODIFIER}] + [/]`]: "Comment lines out or in",
  },
};

/** @returns {HTMLElement} the button that opens the list */
export function shortcutList() {
  const keys = (text) =>
    text.split(/[[\]]/).map((part, index) => (index % 2 ? h("kbd", {}, part) : part));
  const groups = Object.entries(SHORTCUTS).map(([title, rows]) => [
    h("h3", {}, title),
    h(
      "dl",
      {},
      Object.entries(rows).map(([text, does]) => [h("dt", {}, keys(text)), h("dd", {}, does)]),
    ),
  ]);
  const dialog = h(
    "dialog.fb-shortcuts",
    {
      "aria-labelledby": "fb-shortcuts-title",
      onclick: ({ target }) => target === dialog && dialog.close(),
    },
    h(
      "div",
      {},
      h("h2", { id: "fb-shortcuts-title" }, "Keyboard shortcuts"),
      button("Close", () => dialog.close()),
      groups,
      h("p", {}, "Your answers and code are kept in this browser, and sent nowhere."),
      progressFileControls(),
      button("Erase my progress…", erase),
    ),
  );
  document.body.append(dialog);
  document.addEventListener("keydown", (event) => {
    const typing = event.target.matches("textarea, input:is([type=text], [type=search])");
    if (event.key !== "?" || typing || event.metaKey) return;
    event.preventDefault();
    if (dialog.open) dialog.close();
    else dialog.showModal();
  });
  const label = "Keyboard shortcuts";
  return h(
    "button.fb-tool",
    {
      type: "button",
      "aria-label": label,
      title: label,
      "aria-keyshortcuts": "?",
      onclick: () => dialog.showModal(),
    },
    "?",
  );
}

function erase() {
  if (!confirm("Erase all your answers and code in this book? This cannot be undone.")) return;
  forgetProgress();
  location.reload();
}
