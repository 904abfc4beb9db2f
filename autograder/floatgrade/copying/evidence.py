"""What the instructor is shown of a possible case of copying."""

from msgspec import Struct

_MOST_LINES = 60
_MOST_CHARACTERS = 4000


class Side(Struct):
    """Part of a text, in pieces that are each shared with the other side or not."""

    owner: str  # a student's id, or empty for the package and the solutions
    title: str
    pieces: list[tuple[str, bool]]


class Exhibit(Struct):
    """Two texts to set side by side. `what` is a phrase such as "the same written answer"."""

    what: str
    left: Side
    right: Side


class Case(Struct):
    """Students whose work is alike beyond chance. It does not say who copied from whom."""

    students: list[str]
    summary: str
    exhibits: list[Exhibit]
    left_out: int = 0  # more exhibits of the same kind


def excerpt(content: str, spans: list[tuple[int, int]]) -> list[tuple[str, bool]]:
    """The lines of `content` that the shared `spans` touch, with the long gaps left out."""
    spans = sorted(spans)
    position = content.rfind("\n", max(spans[0][0] - 200, 0), spans[0][0]) + 1
    position = max(position, spans[0][0] - 200)
    pieces: list[tuple[str, bool]] = []
    for start, end in spans:
        if end <= position:
            continue
        between = content[position:start].split("\n")
        if len(between) > 6:
            between = [between[0], "⋮", between[-1]]
        pieces += [("\n".join(between), False), (content[max(start, position) : end], True)]
        position = end
    pieces.append((content[position : position + 200].partition("\n")[0], False))
    return _shortened([piece for piece in pieces if piece[0]])


def _shortened(pieces: list[tuple[str, bool]]) -> list[tuple[str, bool]]:
    kept, lines, characters = [], _MOST_LINES, _MOST_CHARACTERS
    for text, shared in pieces:
        part = "\n".join(text[:characters].split("\n")[:lines])
        kept.append((part, shared))
        if part != text:
            return [*kept, ("\n⋮", False)]
        lines, characters = lines - part.count("\n"), characters - len(part)
    return kept
