"""The model answers of an assignment's source, and the rubrics that are written under them."""

import re
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import msgspec
import nbformat
from msgspec import Struct
from nbgrader import utils
from nbgrader.preprocessors import ClearMarkScheme, ClearSolutions
from rapidfuzz import fuzz

from floatgrade.course.folder import Course
from floatgrade.course.records import load_versioned

Place = tuple[str, str]  # a notebook's name, and a cell's grade_id

GUIDE_HEADING = re.compile(r"^[#*_ \t]*marking guide\b.*$", re.IGNORECASE | re.MULTILINE)
_BULLET = re.compile(r"(?:[-*+]|\d+[.)])\s+(.*)")
_NUMBER = r"([-−–+]?\s*\d*[.,]?\d+)"
_UNIT = r"\s*(?:points?|pts?|marks?)"
_POINTS = re.compile(rf"[(\[]{_NUMBER}{_UNIT}[)\]](?:\.$)?", re.IGNORECASE)
_WORDS = {"half a": 0.5, "one": 1, "two": 2, "three": 3}
_EACH = re.compile(rf"(?:{_NUMBER}|({'|'.join(_WORDS)})){_UNIT} each", re.IGNORECASE)
_LIKENESS_OF_A_REWORDING = 65  # per cent; two unrelated sentences come to about 45


@dataclass(frozen=True)
class Item:
    """A line of a rubric. Marks name it by its text, so it may be moved or given other points."""

    text: str
    points: float


@dataclass(frozen=True)
class Rubric:
    """The items that a marker can tick for an answer worth `points`."""

    items: tuple[Item, ...]
    points: float
    reworded: dict[str, str] = field(default_factory=dict)  # from an item's earlier text

    @property
    def start(self) -> float:
        """The score with nothing ticked: full marks if the rubric only takes points away."""
        points = [item.points for item in self.items]
        return self.points if points and min(points) < 0 and max(points) <= 0 else 0

    def current(self, ticked: list[str]) -> list[str] | None:
        """The ticked items as they are worded now. None if one has been replaced by another."""
        now = {self.reworded.get(text, text) for text in ticked} - {""}
        known = [item.text for item in self.items if item.text in now]
        return known if len(known) == len(now) else None

    def score(self, ticked: list[str]) -> float | None:
        """What the items with these texts earn. None if they no longer fit the rubric."""
        if (now := self.current(ticked)) is None:
            return None
        total = self.start + sum(item.points for item in self.items if item.text in now)
        return round(min(max(float(total), 0.0), self.points), 4)

    def lines(self, ticked: list[str]) -> list[tuple[Item, bool]]:
        """Each item, with whether it is ticked. Empty if the ticks no longer fit the rubric."""
        now = self.current(ticked)
        return [] if now is None else [(item, item.text in now) for item in self.items]


@dataclass(frozen=True)
class ModelAnswer:
    """The instructor's own answer to a cell, or a task's mark scheme."""

    kind: str
    text: str
    rubric: Rubric | None


class _Wordings(Struct):
    """The items of each rubric as markers have been given them, oldest first."""

    version: int = 1
    rubrics: dict[str, list[list[str]]] = {}  # by "NOTEBOOK/CELL"


def _wordings_path(course: Course, assignment: str) -> Path:
    return course.root / "marking" / f"{assignment}.rubrics.json"


def read_rubrics(course: Course, assignment: str) -> dict[Place, Rubric]:
    """The rubric of each cell that has one."""
    given = load_versioned(_wordings_path(course, assignment), _Wordings) or _Wordings()
    return {
        place: replace(rubric, reworded=_reworded(given.rubrics.get("/".join(place), []), rubric))
        for place, answer in read_model_answers(course, assignment).items()
        if (rubric := answer.rubric)
    }


def remember_wordings(course: Course, assignment: str, rubrics: dict[Place, Rubric]) -> None:
    """Note what markers are about to tick, so that their ticks outlast a change of wording."""
    path = _wordings_path(course, assignment)
    given = load_versioned(path, _Wordings) or _Wordings()
    for place, rubric in rubrics.items():
        earlier = given.rubrics.setdefault("/".join(place), [])
        if (texts := [item.text for item in rubric.items]) not in earlier:
            earlier.append(texts)
    course.write(path, msgspec.json.encode(given))


def _reworded(earlier: list[list[str]], rubric: Rubric) -> dict[str, str]:
    """Each item that is gone, with the new one that is most like it, or "" if it was dropped."""
    now, found = [item.text for item in rubric.items], {}
    for texts in earlier:
        gone, new = set(texts) - set(now), set(now) - set(texts)
        pairs = ((fuzz.ratio(old, text), old, text) for old in gone for text in new)
        for likeness, old, text in sorted(pairs, reverse=True):
            if likeness >= _LIKENESS_OF_A_REWORDING and old in gone and text in new:
                found[old] = text
                gone.remove(old)
                new.remove(text)
        if not new:  # otherwise it may have been rewritten, and only a marker can tell
            found |= dict.fromkeys(gone, "")
    return found


def read_model_answers(course: Course, assignment: str) -> dict[Place, ModelAnswer]:
    """A notebook that cannot be read is left out, as `read_source` reports it."""
    solutions, schemes = ClearSolutions(config=course.config), ClearMarkScheme(config=course.config)
    for_answers = solutions.begin_solution_delimeter, solutions.end_solution_delimeter
    for_tasks = schemes.begin_mark_scheme_delimeter, schemes.end_mark_scheme_delimeter
    answers = {}
    for path in sorted(course.folder("source", ".", assignment).glob("*.ipynb")):
        try:
            notebook = nbformat.convert(nbformat.reader.reads(path.read_text("utf-8-sig")), 4)
            for cell in notebook.cells:
                if utils.is_solution(cell) or utils.is_task(cell):
                    markers = for_tasks if utils.is_task(cell) else for_answers
                    place = path.stem, cell.metadata.nbgrader["grade_id"]
                    answers[place] = _model_answer(cell, *markers)
        except (ValueError, KeyError, OSError, nbformat.ValidationError):
            continue
    return answers


def _model_answer(cell: Any, begin: str, end: str) -> ModelAnswer:
    """Only a guide that nbgrader strips for release is a rubric."""
    is_code = cell.cell_type == "code"
    points = float(cell.metadata.nbgrader.get("points") or 0)
    parts = re.split(rf"(?m)^.*(?:{re.escape(begin)}|{re.escape(end)}).*\n?", cell.source)
    if len(parts) == 1 and not utils.is_task(cell):  # with no region, the whole cell is stripped
        parts = ["", cell.source]
    rubric = None
    for number in range(1, len(parts), 2):
        if rubric is None:
            parts[number], rubric = split_guide(parts[number], points, is_code=is_code)
    text = "".join(parts if is_code else parts[1::2])
    return ModelAnswer(cell.cell_type, text.strip("\n"), rubric)


def split_guide(text: str, points: float, *, is_code: bool = False) -> tuple[str, Rubric | None]:
    """`text` without its marking guide, and the guide as a rubric for an answer worth `points`."""
    if not (heading := GUIDE_HEADING.search(text)):
        return text, None
    lines = text[heading.end() :].split("\n")
    entries: list[str] = []
    margin, follows_item = 0, False
    while lines and not (is_code and lines[0].strip()[:1] not in ("#", "")):
        line = re.sub(r"^\s*#+", "", lines[0]) if is_code else lines[0]
        indent = len(line) - len(line.lstrip())
        if (bullet := _BULLET.match(line.strip())) and (not entries or indent <= margin + 1):
            entries.append(bullet[1])
            margin = indent
        elif line.strip() and entries and (follows_item or indent > margin):
            entries[-1] += f" {line.strip()}"
        elif line.strip():
            break
        follows_item = bool(lines.pop(0).strip("# \t\r"))
    if not entries:
        return text, None
    rest = text[: heading.start()] + "\n".join(lines)
    return rest, Rubric(_items(entries, heading[0], points), points)


def _items(entries: list[str], heading: str, points: float) -> tuple[Item, ...]:
    """An item that states no points has those of the heading, or else a share of what is left."""
    default = None
    if each := _EACH.search(heading):
        default = _number(each[1]) if each[1] else _WORDS[each[2].lower()]
    stated: dict[str, float | None] = {}
    for entry in entries:
        own = _POINTS.search(entry)
        text = " ".join(_POINTS.sub("", entry, count=1).split())
        while text in stated:
            text += " (again)"
        stated[text] = _number(own[1]) if own else default
    left = max(points - sum(max(value or 0, 0) for value in stated.values()), 0)
    share = left / max([*stated.values()].count(None), 1)
    return tuple(Item(text, share if value is None else value) for text, value in stated.items())


def _number(text: str) -> float:
    return float(re.sub("[−–]", "-", "".join(text.split())).replace(",", "."))
