// Runs anywidget modules on a page that has no kernel.

import { renderKept } from "../../floatbook/widgets/js/keeping.js";

/** @param {Record<string, unknown>} state the widget's synced traits */
function createModel(state) {
  /** @type {{event: string, callback: Function}[]} */
  let listeners = [];
  const emit = (/** @type {string} */ event, /** @type {unknown} */ value) => {
    for (const listener of listeners.filter((each) => each.event === event)) {
      listener.callback(model, value);
    }
  };
  const model = {
    /** @param {string} name */
    get: (name) => state[name],
    /** @param {string} name @param {unknown} value */
    set(name, value) {
      if (Object.is(state[name], value)) return;
      state[name] = value;
      emit(`change:${name}`, value);
      emit("change", undefined);
    },
    /** @param {string} events separated by spaces @param {Function} callback */
    on(events, callback) {
      listeners.push(...events.split(" ").map((event) => ({ event, callback })));
    },
    /** @param {string} [events] @param {Function} [callback] */
    off(events, callback) {
      listeners = listeners.filter(
        (each) =>
          (events && !events.split(" ").includes(each.event)) ||
          (callback && callback !== each.callback),
      );
    },
    save_changes() {},
  };
  return model;
}

/** @type {string[]} the name of each lab mounted so far */
const labs = [];

/** @param {string} lab */
function place(lab) {
  const page = (document.documentElement.dataset.page ?? "").split("/").pop();
  const earlier = labs.filter((each) => each === lab).length;
  labs.push(lab);
  return `${page}:${earlier}`;
}

/** @param {HTMLElement} el @param {{render: Function}} widget */
function mount(el, widget) {
  const still = [...el.childNodes];
  const model = createModel(JSON.parse(el.querySelector("script").textContent));
  try {
    el.replaceChildren();
    renderKept(widget, { model, el, place });
    el.dataset.mounted = "";
  } catch (error) {
    el.replaceChildren(...still);
    reportError(error);
  }
}

/** @param {Record<string, {render: Function}>} widgets by the name in `data-module` */
export function mountWidgets(widgets) {
  for (const el of document.querySelectorAll(".fb-widget[data-module]")) {
    mount(el, widgets[el.dataset.module]);
  }
}
