"""Errors whose message is written for the instructor."""


class CourseError(Exception):
    """A command cannot go on. The message names the cause and what to do."""


class UngradableError(Exception):
    """One submission cannot be graded. The message is its "needs attention" cause."""


class NoSandboxError(CourseError):
    """This machine has no way to confine students' code, so none was run."""
