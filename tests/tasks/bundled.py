"""The families of the bundled assignments."""

import importlib

from floatgrade.course.creation import bundled_assignments

FAMILIES = {
    name: importlib.import_module(f"floatbook.tasks.families.{name}").family
    for name in bundled_assignments()
}
