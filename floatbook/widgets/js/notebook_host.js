// Runs a widget under anywidget. JupyterLab lets it reach its notebook; other hosts do not, and
// there the reader's work stays in the browser.

import { renderKept } from "./keeping.js";
import { notebookStore } from "./notebook_store.js";
import {
  redrawIfMissed,
  restoreTraits,
  saveWidgets,
  VIEW,
  widgetOutputs,
} from "./saved_widgets.js";

// By notebook. Shared with the older copies of this module that a saved notebook may bring.
globalThis.floatbookNotebooks ??= new WeakMap();

/** @param {{render: Function}} widget @returns {{initialize: Function, render: Function}} */
export function inNotebook(widget) {
  return {
    // A widget that is out of sight is not rendered, but must be saved too.
    initialize({ model }) {
      restoreTraits(model);
      const notebook = notebookOf(model);
      if (!notebook) return;
      model.widget_manager.get_model(model.get("_comm_id")).then((whole) => {
        notebook.models.set(whole.model_id, whole);
        if (model.get("_saved")) redrawIfMissed(notebook.context, whole);
      });
    },
    render({ model, el }) {
      const notebook = notebookOf(model);
      const place = (/** @type {string} */ lab) => {
        const outputs = notebook ? widgetOutputs(notebook.context) : [];
        const twins = outputs.filter(({ data }) => data["text/html"]?.includes(lab));
        const index = twins.findIndex(({ data }) => data[VIEW].model_id === model.get("_comm_id"));
        return `notebook:${Math.max(index, 0)}`;
      };
      const hasKernel = !model.get("_saved");
      return renderKept(widget, {
        model: { ...model, store: notebook?.store },
        el,
        place,
        hasKernel,
      });
    },
  };
}

/** @returns {{context: any, store: import("./progress.js").Store, models: Map<string, any>} | undefined} */
function notebookOf(/** @type {any} */ model) {
  const context = model.widget_manager?.context;
  if (!context?.model?.setMetadata || !context.saveState) return undefined;
  if (!globalThis.floatbookNotebooks.has(context)) {
    const models = new Map();
    context.saveState.connect((_, stage) => stage === "started" && saveWidgets(context, models));
    globalThis.floatbookNotebooks.set(context, { context, store: notebookStore(context), models });
  }
  return globalThis.floatbookNotebooks.get(context);
}
