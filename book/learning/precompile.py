"""Repack the standard library and NumPy so that they arrive and start sooner. Runs inside Pyodide.

The modules that every start imports go into two archives, as bytecode alone. Each of the others
goes into a small archive with its package, which is fetched when a reader first imports it.
"""

import importlib
import json
import site
import sys
import zipfile
from importlib.machinery import FrozenImporter
from pathlib import Path

ALWAYS_IMPORTED = """
numpy numpy.random numpy.typing ast dataclasses decimal fractions html json pkgutil traceback
"""
# Docstrings are left out, but for those that Pyodide and `numpy.ma` read as they load.
KEEP_DOCSTRINGS = ("pyodide/", "numpy/_core/", "numpy/lib/_shape_base_impl")
PACKAGES = site.getsitepackages()[0]
LIBRARY = next(path for path in sys.path if path.endswith(".zip"))


def files_at_start() -> set[str | None]:
    with zipfile.ZipFile("numpy.whl") as wheel:
        wheel.extractall(PACKAGES)
    importlib.invalidate_caches()
    for name in ALWAYS_IMPORTED.split():
        importlib.import_module(name)
    return {getattr(module, "__file__", None) for module in sys.modules.copy().values()}


def bytecode(source: bytes, path: str) -> bytes:
    import py_compile  # Imported late, so that `files_at_start` does not count it.

    Path("module.py").write_bytes(source)
    py_compile.compile(
        "module.py",
        "module.pyc",
        path,
        doraise=True,
        optimize=0 if any(folder in path for folder in KEEP_DOCSTRINGS) else 2,
        invalidation_mode=py_compile.PycInvalidationMode.UNCHECKED_HASH,
    )
    return Path("module.pyc").read_bytes()


def is_for_developers(name: str) -> bool:
    folders = {"tests", "f2py", "include", "_examples", "_pyinstaller"}
    return bool(folders & set(name.split("/"))) or "_tests." in name


def module_of(name: str) -> str:
    return name.partition(".")[0].removesuffix("/__init__").replace("/", ".")


def main() -> None:
    at_start = files_at_start()
    archives: dict[str, dict[str, bytes]] = {}
    later: dict[str, str] = {}
    # An archive, where its modules are imported from, and how many names make a package of it.
    for source, home, target, depth in [
        (LIBRARY, LIBRARY, "python_stdlib", 1),
        ("numpy.whl", PACKAGES, "numpy", 2),
    ]:
        with zipfile.ZipFile(source) as old:
            for name in old.namelist():
                archive, content, module = target, old.read(name), module_of(name)
                if "/licenses/" in name:
                    archive = "numpy_licences"
                elif is_for_developers(name) or not name.endswith((".py", ".so")):
                    continue
                elif FrozenImporter.find_spec(module):
                    continue  # The interpreter has its own copy.
                elif f"{home}/{name}" not in at_start:
                    archive = later[module] = "later/" + ".".join(module.split(".")[:depth])
                elif name.endswith(".py"):
                    name, content = f"{name}c", bytecode(content, f"{home}/{name}")
                archives.setdefault(archive, {})[name] = content
    Path("out/later").mkdir()
    Path("out/later.json").write_text(json.dumps(later))
    for archive, files in archives.items():
        with zipfile.ZipFile(f"out/{archive}.zip", "w") as new:
            for name, content in files.items():
                # A browser unpacks gzip faster than this Python inflates, so the build gzips
                # the archives of the start as a whole.
                stored = archive in ("python_stdlib", "numpy")
                method = zipfile.ZIP_STORED if stored else zipfile.ZIP_DEFLATED
                new.writestr(zipfile.ZipInfo(name), content, method)


if __name__ == "__main__":
    main()
