"""Our templates, which extend Formgrader's own, and the files that they load."""

import os
from pathlib import Path
from typing import Any

from jinja2 import ChoiceLoader, FileSystemLoader, PrefixLoader
from jupyter_server_mathjax.app import STATIC_ASSETS_PATH
from nbgrader.server_extensions.formgrader.handlers import template_path
from tornado.web import StaticFileHandler

_HERE = Path(__file__).parent


class _Static(StaticFileHandler):
    def set_extra_headers(self, path: str) -> None:
        self.set_header("Cache-Control", "no-cache")  # or a browser would miss an upgrade


HANDLERS = [
    (r"floatgrade/(.*)", _Static, {"path": _HERE / "static"}),
    (r"mathjax/(.*)", StaticFileHandler, {"path": STATIC_ASSETS_PATH}),
]


def put_our_templates_first(settings: dict[str, Any]) -> None:
    """Ours reach the template that they replace as `nbgrader/NAME`."""
    stock = PrefixLoader({"nbgrader": FileSystemLoader(template_path)})
    pages = settings["nbgrader_jinja2_env"]
    pages.loader = ChoiceLoader([FileSystemLoader(_HERE / "templates"), stock, pages.loader])
    pages.globals["on_a_hub"] = "JUPYTERHUB_USER" in os.environ
    marking_page = settings["nbgrader_exporter"]
    ours = FileSystemLoader(_HERE / "templates/marking")
    marking_page.extra_loaders = [*marking_page.extra_loaders, ours, stock]
