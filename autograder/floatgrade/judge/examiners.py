"""Where the source's own cells run when tests are kept out of the student's process."""

import contextlib
import random
import signal
import sys
import tempfile
import warnings
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from floatbook.checks import CheckFailed
from floatgrade.judge.kernel import Kernel
from floatgrade.model import Policy
from floatgrade.sandbox.meter import Allowance, StoppedError
from floatgrade.sandbox.process import ForkServer, write_files
from floatgrade.sandbox.shell import Shell, prefer_local_modules
from floatgrade.sandbox.stand_ins import stand_ins
from floatgrade.sandbox.wire import Begin, Call, Failure, Reply, Run, Spawn

Send = Callable[[Call], Reply]
# Runs a cell with these variables set. Gives its reply, and the checker's finding if it raised one.
Examine = Callable[[Run, dict[str, Any]], tuple[Reply, dict[str, Any] | None]]


@cache
def _shell() -> Shell:
    shell = Shell.create()
    shell.display_formatter.active_types = ["text/plain"]  # type: ignore[union-attr]
    return shell


@contextlib.contextmanager
def in_judge(
    policy: Policy, files: dict[str, bytes], begin: Begin, send: Send
) -> Iterator[Examine]:
    """For a source that names its functions. It is quick, as the checker stays loaded."""
    shell, seconds = _shell(), policy.limits.cell_seconds

    shipped, aside = set(begin.modules) - sys.stdlib_module_names, dict[str, Any]()

    @contextlib.contextmanager
    def modules_swapped() -> Iterator[None]:
        """Tests get the source's modules, and the judge keeps any package of the same name."""

        def swap() -> None:
            names = [name for name in sys.modules if name.partition(".")[0] in shipped]
            taken = {name: sys.modules.pop(name) for name in names}
            sys.modules.update(aside)
            aside.clear()
            aside.update(taken)

        swap()
        try:
            yield
        finally:
            swap()

    def stop(*_: object) -> None:
        raise StoppedError(f"The test was still running after {seconds:g} s of CPU time.")

    def examine(request: Run, variables: dict[str, Any]) -> tuple[Reply, dict[str, Any] | None]:
        shell.pinned |= variables
        signal.setitimer(signal.ITIMER_PROF, seconds, 0.1)  # a test can loop on a wrong result
        try:
            reply = run(request)
        finally:
            signal.setitimer(signal.ITIMER_PROF, 0)
        if (error := shell.error) and not isinstance(error, Exception | SystemExit):
            raise error
        return reply, error.finding.to_dict() if isinstance(error, CheckFailed) else None

    run = modules_swapped()(shell.run) if shipped else shell.run
    signal.signal(signal.SIGPROF, stop)
    with _workplace(files):
        shell.clear()
        shell.capture(policy.limits.output_characters)
        shell.pinned = dict(
            stand_ins(begin.functions, modules_swapped()(send) if shipped else send)
        )
        yield examine


@contextlib.contextmanager
def _workplace(files: dict[str, bytes]) -> Iterator[None]:
    """The same start for every submission's tests, beside the source's files and no others."""
    random.seed(0)
    np.random.seed(0)
    before = {"path": list(sys.path), "stdout": sys.stdout, "stderr": sys.stderr}
    with (
        warnings.catch_warnings(),
        np.errstate(**np.geterr()),
        tempfile.TemporaryDirectory() as name,
        contextlib.chdir(folder := Path(name).resolve()),
    ):
        write_files(folder, files)
        prefer_local_modules([])
        try:
            yield
        finally:
            vars(sys).update(before)
            sys.path_importer_cache.pop(str(folder), None)


@cache
def second_server() -> ForkServer:
    return ForkServer()


@contextlib.contextmanager
def confined(
    policy: Policy, files: dict[str, bytes], begin: Begin, send: Send
) -> Iterator[Examine]:
    """For tests that were written for the student's process, and so may `eval` what it returns."""

    def examine(request: Run, variables: dict[str, Any]) -> tuple[Reply, None]:
        allowance = Allowance(policy.limits.cell_seconds)
        reply = kernel.ask(request, allowance)
        while reply.call:
            try:
                answer = send(reply.call)
            except StoppedError as error:
                answer = Reply(Failure("TimeoutError", "TimeoutError", str(error)))
            reply = kernel.ask(answer, allowance)
        return reply, None

    spawn = Spawn(policy, hide_checker=False)
    with contextlib.closing(Kernel(second_server(), spawn, files, begin)) as kernel:
        yield examine
