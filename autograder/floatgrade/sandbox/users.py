"""Confines a process by making it another user. For a container that lacks Landlock.

Other users can read most files and may fill /tmp, so the container serves one submission only.
"""

import contextlib
import os
import resource
import signal
from pathlib import Path

import pyprctl

import floatgrade
from floatgrade.model import Policy
from floatgrade.sandbox import syscalls
from floatgrade.sandbox.confine import set_limits

_FIRST_ID = 20_000
_IDS = 40_000  # a rootless container has 65,536


def user_of(pid: int) -> int:
    """Each process has its own, so a student's cannot look into the one that runs the solution."""
    return _FIRST_ID + pid % _IDS


def confine(policy: Policy, scratch: Path) -> None:
    user = user_of(os.getpid())
    set_limits(policy.limits)
    resource.setrlimit(resource.RLIMIT_NPROC, (policy.limits.tasks, policy.limits.tasks))
    os.chown(scratch, user, user)
    os.setgroups([])
    os.setgid(user)
    os.setuid(user)
    pyprctl.set_no_new_privs()
    for secret in (Path(floatgrade.__file__).parent, *map(Path, policy.hidden)):
        if os.access(secret, os.R_OK) or os.access(secret, os.X_OK):
            raise PermissionError(f"{secret} is open to other users")
    with contextlib.suppress(OSError):  # where the kernel has no seccomp, the container must do
        syscalls.load_filter(supervised=False)


def end_all(pid: int) -> None:
    """Kill all that this process's user runs, whatever group it has moved to."""
    if not (killer := os.fork()):
        try:
            os.setuid(user_of(pid))
            os.kill(-1, signal.SIGKILL)
        finally:
            os._exit(0)
    os.waitpid(killer, 0)
