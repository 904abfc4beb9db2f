"""Works out which of a student's cells stands for which cell of the source."""

import hashlib
import re
from collections import defaultdict
from functools import lru_cache

from floatgrade.judge.statements import bound_by
from floatgrade.model import Cell, SourceCell, SourceNotebook

_FENCED = re.compile(r"^```\w*\n(.*?)^```", re.MULTILINE | re.DOTALL)


@lru_cache(maxsize=512)
def _words(text: str) -> str:
    """Without differences in spacing. Most cells come again in every submission."""
    return " ".join(text.split())


def same_text(one: str, other: str) -> bool:
    return one == other or _words(one) == _words(other)


def is_untouched(cell: Cell, original: SourceCell) -> bool:
    if original.kind == "code" and cell.text.strip() and cell.text != original.released:
        return False
    return not cell.pictures and (same_text(cell.text, original.released) or not cell.text.strip())


def match(source: SourceNotebook, cells: list[Cell]) -> None:
    """Set `origin` and `id` on at most one cell for each source cell, and clear them elsewhere."""
    claims: dict[int, list[Cell]] = defaultdict(list)
    by_id = {original.id: place for place, original in enumerate(source.cells) if original.id}
    by_uid = {original.uid: place for place, original in enumerate(source.cells) if original.uid}
    by_text: dict[str, list[int]] = defaultdict(list)
    for place, original in enumerate(source.cells):
        by_text[_words(original.released)].append(place)
    latest = -1
    for cell in cells:
        alike = by_text.get(_words(cell.text), []) if cell.text.strip() else []
        by_wording = next((place for place in alike if place > latest), alike[0] if alike else None)
        origin = by_id.get(cell.id, by_uid.get(cell.uid, by_wording))
        cell.id = ""
        if origin is not None:
            claims[latest := origin].append(cell)
    for place, rivals in claims.items():
        _assign(_best(source.cells[place], rivals), place, source)
    for place, original in enumerate(source.cells):
        if original.answer and place not in claims and (found := _search(source, place, cells)):
            _assign(found, place, source)
        if original.answer and (prose := _answer_in_prose(original, cells)):
            prose.kind, prose.text = "code", _unfenced(prose.text)
    for position, cell in reversed(list(enumerate(cells))):
        if addition := _typed_under_question(source, cell):
            cells.insert(position + 1, Cell("markdown", addition))


def _typed_under_question(source: SourceNotebook, cell: Cell) -> str:
    """Most editors ignore nbgrader's locks, so an answer can end up in the question's cell."""
    if cell.origin is None or cell.kind == "code" or source.cells[cell.origin].answer:
        return ""
    question = source.cells[cell.origin].released.split()
    if not question or same_text(cell.text, source.cells[cell.origin].released):
        return ""
    added = []
    for word in re.findall(r"\S+\s*", cell.text):
        if question and word.strip() == question[0]:
            question.pop(0)
        else:
            added.append(word)
    return "" if question else "".join(added).strip()  # if words are gone, the source has changed


def _best(original: SourceCell, rivals: list[Cell]) -> Cell:
    """Of duplicates, the last answer with work in it, or the first faithful copy of a test."""
    if original.answer:
        worked = [cell for cell in rivals if not is_untouched(cell, original)]
        defining = [cell for cell in worked if _defines(cell, original)]
        return (defining or worked or rivals)[-1]
    return next((cell for cell in rivals if same_text(cell.text, original.released)), rivals[0])


def _assign(cell: Cell, place: int, source: SourceNotebook) -> None:
    original = source.cells[place]
    if not (original.id or original.kind == "code" or same_text(cell.text, original.released)):
        return  # rewritten prose is the student's own
    if original.answer and original.kind == "code" and cell.kind != "code":
        cell.text = _unfenced(cell.text)
    cell.origin, cell.id = place, original.id
    if original.id or same_text(cell.text, original.released):
        cell.kind = original.kind


def _unfenced(text: str) -> str:
    return "\n".join(_FENCED.findall(text)) or text


def scaffolded(original: SourceCell) -> set[str]:
    """The functions and classes that an answer cell asks for."""
    is_code = original.answer and original.kind == "code"
    return bound_by(original.released, "def", "stub") if is_code else set()


def _defines(cell: Cell, original: SourceCell) -> bool:
    names = scaffolded(original)
    return any(re.search(rf"^\s*def {name}\b", cell.text, re.MULTILINE) for name in names)


def _answer_in_prose(original: SourceCell, cells: list[Cell]) -> Cell | None:
    """A Markdown cell of the student's own that holds a function, if no code cell does."""
    theirs = (cell for cell in cells if cell.origin is None and cell.kind != "code")
    if not (prose := [cell for cell in theirs if _defines(cell, original)]):
        return None
    code = (cell for cell in cells if cell.kind == "code" and not is_untouched(cell, original))
    bound = {name for cell in code for name in bound_by(cell.text)}
    return None if bound & scaffolded(original) else prose[-1]


def _search(source: SourceNotebook, place: int, cells: list[Cell]) -> Cell | None:
    """Find an answer that lost its metadata: by what it defines, or else by its neighbours."""
    original = source.cells[place]
    between: list[Cell] = []
    for cell in cells:
        if cell.origin is None:
            between.append(cell)
        elif cell.origin < place:
            between = []
        else:
            break
    for pool in (between, cells):
        defining = [cell for cell in pool if cell.origin is None and _defines(cell, original)]
        if defining:
            return ([cell for cell in defining if cell.kind == "code"] or defining)[-1]
    return next(
        (cell for cell in between if cell.kind == original.kind and cell.text.strip()), None
    )


def own_work(source: SourceNotebook, cells: list[Cell]) -> list[Cell]:
    """The cells that hold anything the student was not given."""
    given = {_words(original.released) for original in source.cells} | {""}
    return [
        cell
        for cell in cells
        if (cell.origin is None or source.cells[cell.origin].answer or cell.kind == "code")
        and (cell.pictures or _words(cell.text) not in given)
    ]


def restore(source: SourceNotebook, cells: list[Cell]) -> list[Cell]:
    """The student's notebook with what nbgrader locks as it was released, and put back if gone.

    What they made of a locked cell becomes a cell of their own, just before it.
    """
    work, present = set(map(id, own_work(source, cells))), {cell.origin for cell in cells}
    gone = [
        Cell(original.kind, original.released, original.id, origin=place, restored=True)
        for place, original in enumerate(source.cells)
        if place not in present
    ]
    restored = []
    for cell in cells:
        while gone and cell.origin is not None and (gone[0].origin or 0) < cell.origin:
            restored.append(gone.pop(0))
        original = None if cell.origin is None else source.cells[cell.origin]
        if original and not original.answer and (original.kind != "code" or original.locked):
            restored += [Cell("edited", cell.text)] if id(cell) in work else []
            cell = Cell(original.kind, original.released, original.id, origin=cell.origin)
        restored.append(cell)
    return restored + gone


def arrange(source: SourceNotebook, restored: list[Cell]) -> list[Cell]:
    """The notebook in the source's order, without copies of cells that were given.

    The student's own cells stay before the answer that they led up to, or else after the cell
    that they followed.
    """
    work = set(map(id, own_work(source, restored)))
    placed: list[tuple[float, Cell]] = []
    waiting: list[Cell] = []
    latest = -1
    for cell in restored:
        if cell.origin is None:
            waiting += [cell] if id(cell) in work else []
            continue
        place = cell.origin - 0.25 if source.cells[cell.origin].answer else latest + 0.25
        placed += [(cell.origin - 0.1 if own.kind == "edited" else place, own) for own in waiting]
        placed.append((cell.origin, cell))
        waiting, latest = [], cell.origin
    placed += [(latest + 0.25, own) for own in waiting]
    return [cell for _, cell in sorted(placed, key=lambda pair: pair[0])]


def digest(cells: list[Cell]) -> str:
    words = [(cell.text.split(), cell.pictures) for cell in cells]
    return hashlib.sha256(repr(words).encode()).hexdigest()[:16]


def answer_cells(source: SourceNotebook, arranged: list[Cell], place: int) -> list[Cell]:
    """The work for one answer: its cell if changed, and new cells of its kind beside it."""
    original = source.cells[place]
    middle = next(index for index, cell in enumerate(arranged) if cell.origin == place)
    start, end = middle, middle + 1
    while start and arranged[start - 1].origin is None:
        start -= 1
    while end < len(arranged) and arranged[end].origin is None:
        end += 1
    return [
        cell
        for cell in arranged[start:end]
        if cell.kind == original.kind and not is_untouched(cell, original)
    ]
