"""A widget's JavaScript and CSS, gathered with everything that they import."""

import json
import re
from collections.abc import Iterable
from pathlib import Path

from floatbook import palette

JS_DIR = Path(__file__).parent / "js"

_JS_IMPORT = re.compile(r'(?:from|^import) "\./([\w.]+)";', re.MULTILINE)
_CSS_IMPORT = re.compile(r'^@import "\./([\w.]+)";\n', re.MULTILINE)


def scripts(modules: Iterable[str]) -> dict[str, str]:
    """The source of these modules and all they import, by file name, imported files first."""
    return _gather([f"{module}.js" for module in modules], _JS_IMPORT)


def stylesheet(modules: Iterable[str]) -> str:
    """The palette, the shared rules and these modules' own rules, as one style sheet."""
    own = [f"{module}.css" for module in modules if (JS_DIR / f"{module}.css").exists()]
    sheets = _gather(["widget.css", *own], _CSS_IMPORT)
    return palette.css() + _CSS_IMPORT.sub("", "".join(sheets.values()))


def standalone_script(module: str) -> str:
    """One ES module that needs no server: anywidget sends a single text to the browser."""
    linker = (JS_DIR / "link.js").read_text(encoding="utf-8")
    return (
        f"{linker}\nconst load = link({json.dumps(scripts([module, 'notebook_host']))});\n"
        'const { inNotebook } = await load("notebook_host.js");\n'
        f'export default inNotebook((await load("{module}.js")).default);\n'
    )


def _gather(names: list[str], imports: re.Pattern[str]) -> dict[str, str]:
    sources: dict[str, str] = {}

    def visit(name: str, importers: tuple[str, ...]) -> None:
        if name in importers:
            raise ValueError(f"circular import: {' -> '.join([*importers, name])}")
        if name not in sources:
            source = (JS_DIR / name).read_text(encoding="utf-8")
            for imported in imports.findall(source):
                visit(imported, (*importers, name))
            sources[name] = source

    for name in names:
        visit(name, ())
    return sources
