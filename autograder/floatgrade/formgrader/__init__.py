"""A Jupyter server extension that adds the Course page to Formgrader, and mends its other pages.

Jupyter loads extensions in the order of their names, and the first handler that matches a request
takes it. So the handlers here come before nbgrader's, with nothing patched.
"""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from jupyter_server.serverapp import ServerApp

_FORMGRADER = "nbgrader.server_extensions.formgrader"


def _jupyter_server_extension_points() -> list[dict[str, str]]:
    return [{"module": __name__}]


def _load_jupyter_server_extension(server: "ServerApp") -> None:
    formgrader = server.extension_manager.extensions.get(_FORMGRADER)
    if formgrader is None or not formgrader.enabled:
        return

    from floatgrade.formgrader import course_page, theme
    from floatgrade.plugins import patches  # noqa: F401  (which gives the tables their grades)

    handlers: list[tuple[Any, ...]] = [*course_page.HANDLERS, *theme.HANDLERS]
    routes = [(f"{server.base_url}formgrader/{pattern}", *rest) for pattern, *rest in handlers]
    server.web_app.add_handlers(".*$", routes)  # type: ignore[no-untyped-call]
    files: Any = server.contents_manager
    files.register_post_save_hook(course_page.publish_once_configured)


async def _start_jupyter_server_extension(server: "ServerApp") -> None:
    """Runs once every extension is loaded, and so after Formgrader has set up its templates."""
    if "nbgrader_formgrader" in server.web_app.settings:
        from floatgrade.formgrader.theme import put_our_templates_first

        put_our_templates_first(server.web_app.settings)
