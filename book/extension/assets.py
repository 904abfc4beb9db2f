"""Assemble the theme's style sheet, script and fonts."""

import re
import shutil
from pathlib import Path
from typing import Any

from sphinx.application import Sphinx

from book.extension.formulas import KATEX
from floatbook import palette
from floatbook.publishing import npm
from floatbook.publishing.files import digest, digest_files, files_under

THEME = Path(__file__).resolve().parents[1] / "theme"
TEXT_FONT = ("@fontsource/source-serif-4", "5.3.1")
TEXT_FACES = ["400-normal", "400-italic", "600-normal"]


def write_assets(app: Sphinx) -> None:
    static = Path(app.outdir, "_static")
    if (static / "book.css").exists():
        return
    katex, font = npm.package(*KATEX), npm.package(*TEXT_FONT)
    (static / "fonts").mkdir(parents=True, exist_ok=True)
    faces = [font / "files" / f"source-serif-4-latin-{face}.woff2" for face in TEXT_FACES]
    for path in [*faces, *katex.glob("dist/fonts/*.woff2")]:
        shutil.copyfile(path, static / "fonts" / path.name)
    shutil.copyfile(katex / "LICENSE", static / "fonts" / "LICENSE-KaTeX.txt")
    shutil.copyfile(font / "LICENSE", static / "fonts" / "LICENSE-Source-Serif.txt")
    katex_css = (katex / "dist" / "katex.min.css").read_text("utf-8")
    woff2_only = re.sub(r',url\([^)]+\.(woff|ttf)\) format\("\w+"\)', "", katex_css)
    entries = {
        static / "book.css": f'@import "./styles/book.css";{palette.css()}{woff2_only}',
        static / "book.js": 'import "./scripts/book.js";',
    }
    npm.bundle(entries, THEME)


def drop_stock_assets(
    app: Sphinx, page: str, template: str, context: dict[str, Any], _: Any
) -> None:
    """The theme styles code and cells itself, and has scripts of its own."""
    stock = re.compile(r"_static/(pygments|mystnb|doctools|sphinx_highlight|documentation_options)")
    for kind in ("css_files", "script_files"):
        context[kind] = [asset for asset in context[kind] if not stock.match(str(asset.filename))]


def setup(app: Sphinx) -> None:
    app.add_html_theme("floatbook", str(THEME))
    version = digest(digest_files(files_under(THEME)), palette.css(), *KATEX)[:8]
    app.connect("config-inited", lambda _, config: config.html_context.update(assets=version))
    app.connect("builder-inited", write_assets)
    app.connect("html-page-context", drop_stock_assets, priority=900)
