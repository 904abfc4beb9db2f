// Usage: node precompile.mjs PYODIDE_FOLDER < {wheel, out}
// Bytecode must come from the Python that will load it, so this runs precompile.py in Pyodide.
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { pathToFileURL } from "node:url";

const { wheel, out } = await json(process.stdin);
const { loadPyodide } = await import(pathToFileURL(join(process.argv[2], "pyodide.mjs")));
// The page places an error by its line, so the bytecode need not carry columns.
const { FS, runPython } = await loadPyodide({ env: { PYTHONNODEBUGRANGES: "1" } });
FS.writeFile("numpy.whl", readFileSync(wheel));
FS.mkdir("out");
runPython(readFileSync(new URL("precompile.py", import.meta.url), "utf8"));
for (const folder of [".", "later"]) {
  mkdirSync(join(out, folder), { recursive: true });
  for (const name of FS.readdir(`out/${folder}`).filter((name) => /\.(zip|json)$/.test(name))) {
    writeFileSync(join(out, folder, name), FS.readFile(`out/${folder}/${name}`));
  }
}
console.log("null");
