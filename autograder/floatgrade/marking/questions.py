"""An assignment's answers by question, with identical ones taken together and no names in them."""

import re
from dataclasses import dataclass, field

from msgspec.structs import replace

from floatgrade.course.folder import Course
from floatgrade.course.marks import Mark
from floatgrade.course.people import Person
from floatgrade.course.roster import load_roster
from floatgrade.course.rubrics import Place, Rubric, read_rubrics
from floatgrade.course.source import read_source
from floatgrade.fingerprints import fingerprint
from floatgrade.grading.marks import Answer, read_answers
from floatgrade.judge.matching import is_untouched
from floatgrade.marking.rendering import PICTURE_ELSEWHERE
from floatgrade.model import Cell, SourceCell, SourceNotebook


@dataclass
class Question:
    """A cell that is marked by hand."""

    notebook: SourceNotebook
    cell: SourceCell
    rubric: Rubric | None

    @property
    def place(self) -> Place:
        return self.notebook.name, self.cell.id

    def resolved(self, mark: Mark | None) -> Mark | None:
        """`mark` by today's rubric. None if it has no score, or ticks an item that was replaced."""
        if mark is None or mark.ticked is None:
            return mark if mark and mark.score is not None else None
        if self.rubric is None or (ticked := self.rubric.current(mark.ticked)) is None:
            return None
        return replace(mark, score=self.rubric.score(ticked), ticked=ticked)


@dataclass
class Pile:
    """The answers to one question that are the same, and so are marked once."""

    key: str  # stands for the answer on a marker's page and in their file
    question: Question
    cells: list[Cell]
    answers: list[Answer] = field(default_factory=list)

    @property
    def is_marked(self) -> bool:
        return all(self.question.resolved(answer.mark) for answer in self.answers)


@dataclass
class Stack:
    """All that there is to mark in an assignment."""

    assignment: str
    questions: dict[Place, Question]
    piles: dict[str, Pile]  # by key, in the order of the questions and then of the keys
    in_files: list[Answer]  # blank in the notebook, with work beside it that a page cannot show


def read_stack(course: Course, assignment: str) -> Stack:
    """Use inside `course.lock()`."""
    with course.gradebook() as gradebook:
        source = read_source(course, gradebook, assignment)
    rubrics, roster = read_rubrics(course, assignment), load_roster(course)
    questions = {
        (book.name, cell.id): Question(book, cell, rubrics.get((book.name, cell.id)))
        for book in source.notebooks
        for cell in book.cells
        if cell.points and not cell.is_test
    }
    piles: dict[str, Pile] = {}
    in_files = []
    for answer in read_answers(course, assignment):
        question = questions[answer.notebook, answer.cell.id]
        if not (cells := _cells(question, answer.result.cells)):
            in_files.append(answer)
            continue
        cells = _unsigned(cells, answer.student, roster.get(answer.student, Person()))
        unseen = any(PICTURE_ELSEWHERE.search(cell.text) for cell in cells if not cell.pictures)
        key = fingerprint(
            assignment, question.place, [*map(_content, cells)], answer.student * unseen
        )
        piles.setdefault(key[:20], Pile(key[:20], question, cells)).answers.append(answer)
    order = {place: number for number, place in enumerate(questions)}
    ranked = sorted(piles.values(), key=lambda pile: (order[pile.question.place], pile.key))
    return Stack(assignment, questions, {pile.key: pile for pile in ranked}, in_files)


def _cells(question: Question, cells: list[Cell]) -> list[Cell]:
    """An answer's own cell and those offered for it. A task is about all of a student's work."""
    book, asked = question.notebook, question.cell
    found: dict[str, Cell] = {}  # by content, so that a cell that was duplicated is shown once
    for cell in cells:
        original = None if cell.origin is None else book.cells[cell.origin]
        is_own = original is None or not (is_untouched(cell, original) or original.locked)
        is_asked = cell.id not in book.variables if asked.task else cell.id == asked.id
        if asked.id in cell.answers or (is_own and is_asked):
            content = fingerprint(_content(cell))
            found[content] = cell if cell.id else found.get(content, cell)
    return [*found.values()]


def _content(cell: Cell) -> object:
    """Spaces and the wrapping of lines make no difference to prose."""
    text = cell.text.split() if cell.kind == "markdown" else cell.text.strip()
    return text, cell.pictures, cell.outputs


def _unsigned(cells: list[Cell], student: str, person: Person) -> list[Cell]:
    """Without the student's full name, address and ids, but for an id that could be a word."""
    ids = (student, person.login, person.given, person.number)
    names = [each for each in ids if len(each) > 4 and not each.isalpha()] + [person.email]
    if person.first and person.last:
        names += [person.name, f"{person.last}, {person.first}", f"{person.last} {person.first}"]
    if not (names := sorted(filter(None, names), key=len, reverse=True)):
        return cells
    pattern = re.compile(rf"(?<![\w.])(?:{'|'.join(map(re.escape, names))})(?!\w)", re.IGNORECASE)
    return [
        replace(
            cell,
            text=pattern.sub("[name]", cell.text),
            outputs=[
                each
                if each.kind in ("png", "jpeg")
                else replace(each, text=pattern.sub("[name]", each.text))
                for each in cell.outputs
            ],
        )
        for cell in cells
    ]
