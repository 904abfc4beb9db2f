"""Imports NumPy and IPython once, then forks a confined process for each request.

It never sees a test, a seed or a submission, so a student's process inherits none.
"""

import contextlib
import gc
import importlib
import os
import signal
import socket
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NoReturn

from msgspec import msgpack

from floatgrade.sandbox import student
from floatgrade.sandbox.shell import Shell
from floatgrade.sandbox.wire import READY, Spawn, Spawned


def _become_student(request: Spawn, channel: socket.socket, folder: Path, shell: Shell) -> NoReturn:
    try:
        os.setsid()
        silence = os.open(os.devnull, os.O_RDWR)
        for descriptor in (0, 1, 2):
            os.dup2(silence, descriptor)
        listeners = []
        try:
            if request.policy.by_user:
                from floatgrade.sandbox import users

                users.confine(request.policy, folder)
            elif request.policy.confined:
                from floatgrade.sandbox.confine import confine

                listeners.append(confine(request.policy, request.hide_checker, folder))
        except Exception as error:
            channel.sendall(str(error).encode())
            raise
        socket.send_fds(channel, [READY], listeners)
        os.closerange(3, channel.fileno())
        os.closerange(channel.fileno() + 1, 1024)
        student.serve(channel, folder, shell, request)
    finally:
        os._exit(1)


def _prepare(request: Spawn, folder: Path) -> None:
    if request.policy.confined:
        from floatgrade.sandbox.confine import prepare

        prepare(request.policy, request.hide_checker, folder)
    for name in request.preload:
        with contextlib.suppress(ImportError):  # the cell will say so
            importlib.import_module(name)
    gc.freeze()  # a collection in the child would copy every page


def _end(pid: int, folder: Path) -> None:
    """Kill a student's process with all it started, which cannot leave its group."""
    for kill in (os.kill, os.killpg):
        with contextlib.suppress(ProcessLookupError, PermissionError):
            kill(pid, signal.SIGKILL)
    with contextlib.suppress(ChildProcessError):
        os.waitpid(pid, 0)
        while True:
            os.waitpid(-pid, 0)
    _empty(folder)


def _empty(folder: Path) -> None:
    if any(folder.iterdir()):
        # Unlike shutil, these cope with folders of any depth and mode.
        subprocess.run(["chmod", "-R", "u+rwx", folder], check=False)
        subprocess.run(["find", folder, "-mindepth", "1", "-delete"], check=True)


def _serve(folder: Path) -> None:
    """Every process gets the same folder, emptied, so that Landlock's rules are made once."""
    control = socket.socket(fileno=0)
    shell = Shell.create()
    student.warm_up(shell)
    gc.set_threshold(10_000)
    while True:
        message, descriptors, _, _ = socket.recv_fds(control, 1 << 20, 1)
        if not message:
            return
        request = msgpack.decode(message, type=Spawn)
        with socket.socket(fileno=descriptors[0]) as channel:
            try:
                _prepare(request, folder)
            except Exception as error:
                channel.sendall(str(error).encode())
                return
            if not (pid := os.fork()):
                _become_student(request, channel, folder, shell)
        try:
            control.sendall(msgpack.encode(Spawned(pid, str(folder))))
            control.recv(1)  # the judge has finished with it, or has died
        finally:
            if request.policy.by_user:
                importlib.import_module("floatgrade.sandbox.users").end_all(pid)
            _end(pid, folder)
        control.sendall(b".")


def main(judges_folder: Path) -> None:
    """This process outlives a judge that is killed, so it removes that one's folder too."""
    folder = Path(tempfile.mkdtemp(prefix="floatgrade-")).resolve()
    try:
        with contextlib.suppress(ConnectionError):
            _serve(folder)
    finally:
        for each in (folder, judges_folder):
            with contextlib.suppress(FileNotFoundError):  # a second server's is inside the first's
                _empty(each)
                each.rmdir()


if __name__ == "__main__":
    main(Path(sys.argv[1]))
    os._exit(0)
