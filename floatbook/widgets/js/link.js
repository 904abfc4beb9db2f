/**
 * Loads modules that import each other by relative path, given only their text.
 * @param {Record<string, string>} sources by file name, imported files first
 * @returns {(name: string) => Promise<any>} imports one of them
 */
export function link(sources) {
  // Shared by all widgets, so that a module loads once, as it does in the book.
  globalThis.floatbookModules ??= new Map();
  const urlOfText = globalThis.floatbookModules;
  const urlOfName = new Map();
  for (const [name, source] of Object.entries(sources)) {
    const text = source.replace(/"\.\/([\w.]+)";/g, (_, file) => `"${urlOfName.get(file)}";`);
    if (!urlOfText.has(text)) {
      urlOfText.set(text, URL.createObjectURL(new Blob([text], { type: "text/javascript" })));
    }
    urlOfName.set(name, urlOfText.get(text));
  }
  return (name) => import(urlOfName.get(name));
}
