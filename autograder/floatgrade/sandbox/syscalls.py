"""The seccomp filter: the system calls that student code may make. The rest fail."""

import ctypes
import errno
import fcntl
import os
import socket
import struct
import tempfile
import termios
from collections.abc import Callable
from functools import cache

import pyseccomp as seccomp

# Landlock decides which paths these reach.
_FILES = """
    access chdir close close_range copy_file_range creat dup dup2 dup3 execve faccessat faccessat2
    fadvise64 fchdir fdatasync flock fstat fstatfs fsync ftruncate getcwd getdents getdents64 link
    linkat lseek lstat mkdir mkdirat newfstatat pread64 preadv preadv2 pwrite64 pwritev pwritev2
    read readlink readlinkat readv rename renameat renameat2 rmdir sendfile stat statfs statx
    symlink symlinkat umask unlink unlinkat write writev"""
_OWN_PROCESS = """
    alarm arch_prctl brk clock_getres clock_gettime clock_nanosleep exit exit_group futex
    get_mempolicy getcpu getegid geteuid getgid getgroups getitimer getpgid getpgrp getpid getppid
    getpriority getrandom getresgid getresuid getrlimit getrusage gettid gettimeofday getuid madvise
    membarrier mmap mprotect mremap msync munmap nanosleep pause restart_syscall rseq rt_sigaction
    rt_sigpending rt_sigprocmask rt_sigreturn rt_sigsuspend rt_sigtimedwait sched_getaffinity
    sched_getparam sched_getscheduler sched_yield set_robust_list set_tid_address setitimer
    setrlimit sigaltstack sysinfo time times uname wait4 waitid"""
# Nothing here makes or connects a socket.
_PIPES = """
    epoll_create epoll_create1 epoll_ctl epoll_pwait epoll_wait eventfd2 getpeername getsockname
    getsockopt pipe pipe2 poll ppoll pselect6 recvfrom recvmsg select sendmsg sendto shutdown"""
_STARTS = ("clone", "fork", "vfork")
_SIGNALS = ("kill", "tgkill")

_FCNTLS = (
    *(fcntl.F_DUPFD, fcntl.F_DUPFD_CLOEXEC, fcntl.F_GETFD, fcntl.F_SETFD, fcntl.F_GETFL),
    *(fcntl.F_SETFL, fcntl.F_GETLK, fcntl.F_SETLK, fcntl.F_SETLKW),
)
_IOCTLS = (termios.FIOCLEX, termios.FIONCLEX, termios.FIONBIO, termios.FIONREAD, termios.TCGETS)

# From linux/seccomp.h. pyseccomp can only answer in the process that loaded the filter.
_SET_MODE_FILTER, _NEW_LISTENER, _CONTINUE = 1, 8, 1
_CLONE_THREAD = 0x10000
_RECEIVE, _SEND = 0xC0502100, 0xC0182101
_NOTICE = struct.Struct("QIIiIQi44x")  # id, pid, flags, call, arch, address, first argument
_ANSWER = struct.Struct("QqiI")  # id, value, error, flags


def _number(name: str) -> int:
    return int(seccomp.resolve_syscall(seccomp.Arch.NATIVE, name))


@cache
def compiled_filter(supervised: bool) -> bytes:
    """The filter as BPF. Compiling takes far longer than loading, so the fork server does it."""
    rules = seccomp.SyscallFilter(seccomp.ERRNO(errno.EPERM))

    def allow(name: str, *conditions: tuple[int, ...]) -> None:
        rules.add_rule(seccomp.ALLOW, name, *(seccomp.Arg(*each) for each in conditions))

    for name in (_FILES + _OWN_PROCESS + _PIPES).split():
        allow(name)
    for name, flags in (("open", 1), ("openat", 2)):
        # Before Linux 6.2, Landlock lets a read-only open truncate a file.
        allow(name, (flags, seccomp.MASKED_EQ, os.O_TRUNC, 0))
        allow(name, (flags, seccomp.MASKED_EQ, os.O_ACCMODE, os.O_WRONLY))
        allow(name, (flags, seccomp.MASKED_EQ, os.O_ACCMODE, os.O_RDWR))
    for command in _FCNTLS:
        allow("fcntl", (1, seccomp.EQ, command))
    for command in _IOCTLS:
        allow("ioctl", (1, seccomp.EQ, command))
    allow("prlimit64", (0, seccomp.EQ, 0))
    # asyncio needs a pair. A datagram pair could write to any Unix socket.
    stream = (1, seccomp.MASKED_EQ, 0xF, socket.SOCK_STREAM)
    allow("socketpair", (0, seccomp.EQ, socket.AF_UNIX), stream)
    for name in (*_STARTS, *_SIGNALS):
        rules.add_rule(seccomp.NOTIFY if supervised else seccomp.ALLOW, name)
    # These errors make libraries take their fallbacks.
    rules.add_rule(seccomp.ERRNO(errno.ENOSYS), "clone3")
    for name in ("listxattr", "llistxattr", "flistxattr"):
        rules.add_rule(seccomp.ERRNO(errno.ENOTSUP), name)
    with tempfile.TemporaryFile() as file:
        rules.export_bpf(file)
        file.seek(0)
        return file.read()


def load_filter(*, supervised: bool) -> int:
    """Filter this process. If `supervised`, its starts and signals are asked for on the result."""
    code = ctypes.create_string_buffer(compiled_filter(supervised))
    program = struct.pack("HP", len(code) // 8, ctypes.addressof(code))
    libc, flags = ctypes.CDLL(None, use_errno=True), _NEW_LISTENER if supervised else 0
    listener: int = libc.syscall(_number("seccomp"), _SET_MODE_FILTER, flags, program)
    if listener < 0 and ctypes.get_errno() == errno.EBUSY:
        raise OSError("another program holds the one seccomp listener, as in mirrored WSL2")
    if listener < 0:
        raise OSError(f"seccomp refused the filter ({os.strerror(ctypes.get_errno())})")
    return listener


def answer(
    listener: int, may_start: Callable[[bool], bool], may_signal: Callable[[int], bool]
) -> None:
    """Decide one waiting request to start a thread or process, or to signal one."""
    notice = bytearray(_NOTICE.size)
    try:
        fcntl.ioctl(listener, _RECEIVE, notice)
        identifier, _, _, call, _, _, argument = _NOTICE.unpack(notice)
        if call in map(_number, _SIGNALS):
            error = 0 if may_signal(argument) else errno.EPERM
        else:
            thread = call == _number("clone") and bool(argument & _CLONE_THREAD)
            error = 0 if may_start(thread) else errno.EAGAIN
        fcntl.ioctl(listener, _SEND, _ANSWER.pack(identifier, 0, -error, 0 if error else _CONTINUE))
    except FileNotFoundError:
        pass  # the caller was interrupted or killed meanwhile
