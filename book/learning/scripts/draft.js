// A reader's code for one cell, with every version that Reset has set aside.

/**
 * @typedef {object} Draft
 * @property {() => string} code the reader's, or else the book's
 * @property {() => boolean} edited
 * @property {() => string[]} earlier the latest first
 * @property {(code: string) => boolean} save false if it lasts only for this visit
 * @property {(next: string) => void} makeWayFor sets the present code aside
 * @property {(listener: () => void) => void} watch hears of other tabs' changes
 */

/**
 * @param {import("../../../floatbook/widgets/js/progress.js").Slot<any>} slot
 * @param {string} original the book's code
 * @returns {Draft}
 */
export function createDraft(slot, original) {
  const edited = () => slot.read().edited;
  const code = () => (edited() ? slot.read().code : original);
  const setAside = (/** @type {string[]} */ ...latest) => {
    const { previous, older } = slot.read();
    return [...new Set([...latest, previous, ...older])].filter(
      (version) => typeof version === "string" && version.trim() && version !== original,
    );
  };
  return {
    code,
    edited,
    earlier: () => setAside().filter((version) => version !== code()),
    save: (text) => slot.update({ code: text, edited: text !== original }),
    makeWayFor(next) {
      const [previous = "", ...older] = setAside(code()).filter((version) => version !== next);
      slot.update({ previous, older });
    },
    watch: slot.watch,
  };
}
