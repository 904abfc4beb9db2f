// The page's Python. It tells of "progress", then "ready" or "failed". For each request that it is
// sent, it gives any "output", then a "result", or "failed" if Python itself broke.

/** @param {string} type @param {unknown} [value] */
const tell = (type, value) => postMessage({ type, value });

/**
 * Makes every download, Pyodide's own too, report its progress and its failure. The runtime's
 * files are stored gzipped, and are unpacked here.
 * @param {string} runtime the address of its folder @param {number} total bytes
 */
function watchDownloads(runtime, total) {
  const download = fetch;
  let received = 0;
  const count = (chunk, stream) => {
    received += chunk.length;
    tell("progress", Math.min(received / total, 1));
    stream.enqueue(chunk);
  };
  globalThis.fetch = async (url) => {
    const { readable, writable } = new TransformStream({ transform: count });
    const packed = String(url).startsWith(runtime);
    download(packed ? `${url}.gzip` : url)
      .then((response) => {
        if (!response.ok) throw new Error(`status ${response.status}`);
        // On a failure the page ends this worker. An aborted stream would only make Pyodide log it.
        return response.body.pipeTo(writable, { preventAbort: true });
      })
      .catch(({ message }) =>
        tell("failed", `${String(url).replace(/.*\/|\?.*/g, "")}: ${message}`),
      );
    // Not every server knows this type, and the browser insists on it.
    const type = String(url).endsWith(".wasm") ? "application/wasm" : "application/zip";
    const body = packed ? readable.pipeThrough(new DecompressionStream("gzip")) : readable;
    return new Response(body, { headers: { "Content-Type": type } });
  };
}

/** @param {string} url */
async function importPacked(url) {
  const source = await (await fetch(url)).arrayBuffer();
  return import(URL.createObjectURL(new Blob([source], { type: "text/javascript" })));
}

/** An import cannot wait for a promise, and a worker may block. @returns {Uint8Array | undefined} */
function downloadNow(/** @type {string} */ url) {
  const request = new XMLHttpRequest();
  request.open("GET", url, false);
  request.responseType = "arraybuffer";
  try {
    request.send();
  } catch {
    return;
  }
  if (request.status === 200) return new Uint8Array(request.response);
}

/** @param {{runtime: string, bytes: number, info: object}} settings which the build appends */
export async function start({ runtime, bytes, info }) {
  try {
    const indexURL = new URL(`${runtime}/`, location).href;
    watchDownloads(indexURL, bytes);
    const interpreter = importPacked(`${indexURL}pyodide.asm.mjs`);
    const archives = [`${indexURL}numpy.zip`, `floatbook.zip${location.search}`].map(async (name) =>
      (await fetch(name)).arrayBuffer(),
    );
    const { loadPyodide } = await import(`./${runtime}/pyodide.mjs`);
    const pyodide = await loadPyodide({
      indexURL,
      createPyodideModule: async (settings) => (await interpreter).default(settings),
      lockFileContents: { info, packages: {} },
      stdin: () => null,
    });
    const extractDir = pyodide.runPython("import site; site.getsitepackages()[0]");
    for (const archive of archives) pyodide.unpackArchive(await archive, "zip", { extractDir });
    pyodide.pyimport("on_demand").install(downloadNow, runtime);
    const { run } = pyodide.pyimport("run_cell");
    globalThis.onmessage = ({ data: { code, above, bookUrl } }) => {
      try {
        const show = (text) => tell("output", text);
        tell("result", JSON.parse(run(code, bookUrl, show, above)));
      } catch (error) {
        tell("failed", error.message);
      }
    };
    tell("ready");
  } catch (error) {
    tell("failed", error.message);
  }
}
