"""Measures what a student's processes use, in ways that the machine's load does not change."""

import contextlib
import os
import time
from dataclasses import dataclass
from pathlib import Path

import psutil

from floatgrade.model import MEGABYTE, Limits

TICK = 0.05
_WORKING = (psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP)
_BLOCK = 4096


class StoppedError(BaseException):
    """The student's process ended or passed a limit. No `except Exception` in a test hides it."""


class TimeUpError(StoppedError):
    """It has had its time, and is still alive."""


class OvertimeError(BaseException):
    """The wall clock ran out. That may be the machine's fault, so it never decides a score."""


@dataclass
class Allowance:
    """Seconds of CPU time, and as many of sleep, counted from the first reading."""

    seconds: float
    start: tuple[float, float] | None = None

    def spend(self, cpu: float, asleep: float) -> None:
        self.start = self.start or (cpu, asleep)
        if cpu - self.start[0] > self.seconds:
            raise TimeUpError(f"was still running after {self.seconds:g} s of CPU time")
        if asleep - self.start[1] > self.seconds:
            raise TimeUpError(f"was still waiting after {self.seconds:g} s")


class Meter:
    def __init__(self, server: int, pid: int, folder: Path, limits: Limits) -> None:
        self.server, self.main = psutil.Process(server), psutil.Process(pid)
        self.folder, self.limits = folder, limits
        self.alone = True
        self.refusals = 0
        self.asleep = 0.0
        self.started = self.last_reading = time.monotonic()
        self.given_bytes = 0

    def family(self) -> list[psutil.Process]:
        """The fork server adopts orphans and has one student at a time."""
        return [self.main] if self.alone else self.server.children(recursive=True)

    def may_start(self, thread: bool) -> bool:
        self.alone &= thread
        tasks = 0
        for process in self.family():
            with contextlib.suppress(psutil.Error):
                tasks += process.num_threads()
        if tasks < self.limits.tasks:
            return True
        self.refusals += 1
        if self.refusals > self.limits.tasks:
            raise StoppedError(f"kept starting more than {self.limits.tasks} threads or processes")
        return False

    def may_signal(self, pid: int) -> bool:
        return pid in (0, -self.main.pid) or any(process.pid == pid for process in self.family())

    def check(self, allowances: tuple[Allowance, ...], *, waited: bool) -> None:
        """Raise StoppedError past a limit. `waited` says that a whole tick passed in silence."""
        now = time.monotonic()
        if now - self.last_reading < TICK:
            return
        self.last_reading = now
        cpu, memory, working = 0.0, 0, False
        for process in self.family():
            with contextlib.suppress(psutil.Error), process.oneshot():
                cpu += sum(process.cpu_times()[:4])
                working |= process.status() in _WORKING
                memory += 0 if self.alone else process.memory_full_info().uss
                if process.num_threads() > 1:
                    working |= _any_thread_working(process)
        if waited and not working:
            self.asleep += TICK
        for allowance in allowances:
            allowance.spend(cpu, self.asleep)
        if memory > self.limits.memory_mb * MEGABYTE:
            raise StoppedError(f"used more than {self.limits.memory_mb} MB of memory")
        if _exceeds(self.folder, self.given_bytes + self.limits.disk_mb * MEGABYTE):
            raise StoppedError(f"wrote more than {self.limits.disk_mb} MB of files, or hid some")
        if now - self.started > self.limits.wall_seconds:
            raise OvertimeError(f"It had not finished after {self.limits.wall_seconds:g} s.")


def _any_thread_working(process: psutil.Process) -> bool:
    return any(psutil.Process(thread.id).status() in _WORKING for thread in process.threads())


def _exceeds(folder: Path, room: int) -> bool:
    folders = [str(folder)]
    while folders and room >= 0:
        try:
            with os.scandir(folders.pop()) as entries:
                for entry in entries:
                    room -= entry.stat(follow_symlinks=False).st_size + _BLOCK
                    if entry.is_dir(follow_symlinks=False):
                        folders.append(entry.path)
        except (FileNotFoundError, NotADirectoryError):
            continue
        except OSError:
            return True  # a folder that cannot be measured could hold anything
    return room < 0
