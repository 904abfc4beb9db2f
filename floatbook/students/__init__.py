"""The Assignment List that students see in JupyterLab: this server extension, and labextension/.

It takes the place of nbgrader's list, and fetches, validates and submits through nbgrader's own
handlers. Where nbgrader is not installed, it does nothing.
"""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from jupyter_server.serverapp import ServerApp

_ASSIGNMENT_LIST = "nbgrader.server_extensions.assignment_list"


def _jupyter_server_extension_points() -> list[dict[str, str]]:
    return [{"module": __name__}]


def _load_jupyter_server_extension(server: "ServerApp") -> None:
    nbgraders = server.extension_manager.extensions.get(_ASSIGNMENT_LIST)
    if nbgraders and nbgraders.enabled:
        from floatbook.students.listing import Listing

        routes = [(f"{server.base_url}floatbook/assignments", Listing)]
        server.web_app.add_handlers(".*$", routes)  # type: ignore[no-untyped-call]
