"""Grades the jobs that arrive on standard input, until the grader goes away."""

import contextlib
import gc
import os
import select
import socket
import threading
import traceback

from msgspec import msgpack

from floatgrade.errors import CourseError
from floatgrade.model import Job, Result
from floatgrade.sandbox.process import ForkServer
from floatgrade.sandbox.wire import frame, read_frame


def _exit_when_orphaned() -> None:
    """A killed grader must not leave a job running. The fork server then ends the student's."""
    hangup = select.poll()
    hangup.register(0, select.POLLHUP)
    hangup.poll()
    os._exit(1)


def main() -> None:
    channel, server = socket.socket(fileno=0), ForkServer()
    threading.Thread(target=_exit_when_orphaned, daemon=True).start()
    gc.set_threshold(50_000)  # nearly all that it allocates is freed without the collector
    # While the fork server does its own imports:
    from floatgrade.judge.examiners import second_server
    from floatgrade.judge.job import grade

    jobs = channel.makefile("rb")
    while message := read_frame(jobs):
        job = msgpack.decode(message, type=Job)
        try:
            channel.sendall(frame(grade(job, server)))
        except CourseError as error:
            channel.sendall(frame(str(error)))
        except Exception as error:
            cause = f"The grader failed on it: {traceback.format_exception_only(error)[-1]}"
            channel.sendall(frame(Result.refused(job.source, cause.strip(), retry=True)))
            break
    server.close()
    if second_server.cache_info().currsize:
        second_server().close()


if __name__ == "__main__":
    with contextlib.suppress(ConnectionError):
        main()
    os._exit(0)
