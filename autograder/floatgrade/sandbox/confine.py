"""Takes a process's rights away, for good."""

import ctypes
import os
import resource
import signal
from functools import cache
from pathlib import Path
from typing import Any

import psutil
import pyprctl
from landlock import FSAccess, Ruleset, landlock_abi_version

from floatgrade.model import MEGABYTE, Limits, Policy
from floatgrade.sandbox import syscalls
from floatgrade.sandbox.paths import readable_paths


def prepare(policy: Policy, hide_checker: bool, scratch: Path) -> None:
    """In the fork server: do the slow parts once, and adopt orphans so that none escapes."""
    if not policy.by_user:
        ctypes.set_errno(0)  # the landlock package takes a stale errno for a failure
        try:
            landlock_abi_version()
        except Exception:
            raise OSError("Linux offers no Landlock, which needs version 5.13 or later") from None
        _file_rules(policy, hide_checker, scratch)
    syscalls.compiled_filter(not policy.by_user)
    pyprctl.set_child_subreaper(True)


def confine(policy: Policy, hide_checker: bool, scratch: Path) -> int:
    """Confine this process to `scratch`. Returns the seccomp listener, for the judge."""
    set_limits(policy.limits)
    ctypes.set_errno(0)
    _file_rules(policy, hide_checker, scratch).apply()
    pyprctl.CapState(effective=set(), permitted=set(), inheritable=set()).set_current()
    pyprctl.set_pdeathsig(signal.SIGKILL)
    return syscalls.load_filter(supervised=True)


def set_limits(limits: Limits) -> None:
    for kind, wanted in (
        (resource.RLIMIT_AS, psutil.Process().memory_info().vms + limits.memory_mb * MEGABYTE),
        (resource.RLIMIT_FSIZE, limits.file_mb * MEGABYTE),
        (resource.RLIMIT_CPU, int(limits.wall_seconds) + 1),
        (resource.RLIMIT_NOFILE, 128),
        (resource.RLIMIT_CORE, 0),
    ):
        ceiling = resource.getrlimit(kind)[1]
        limit = wanted if ceiling == resource.RLIM_INFINITY else min(wanted, ceiling)
        resource.setrlimit(kind, (limit, limit))


@cache
def _file_rules(policy: Policy, hide_checker: bool, scratch: Path) -> Any:
    readable, listable = readable_paths(policy, hide_checker)
    read_file = FSAccess.READ_FILE | FSAccess.EXECUTE
    ctypes.set_errno(0)
    rules = Ruleset()
    for path in readable:
        rules.allow(path, rules=read_file | FSAccess.READ_DIR if path.is_dir() else read_file)
    rules.allow(*listable, rules=FSAccess.READ_DIR)
    rules.allow(os.devnull, rules=FSAccess.all_file())
    rules.allow(scratch)
    return rules
