"""The Sphinx extension that makes a Jupyter Book into Floatbook. Each module has one job."""

from sphinx.application import Sphinx

from floatbook.publishing import npm
from floatbook.publishing.files import BuildError

MODULES = """
freshness execution formulas folds widgets assets navigation term_index search downloads markup
"""


def setup(app: Sphinx) -> None:
    try:
        npm.require_node()
    except BuildError as error:
        # Any other exception would reach the user under two tracebacks.
        raise SystemExit(str(error)) from error
    # Jupyter Book sets this for an extension that _config.yml leaves out.
    app.add_config_value("comments_config", None, "")
    for module in MODULES.split():
        app.setup_extension(f"{__name__}.{module}")
