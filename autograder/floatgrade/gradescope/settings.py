"""What the zip tells its autograder about the course."""

from msgspec import Struct

from floatgrade.model import Limits, Source

FILE = "assignment.msgpack"


class Settings(Struct):
    source: Source
    limits: Limits
    book_url: str
    people: list[list[str]]  # for each student on the roster, every id that they go by
