"""Notices the packages that a student's function hands its work to."""

import sys
import types
from typing import Any

import numpy as np

from floatgrade.sandbox.recording import CELL_PREFIX


def _package(value: Any) -> str:
    if isinstance(value, np.ufunc):  # they do not say where they are from
        special = sys.modules.get("scipy.special")
        return "scipy" if getattr(special, value.__name__, None) is value else "numpy"
    return value.__name__ if isinstance(value, types.ModuleType) else ""


class Watch:
    """A trace function, which sees every Python function that starts."""

    def __init__(self, watched: list[str], function: object) -> None:
        self.watched, self.function = watched, function
        self.used: set[str] = set()
        self.seen: set[int] = set()
        self._note(_package(function))

    def __call__(self, frame: types.FrameType, event: str, argument: object) -> None:
        if id(code := frame.f_code) in self.seen:
            return
        self.seen.add(id(code))
        self._note(str(frame.f_globals.get("__name__")))
        if code.co_filename.startswith(CELL_PREFIX):
            # Compiled code starts no frame, and nor does a package that is not installed.
            for name in code.co_names:
                self._note(_package(frame.f_globals[name]) if name in frame.f_globals else name)

    def _note(self, module: str) -> None:
        if (package := module.partition(".")[0]) in self.watched:
            self.used.add(package)
