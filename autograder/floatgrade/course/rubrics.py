"""The model answers of an assignment's source, and the rubrics that are written under them."""

import re
from dataclasses import dataclass
from typing import Any

import nbformat
from nbgrader import utils
from nbgrader.preprocessors import ClearMarkScheme, ClearSolutions

from floatgrade.course.folder import Course

Place = tuple[str, str]  # a notebook's name, and a cell's grade_id

GUIDE_HEADING = re.compile(r"^[#*_ \t]*marking guide\b.*$", re.IGNORECASE | re.MULTILINE)
_BULLET = re.compile(r"(?:[-*+]|\d+[.)])\s+(.*)")
_NUMBER = r"([-−–+]?\s*\d*[.,]?\d+)"
_UNIT = r"\s*(?:points?|pts?|marks?)"
_POINTS = re.compile(rf"[(\[]{_NUMBER}{_UNIT}[)\]](?:\.$)?", re.IGNORECASE)
_WORDS = {"half a": 0.5, "one": 1, "two": 2, "three": 3}
_EACH = re.compile(rf"(?:{_NUMBER}|({'|'.join(_WORDS)})){_UNIT} each", re.IGNORECASE)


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

    @property
    def start(self) -> float:
        """The score with nothing ticked: full marks if the rubric only takes points away."""
        points = [item.points for item in self.items]
        return self.points if points and min(points) < 0 and max(points) <= 0 else 0

    def score(self, ticked: list[str]) -> float | None:
        """What the items with these texts earn. None if one of them is no longer in the rubric."""
        points = {item.text: item.points for item in self.items}
        if not points.keys() >= set(ticked):
            return None
        total = self.start + sum(points[text] for text in set(ticked))
        return round(min(max(total, 0), self.points), 4)

    def lines(self, ticked: list[str]) -> list[tuple[Item, bool]]:
        """Each item, with whether it is ticked. Empty if the ticks no longer fit the rubric."""
        fits = self.score(ticked) is not None
        return [(item, item.text in ticked) for item in self.items if fits]


@dataclass(frozen=True)
class ModelAnswer:
    """The instructor's own answer to a cell, or a task's mark scheme."""

    kind: str
    text: str
    rubric: Rubric | None


def read_rubrics(course: Course, assignment: str) -> dict[Place, Rubric]:
    """The rubric of each cell that has one."""
    answers = read_model_answers(course, assignment)
    return {place: answer.rubric for place, answer in answers.items() if answer.rubric}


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
