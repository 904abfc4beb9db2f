// Writes our widgets where Jupyter looks for those that no kernel knows, so that a reopened
// notebook shows them. JupyterLab's own setting for this is off by default, and saves every widget
// that the kernel ever made.

export const VIEW = "application/vnd.jupyter.widget-view+json";
const STATE = "application/vnd.jupyter.widget-state+json";

// A notebook holds each script once. The other widgets that use it get this in its place.
const BORROWED_SCRIPT = `export default () => {
  let widget;
  return {
    async initialize(host) {
      const lender = await host.model.widget_manager.get_model(host.model.get("_lender"));
      const script = new Blob([lender.get("_esm")], { type: "text/javascript" });
      widget = (await import(URL.createObjectURL(script))).default;
      widget.initialize(host);
    },
    render: (host) => widget.render(host),
  };
};`;

/** @returns {any[]} each output that is a widget, from the top down */
export function widgetOutputs(/** @type {any} */ context) {
  const outputsOf = ({ outputs }) =>
    Array.from({ length: outputs?.length ?? 0 }, (_, index) => outputs.get(index));
  return [...context.model.cells].flatMap(outputsOf).filter(({ data }) => data[VIEW]);
}

/**
 * @param {any} context JupyterLab's `DocumentRegistry.IContext` of a notebook
 * @param {Map<string, any>} models all of ours that this notebook has had since it was opened
 */
export function saveWidgets(context, models) {
  const shown = new Set(widgetOutputs(context).map(({ data }) => data[VIEW].model_id));
  const before = Object.entries(context.model.getMetadata("widgets")?.[STATE]?.state ?? {});
  const saved = new Map(before.filter(([id, { state }]) => shown.has(id) || !state._saved));
  const lenderOf = new Map();
  for (const [id, model] of [...models].filter(([id]) => shown.has(id))) {
    const { _esm, _css } = (models.get(model.get("_lender")) ?? model).attributes;
    const _lender = lenderOf.get(_esm);
    if (!_lender) lenderOf.set(_esm, id);
    const code = _lender ? { _lender, _esm: BORROWED_SCRIPT, _css: "" } : { _esm, _css };
    saved.set(id, savedForm(model, code));
  }
  const all = { version_major: 2, version_minor: 0, state: Object.fromEntries(saved) };
  if (saved.size) context.model.setMetadata("widgets", { [STATE]: all });
  else context.model.deleteMetadata("widgets");
}

/** @param {any} model @param {object} code */
function savedForm(model, code) {
  // The layout is a widget of its own, which ours do without.
  const { layout: _layout, ...state } = model.get_state(true);
  const part = (/** @type {boolean} */ jupyters) =>
    Object.fromEntries(Object.entries(state).filter(([key]) => key.startsWith("_") === jupyters));
  return {
    model_name: model.get("_model_name"),
    model_module: model.get("_model_module"),
    model_module_version: model.get("_model_module_version"),
    // The traits go as text, since the server sorts the keys of objects, and so a lab's presets.
    state: { ...part(true), _lender: null, ...code, _saved: JSON.stringify(part(false)) },
  };
}

/** Gives a widget that was saved with its notebook its traits back. @param {any} model */
export function restoreTraits(model) {
  const traits = JSON.parse(model.get("_saved") ?? "{}");
  for (const [name, value] of Object.entries(traits)) model.set(name, value);
}

/**
 * JupyterLab waits two seconds for an output's model. If the saved ones arrive just as it gives up,
 * it shows "model not found" and never looks again. This has it draw such an output afresh.
 * @param {any} context
 * @param {any} model
 */
export async function redrawIfMissed(context, model) {
  const errorText = ".jp-OutputArea-output.jupyter-widgets:not(:has(*))";
  for (let look = 0; look < 20; look += 1) {
    await new Promise((done) => setTimeout(done, 500));
    const views = await Promise.all(Object.values(model.views ?? {}));
    if (context.isDisposed) return;
    if (views.some(({ el }) => el.isConnected) || !document.querySelector(errorText)) continue;
    for (const output of widgetOutputs(context)) {
      if (output.data[VIEW].model_id === model.model_id) output.setData({});
    }
  }
}
