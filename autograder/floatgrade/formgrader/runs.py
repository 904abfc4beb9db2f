"""Runs the commands behind a button of the Course page, in processes of their own.

A button therefore does and says what the command does in a terminal, and the server keeps
answering while a class is graded.
"""

import os
import subprocess
import sys
import tempfile
import threading
from pathlib import Path, PureWindowsPath

Command = list[str]  # a module, and its arguments
# Commands write these to fixed places, and print the names of those that they have written.
_KEPT_IN_COURSE = ("returns/*.zip", "marking/*/*.html")


class Run:
    """One press of a button. Its files last until the next press."""

    def __init__(self, root: Path) -> None:
        self.root, self.title = root, ""
        # In the course, where students' code cannot read the grades that are exported to it.
        self._scratch = tempfile.TemporaryDirectory(prefix=".formgrader-", dir=root)
        self.folder = Path(self._scratch.name)
        self.uploads, self.results = self.folder / "uploads", self.folder / "results"
        self._log = self.folder / "log"
        self.uploads.mkdir()
        self.results.mkdir()
        self._log.touch()
        self.running, self.succeeded = False, False

    def receive(self, name: str, content: bytes) -> Path:
        """Keep an uploaded file. Its name stays, as an LMS puts the assignment's title there."""
        path = self.uploads / PureWindowsPath(name).name
        with path.open("xb") as file:
            file.write(content)
        return path

    def start(self, title: str, commands: list[Command]) -> None:
        """Run `commands` in turn, as far as the first that fails."""
        self.title, self.running = title, True
        threading.Thread(target=self._work, args=[commands], daemon=True).start()

    def _work(self, commands: list[Command]) -> None:
        try:
            self.succeeded = all(map(self._call, commands))
        finally:
            self.running = False

    def _call(self, command: Command) -> bool:
        with self._log.open("ab") as log:
            done = subprocess.run(
                [sys.executable, "-P", "-m", *command],
                cwd=self.root,
                env=os.environ | {"PYTHONUNBUFFERED": "1", "PYTHONIOENCODING": "utf-8"},
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,  # so that grading outlives the instructor's logging out
            )
        return done.returncode == 0

    def output(self) -> str:
        """What the commands have printed so far, with this run's files under their bare names."""
        text = self._log.read_text(encoding="utf-8", errors="replace")
        for folder in (self.uploads, self.results):
            for spelling in (folder, folder.relative_to(self.root)):
                text = text.replace(f"{spelling}{os.sep}", "")
        return text

    def files(self) -> dict[str, Path]:
        """What it made for the instructor to take away, by name."""
        if not self.succeeded:
            return {}
        output = self.output()
        kept = sorted(path for pattern in _KEPT_IN_COURSE for path in self.root.glob(pattern))
        named = [path for path in kept if str(path.relative_to(self.root)) in output]
        return {path.name: path for path in (*sorted(self.results.iterdir()), *named)}

    def discard(self) -> None:
        """Delete its files."""
        self._scratch.cleanup()
