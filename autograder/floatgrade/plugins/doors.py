"""The two names by which nbgrader's configuration loads `patches`.

A course names `Door` as its converters' exporter. If this module cannot be imported, that course
stops with an error instead of running code unconfined.

Formgrader reads a course's own configuration only as it starts, so it can miss `Door`. It reads the
environment's at every request. We install one there that names `watch`; the patches then refuse.
"""

from nbconvert.exporters import Exporter


class Door(Exporter):
    """Marks a converter as belonging to a Floatbook course. It exports nothing itself."""


def watch(**_: object) -> None:
    """The hook that the environment's configuration names, so that this module is imported."""
