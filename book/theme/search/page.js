// The search page: results as the reader types, each a link to its section with words to mark.

import { fill, h } from "../../../floatbook/widgets/js/dom.js";
import { createFinder } from "./finder.js";
import { placesOf } from "./words.js";

const MOST_RESULTS = 40;
const QUOTED_CHARACTERS = 200;

/** @param {any} libraries @param {import("./finder.js").Section[]} sections */
export function startSearch(libraries, sections) {
  const find = createFinder(libraries, sections);
  const form = document.querySelector(".fb-search");
  const box = form.elements.q;
  const show = () => {
    const query = box.value.trim();
    const found = find(query);
    fill(document.getElementById("search-count"), query && summary(found));
    fill(document.getElementById("search-results"), found.hits.slice(0, MOST_RESULTS).map(result));
  };
  let pending;
  box.addEventListener("input", () => {
    clearTimeout(pending);
    pending = setTimeout(() => {
      // Back then returns to these results.
      history.replaceState(null, "", `?${new URLSearchParams({ q: box.value })}`);
      show();
    }, 150);
  });
  box.value = new URLSearchParams(location.search).get("q") ?? "";
  show();
}

function summary({ hits, exact }) {
  if (!hits.length)
    return [
      "Nothing matches. Try another word, or ",
      h("a", { href: "genindex.html" }, "the index"),
      ".",
    ];
  if (!exact) return "No section has just those words. These come closest.";
  if (hits.length > MOST_RESULTS) return `The best ${MOST_RESULTS} of ${hits.length} sections.`;
  return hits.length === 1 ? "1 section." : `${hits.length} sections.`;
}

/** @param {import("./finder.js").Hit} hit */
function result({ section: { page, label, anchor, title, text }, matches, termOf }) {
  const found = placesOf(`${title} ${text}`, matches).map(({ word }) => word.toLowerCase());
  // The page opens at the first word. For "Kahan sum", that should be the rare one.
  const terms = found.map(termOf);
  const count = (word) => terms.filter((term) => term === termOf(word)).length;
  const words = [...new Set(found)].sort((a, b) => count(a) - count(b));
  const href = `${page}.html?${new URLSearchParams({ mark: words.join(" ") })}#${anchor}`;
  return h(
    "li",
    {},
    h("small", {}, label),
    h("a", { href }, marked(title, matches)),
    h("p", {}, marked(quote(text, matches), matches)),
  );
}

/** The first stretch of the text that has the most of the words. */
function quote(/** @type {string} */ text, /** @type {(word: string) => boolean} */ matches) {
  const places = placesOf(text, matches);
  const variety = ({ start }) => {
    const near = places.filter((each) => each.start >= start && each.end < start + 140);
    return new Set(near.map(({ word }) => word.toLowerCase())).size;
  };
  const best = places.reduce((a, b) => (variety(b) > variety(a) ? b : a), places[0])?.start ?? 0;
  const from = best < 60 ? 0 : text.lastIndexOf(" ", best - 40) + 1;
  const to = text.indexOf(" ", from + QUOTED_CHARACTERS);
  return `${from ? "… " : ""}${to < 0 ? text.slice(from) : `${text.slice(from, to)} …`}`;
}

function marked(/** @type {string} */ text, /** @type {(word: string) => boolean} */ matches) {
  let done = 0;
  const parts = placesOf(text, matches).map(({ word, start, end }) => {
    const before = text.slice(done, start);
    done = end;
    return [before, h("mark", {}, word)];
  });
  return [parts, text.slice(done)];
}
