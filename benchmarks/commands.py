"""How long each command takes to print its help, against the tool that it is built on."""

import pkgutil
import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks.measure import Row, compare, print_table
from floatgrade import commands as ours


def _help(program: str, *words: str) -> partial[object]:
    command = [Path(sys.executable).with_name(program), *words, "--help"]
    return partial(subprocess.run, command, check=True, capture_output=True)


def rows() -> Iterator[Row]:
    for program, peer, commands in (
        ("floatbook", "jupyter-book", ("build", "serve", "lab")),
        (
            "floatgrade",
            "nbgrader",
            tuple(each.name for each in pkgutil.iter_modules(ours.__path__)),
        ),
    ):
        timed = [
            compare(
                f"{program} {command} --help", peer, _help(program, command), _help(peer), repeats=3
            )
            for command in commands
        ]
        slowest = max(timed, key=lambda row: min(row.our_seconds))
        note = f"the slowest of {len(timed)} commands"
        yield Row(slowest.work, peer, slowest.our_seconds, slowest.peer_seconds, note=note)


if __name__ == "__main__":
    print_table(rows())
