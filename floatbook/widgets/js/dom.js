/** @typedef {Node | string | number | false | null | undefined | Child[]} Child */
/** @typedef {Record<string, unknown>} Attributes `on…` keys are listeners; false and null are left out */
/**
 * @typedef {object} Model what both hosts provide: part of anywidget's model, and two things more
 * @property {(name: string) => any} get
 * @property {(name: string, value: unknown) => void} set
 * @property {(event: string, listener: () => void) => void} on
 * @property {(event: string, listener: () => void) => void} off
 * @property {() => void} save_changes
 * @property {import("./progress.js").Store} [store] where the reader's work goes, if not the browser
 * @property {(name: string, read: () => unknown) => any} keeps in a lab, stores state that is no
 *   trait, and returns what was stored. `read` gives JSON, or false while there is nothing to keep.
 */

/**
 * Builds an HTML element. Strings become text, never markup.
 * @param {string} tag with optional classes, as in "p.fb-note"
 * @param {Attributes} [attributes]
 * @param {...Child} children
 * @returns {HTMLElement}
 */
export function h(tag, attributes = {}, ...children) {
  return build("http://www.w3.org/1999/xhtml", tag, attributes, children);
}

/**
 * As `h`, for SVG.
 * @param {string} tag
 * @param {Attributes} [attributes]
 * @param {...Child} children
 * @returns {SVGElement}
 */
export function svg(tag, attributes = {}, ...children) {
  return build("http://www.w3.org/2000/svg", tag, attributes, children);
}

/** @type {(namespace: string, tag: string, attributes: Attributes, children: Child[]) => any} */
function build(namespace, tag, attributes, children) {
  const [name, ...classes] = tag.split(".");
  const element = document.createElementNS(namespace, name);
  for (const [key, value] of Object.entries(attributes)) {
    if (key.startsWith("on")) element.addEventListener(key.slice(2), value);
    else if (value !== false && value != null)
      element.setAttribute(key, value === true ? "" : value);
  }
  if (classes.length) element.classList.add(...classes);
  return fill(element, children);
}

/**
 * Replaces an element's children.
 * @template {Element} T
 * @param {T} element
 * @param {...Child} children
 * @returns {T}
 */
export function fill(element, ...children) {
  element.replaceChildren(
    ...children.flat(Infinity).filter((child) => child !== false && child != null),
  );
  return element;
}

/** @returns {string} an id that no other element of the page has */
export function uniqueId() {
  return `fb-${crypto.getRandomValues(new Uint32Array(2)).join("-")}`;
}

/**
 * Puts a widget's card into its host element.
 * @param {HTMLElement} el
 * @param {string} label the widget's name for screen readers
 * @param {...Child} children
 * @returns {{card: HTMLElement, announce: (text: string) => void}}
 */
export function mount(el, label, ...children) {
  const status = h("div.fb-offscreen", { role: "status" });
  const card = h("div.fb-card", { role: "group", "aria-label": label }, children, status);
  keepKeysFromNotebook(card);
  guardDoubleClicks(card);
  fill(el, card);
  let pending;
  /** Waits for a pause, so that a drag or a typed number is announced once. */
  const announce = (text) => {
    clearTimeout(pending);
    pending = setTimeout(() => fill(status, text), 250);
  };
  return { card, announce };
}

/** @type {Element | null} */
let lastPressed = null;

/**
 * If a double click's first half replaces its button, the second must not press what came instead.
 * @param {HTMLElement} card
 */
export function guardDoubleClicks(card) {
  const guard = (/** @type {MouseEvent} */ event) => {
    if (event.detail < 2) lastPressed = event.target.closest("button");
    else if (lastPressed && !lastPressed.isConnected) {
      event.preventDefault();
      event.stopPropagation();
    }
  };
  card.addEventListener("click", guard, { capture: true });
}

/**
 * JupyterLab takes keys such as "d" and "1" for commands, and moves the focus to a cell that is
 * clicked. It keeps Ctrl or Cmd + S, and Escape hands it the whole keyboard.
 * @param {HTMLElement} card
 */
function keepKeysFromNotebook(card) {
  // The notebook's shortcuts match the focused element itself, so marking the card is not enough.
  const mark = ({ target, ctrlKey, metaKey, keyCode }) => {
    // By key code, as JupyterLab does it, so that it holds for every alphabet.
    const saves = (ctrlKey || metaKey) && keyCode === "S".charCodeAt(0);
    target.toggleAttribute("data-lm-suppress-shortcuts", !saves);
  };
  card.addEventListener("focusin", mark);
  card.addEventListener("keydown", mark, { capture: true });
  card.addEventListener("mousedown", (event) => event.stopPropagation());
  card.addEventListener("keydown", ({ key }) => {
    if (key === "Escape") card.closest(".jp-Cell")?.focus();
  });
}

/**
 * Calls `draw` now and whenever one of the traits changes.
 * @param {Model} model
 * @param {string[]} traits
 * @param {() => void} draw
 * @param {() => void} [afterChange] follows every draw but the first, as an announcement should
 */
export function watch(model, traits, draw, afterChange) {
  const redraw = () => {
    draw();
    afterChange?.();
  };
  for (const trait of traits) model.on(`change:${trait}`, redraw);
  draw();
}

/**
 * Sets traits and sends them to Python, where there is one.
 * @param {Model} model
 * @param {Record<string, unknown>} traits
 */
export function save(model, traits) {
  for (const [name, value] of Object.entries(traits)) model.set(name, value);
  model.save_changes();
}
