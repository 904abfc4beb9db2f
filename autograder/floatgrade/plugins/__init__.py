"""What nbgrader's own commands load. Courses store these modules' names, so they must not move."""

from floatgrade.plugins import patches  # noqa: F401  (whichever of them it loads first)
