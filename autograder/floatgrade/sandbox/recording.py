"""Keeps a bounded amount of what a cell prints and shows, and knows whose code printed it."""

import base64
import inspect
import io
from typing import Any, Literal

from floatgrade.model import Output
from floatgrade.sandbox.wire import printable

CELL_PREFIX = "<ipython-input-"
RELAY = "relay_output"  # the function that repeats what was printed in another process
_MOST_PICTURES = 20

TextKind = Literal["stdout", "stderr", "warning", "result", "error"]


class Recording:
    """The output of one request."""

    def __init__(self) -> None:
        self.given_cells: set[str] = set()  # the file names of those that the instructor wrote
        self.reset(0)

    def reset(self, room: int) -> None:
        self.room = self.most = room
        self.pictures, self.clearing = 0, False
        self.outputs: list[Output] = []
        self.printed = ""
        self.cut = self.complained = False

    def clear(self, wait: bool) -> None:
        """With `wait`, the output stays until there is more, as the last frame of a movie does."""
        self.clearing = wait
        if not wait:
            self.reset(self.most)

    def add(self, kind: TextKind, text: str) -> None:
        if self.clearing:
            self.clear(wait=False)
        if text and kind in ("stderr", "error") and self._instructor_speaks():
            self.complained = True
        if kind in ("stdout", "stderr") and len(self.printed) < 2000 and self._instructor_speaks():
            self.printed += printable(text[:2000])
        self.cut |= len(text) > self.room
        if text := printable(text[: self.room]):
            self.room -= len(text)
            if kind in ("stdout", "stderr") and self.outputs and self.outputs[-1].kind == kind:
                self.outputs[-1].text += text
            else:
                self.outputs.append(Output(kind, text))

    def display(self, bundle: dict[str, Any]) -> None:
        """Keep a picture if the bundle has one, and else its text."""
        if self.clearing:
            self.clear(wait=False)
        kinds: tuple[Literal["png", "jpeg"], ...] = ("png", "jpeg")
        kind = next((kind for kind in kinds if f"image/{kind}" in bundle), None)
        if kind is None:
            self.add("result", str(bundle.get("text/plain", "")))
        elif self.pictures < _MOST_PICTURES:
            data = bundle[f"image/{kind}"]
            text = data if isinstance(data, str) else base64.b64encode(data).decode()
            self.outputs.append(Output(kind, text))
            self.pictures += 1
        else:
            self.cut = True

    def _instructor_speaks(self) -> bool:
        """Whether the innermost cell that is running is not the student's."""
        frame = inspect.currentframe()
        while frame:
            if frame.f_code.co_name == RELAY:
                return False
            if (name := frame.f_code.co_filename).startswith(CELL_PREFIX):
                return name in self.given_cells
            frame = frame.f_back
        return True


class Stream(io.TextIOBase):
    encoding = "utf-8"

    def __init__(self, recording: Recording, kind: Literal["stdout", "stderr"]) -> None:
        self.recording, self.kind = recording, kind

    def write(self, text: str) -> int:
        if not isinstance(text, str):
            raise TypeError(f"write() argument must be str, not {type(text).__name__}")
        self.recording.add(self.kind, text)
        return len(text)

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return 1 if self.kind == "stdout" else 2

    def close(self) -> None:
        """Stays open, as later cells print too."""
