"""Publish each page that has code as a notebook, beside its HTML, and the student's wheel."""

import json
from pathlib import Path
from typing import Any

import nbformat
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment
from sphinx.util import logging

from floatbook.publishing.first_cell import add_first_cell
from floatbook.publishing.links import UnsupportedError
from floatbook.publishing.lowering import Lowering
from floatbook.publishing.source import code_cells
from floatbook.publishing.wheel import student_wheel, wheel_name

logger = logging.getLogger(__name__)
# A page that names this file, or links to it, gets the real one: pip insists on the version.
WHEEL_PLACEHOLDER = "floatbook-VERSION-py3-none-any.whl"
LINK_SCRIPT = Path(__file__).with_name("notebook_link.js")


class Downloads:
    def prepare(self, app: Sphinx, env: BuildEnvironment) -> None:
        self.lowering = Lowering(Path(app.srcdir), sorted(env.found_docs))

    def write(self, app: Sphinx, page: str, template: str, context: dict[str, Any], _: Any) -> None:
        if page not in app.env.found_docs:
            return
        path = Path(app.outdir, f"{page}.ipynb")
        path.unlink(missing_ok=True)
        try:
            notebook = self.lowering.notebook(page)
        except UnsupportedError as error:
            logger.warning("%s; see docs/writing-chapters.md", error, location=page)
            return
        if code_cells(notebook):
            add_first_cell(notebook)
            path.parent.mkdir(parents=True, exist_ok=True)
            nbformat.write(notebook, path)
            context["notebook"] = f"{page}.ipynb"
            wheel = json.dumps(_wheel_path(context))
            script = f"{LINK_SCRIPT.read_text('utf-8')}addressNotebook({wheel});"
            app.add_js_file(None, body=script, type="module")


def name_wheel(app: Sphinx, page: str, template: str, context: dict[str, Any], _: Any) -> None:
    if "body" in context:
        link = f'href="{_wheel_path(context)}"'
        body = context["body"].replace(f'href="{WHEEL_PLACEHOLDER}"', link)
        context["body"] = body.replace(WHEEL_PLACEHOLDER, wheel_name())


def _wheel_path(context: dict[str, Any]) -> str:
    return str(context["pathto"](f"_static/{wheel_name()}", resource=True))


def publish_wheel(app: Sphinx, error: Exception | None) -> None:
    if error is None:
        wheel = student_wheel()
        Path(app.outdir, "_static", wheel.name).write_bytes(wheel.content)


def setup(app: Sphinx) -> None:
    downloads = Downloads()
    app.connect("env-updated", downloads.prepare)
    app.connect("html-page-context", downloads.write)
    app.connect("html-page-context", name_wheel)
    app.connect("build-finished", publish_wheel)
