"""Imported for notebooks that draw, so that each figure that they show arrives as a PNG."""

import matplotlib.backends.backend_agg
import matplotlib.figure
import matplotlib.pyplot
from IPython.core.pylabtools import print_figure

# IPython falls back on this when a notebook has asked for SVG, which can hold scripts.
matplotlib.figure.Figure._repr_png_ = print_figure  # type: ignore[attr-defined]
