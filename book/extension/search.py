"""The search page, and the text of every section for it to search.

Sphinx's own search knows only whole pages, and splits `np.isclose` into two common words.
"""

import json
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from bs4 import BeautifulSoup, Tag
from sphinx.application import Sphinx

from book.extension.assets import THEME
from floatbook.publishing import npm

LIBRARIES = {"minisearch": "7.2.0", "stemmer": "2.0.1"}
# A widget draws its own text, and holds the answers to questions.
NOT_TEXT = "script, style, .headerlink, .fb-widget, .katex-mathml"
BLOCKS = ["div", "p", "pre", "li", "td", "th", "dt", "dd", "summary", "figcaption"]


def sections(html: str) -> Iterator[dict[str, str]]:
    """Each section without its subsections, and each entry of the glossary."""
    soup = BeautifulSoup(html, "html.parser")
    for part in soup.select(NOT_TEXT):
        part.extract()
    for formula in soup.select(".katex"):
        # A power or a fraction would read as another number.
        formula.replace_with("…" if formula.select_one(".vlist") else formula.get_text())
    for block in soup.find_all(BLOCKS):
        block.append(" ")
    for definition in soup.select("dl.glossary > dd"):
        terms = definition.find_previous_siblings("dt")[::-1]
        title = ", ".join(_take(term) for term in terms)
        yield {"anchor": str(terms[0]["id"]), "title": title, "text": _take(definition)}
    for section in reversed(soup.select("section")):
        title = _take(section.select("h1, h2, h3, h4, h5, h6")[0])
        yield {"anchor": str(section["id"]), "title": title, "text": _take(section)}


def _take(part: Tag) -> str:
    return " ".join(part.extract().get_text().split())


def _kept_at(app: Sphinx, page: str) -> Path:
    """A build typesets only the pages that changed, so each page's text is kept for the next."""
    return Path(app.doctreedir, f"{page}.sections.json")


def note_page(app: Sphinx, page: str, template: str, context: dict[str, Any], _: Any) -> None:
    if page in app.env.found_docs:
        title = app.env.titles[page].astext()
        label = f"{context['kicker']}: {title}" if context["kicker"] else title
        found = [{"page": page, "label": label, **each} for each in sections(context["body"])]
        _kept_at(app, page).write_text(json.dumps(found), "utf-8")


def write_index(app: Sphinx, error: Exception | None) -> None:
    if error is None:
        kept = (_kept_at(app, page).read_bytes() for page in sorted(app.env.found_docs))
        found = [section for text in kept for section in json.loads(text)]
        # A script, because a page that was opened from disk may not fetch data.
        script = f"globalThis.floatbookSections={json.dumps(found, separators=(',', ':'))};"
        Path(app.outdir, "searchindex.js").write_text(script, "utf-8")


def replace_stock_search(app: Sphinx) -> None:
    app.builder.search = False  # type: ignore[attr-defined]
    script = Path(app.outdir, "_static", "search.js")
    if script.exists():
        return
    folders = {name: npm.package(name, version) for name, version in LIBRARIES.items()}
    # The libraries are in the npm cache, where only the bundle's entry can name them.
    entry = f"""
        import MiniSearch from {json.dumps(str(folders["minisearch"] / "dist/es/index.js"))};
        import {{ stemmer }} from {json.dumps(str(folders["stemmer"] / "index.js"))};
        import {{ startSearch }} from "./search/page.js";
        startSearch({{ MiniSearch, stemmer }}, globalThis.floatbookSections);
    """
    npm.bundle({script: entry}, THEME)
    for name, folder in folders.items():
        licence = next(folder.glob("[Ll][Ii][Cc][Ee][Nn]*"))
        shutil.copyfile(licence, script.with_name(f"LICENSE-{name}.txt"))


def setup(app: Sphinx) -> None:
    app.connect("builder-inited", replace_stock_search)
    app.connect("html-collect-pages", lambda _: [("search", {}, "search.html")])
    app.connect("html-page-context", note_page, priority=700)
    app.connect("build-finished", write_index)
