// Marks the words that a search found, in the section that it leads to, and shows the first of them.

import { h } from "../../../floatbook/widgets/js/dom.js";
import { placesOf } from "../../theme/search/words.js";
import { linkTarget, wordsSought } from "./arrival.js";

const BLOCK = "p, pre, li, td, th, dt, dd, summary, figcaption, h1, h2, h3, h4, h5, h6";
const DRAWN_BY_SCRIPT = ".fb-widget, .fb-card, .fb-cell-foot, .katex, .headerlink, script, style";

export function markWordsSought() {
  const [words, target] = [wordsSought(), linkTarget()];
  if (!words.length || !target) return;
  const all = blocksOf(target).flatMap((nodes) => mark(nodes, words));
  const marks = all.filter((each) => each.dataset.word === words[0]);
  const first = marks.find((each) => !each.closest(".fb-fold > :not(summary)")) ?? marks[0];
  if (!first) return;
  for (const fold of document.querySelectorAll(".fb-fold")) fold.open ||= fold.contains(first);
  // After a reload or Back, the browser returns to where the reader was.
  if (performance.getEntriesByType("navigation")[0]?.type !== "navigate") return;
  // The browser goes on scrolling to the section until the page has loaded.
  addEventListener("load", () =>
    requestAnimationFrame(() => {
      const { bottom } = first.getBoundingClientRect();
      if (bottom > 0.85 * innerHeight)
        first.scrollIntoView({ block: "center", behavior: "instant" });
    }),
  );
}

/** The text of a section or a glossary entry, block by block. @returns {Text[][]} */
function blocksOf(/** @type {HTMLElement} */ target) {
  const parts = [target];
  while (parts.at(-1).matches("dt")) parts.push(parts.at(-1).nextElementSibling);
  const blocks = new Map();
  for (const part of parts) {
    const walker = document.createTreeWalker(part, NodeFilter.SHOW_TEXT);
    while (walker.nextNode()) {
      const parent = walker.currentNode.parentElement;
      if (parent.closest(DRAWN_BY_SCRIPT)) continue;
      const block = parent.closest(BLOCK);
      if (!blocks.has(block)) blocks.set(block, []);
      blocks.get(block).push(walker.currentNode);
    }
  }
  return [...blocks.values()];
}

/** Coloured code has `np.isclose` in three nodes. @param {Text[]} nodes @param {string[]} words */
function mark(nodes, words) {
  const text = nodes.map((node) => node.data).join("");
  const places = placesOf(text, (word) => words.includes(word.toLowerCase()));
  const marks = [];
  let nodeEnd = text.length;
  // From the end, since each mark splits its node.
  for (const node of nodes.reverse()) {
    const nodeStart = nodeEnd - node.length;
    for (const { word, start, end } of places.toReversed()) {
      if (end <= nodeStart || start >= nodeEnd) continue;
      const range = new Range();
      range.setStart(node, Math.max(start, nodeStart) - nodeStart);
      range.setEnd(node, Math.min(end, nodeEnd) - nodeStart);
      marks.unshift(h("mark", { "data-word": word.toLowerCase() }));
      range.surroundContents(marks[0]);
    }
    nodeEnd = nodeStart;
  }
  return marks;
}
