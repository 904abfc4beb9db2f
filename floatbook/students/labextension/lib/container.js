// JupyterLab loads an extension as a webpack "container": `init` is given the packages that
// JupyterLab shares, and `get` returns the plugins. Written by hand, it needs no build step.
// The folder is not called static/, which JupyterLab tells browsers to cache for a year.
{
  const folder = new URL(".", document.currentScript.src);
  let shared;

  /** JupyterLab's own copy of a package, or undefined. @param {string} name */
  const load = async (name) => {
    const newestFirst = Object.entries(shared[name] ?? {})
      .sort(([a], [b]) => b.localeCompare(a, "en", { numeric: true }))
      .map(([, copy]) => copy);
    const copy = newestFirst.find(({ loaded }) => loaded) ?? newestFirst[0];
    return copy && (await copy.get())();
  };

  window._JUPYTERLAB ??= {};
  window._JUPYTERLAB["floatbook-assignments"] = {
    init(packages) {
      shared = packages;
    },
    async get() {
      const { plugins } = await import(new URL("plugins.js", folder));
      const made = await plugins(load);
      return () => ({ __esModule: true, default: made });
    },
  };
}
