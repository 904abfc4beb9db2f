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
        self.watched = watched
        self.names = {_package(function)}
        self.seen: set[int] = set()

    def __call__(self, frame: types.FrameType, event: str, argument: object) -> None:
        if id(code := frame.f_code) in self.seen:
            return
        self.seen.add(id(code))
        self.names.add(str(frame.f_globals.get("__name__")))
        if code.co_filename.startswith(CELL_PREFIX):
            # Compiled code starts no frame, and nor does a package that is not installed.
            for name in code.co_names:
                self.names.add(_package(frame.f_globals[name]) if name in frame.f_globals else name)

    @property
    def used(self) -> list[str]:
        return sorted({name.partition(".")[0] for name in self.names}.intersection(self.watched))
