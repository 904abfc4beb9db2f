"""The shape of what a question file holds, and errors that say where it is wrong."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

Fields = dict[str, Any]

_NESTED = dict.fromkeys(["let", "drawn", "from"], dict) | dict.fromkeys(
    ["questions", "skip_test", "variants", "mistakes", "slips", "choices"], list
)
_TYPE_NAMES = {dict: "names with values", list: "a list", str: "text (put it after `>-`)"}


class QuestionError(ValueError):
    """A question cannot be asked as it is written."""


class IndistinctError(QuestionError):
    """With these values, two answers that should differ cannot be told apart."""


@contextmanager
def located(place: str) -> Iterator[None]:
    """Put `place` in front of the message of a QuestionError raised inside."""
    try:
        yield
    except QuestionError as error:
        raise QuestionError(f"{place}: {error}") from error.__cause__


def checked(fields: object, required: str, optional: str = "") -> Fields:
    """`fields`, once it is known to have the required names, and no others but the optional."""
    known = f"{required} {optional}".split()
    if not isinstance(fields, dict):
        raise QuestionError(f"expected the fields {', '.join(known)}, not {fields!r}")
    for name, value in fields.items():
        if name not in known:
            raise QuestionError(f"unknown field `{name}`; the fields are {', '.join(known)}")
        wanted = _NESTED.get(name, str)
        if not isinstance(value, wanted):
            raise QuestionError(f"`{name}` must be {_TYPE_NAMES[wanted]}")
    for name in required.split():
        if not fields.get(name):
            raise QuestionError(f"`{name}` is missing")
    return fields
