// How the reader came to this place in the page.

/** The words that the book's search asks to have marked. */
export const wordsSought = () =>
  new URLSearchParams(location.search).get("mark")?.split(" ").filter(Boolean) ?? [];

/** What a search found may be anywhere. A web search sends the reader to a piece of text. */
export function arrivedBySearch() {
  const address = performance.getEntriesByType("navigation")[0]?.name ?? location.href;
  return address.includes(":~:text=") || wordsSought().length > 0;
}

/** The part of the page that the address points to. @returns {HTMLElement | null} */
export function linkTarget() {
  const target =
    document.getElementById(location.hash.slice(1)) ?? document.querySelector(":target");
  return target?.closest(".fb-page") ? target : null;
}

/** Calls `listener` for this link, and for each one that is followed within the page. */
export function onLink(/** @type {(target: HTMLElement) => void} */ listener) {
  const follow = () => {
    const target = linkTarget();
    if (target) listener(target);
  };
  follow();
  addEventListener("hashchange", follow);
  // A link to the anchor that the address already has changes no hash.
  document.addEventListener("click", ({ target }) => {
    if (target.closest?.("a")?.href === location.href) follow();
  });
}
