"""A small class with answers to mark, and markers who need no browser."""

import itertools
import json
import re

from floatgrade.grading.grades import read_grades
from floatgrade.marking.importing import import_marks
from floatgrade.marking.pages import page_path
from tests.grading.classroom import cell

ANSWERS = {
    "thorough": "The factor cancels, no exponent is positive, and the sum is at least 1.",
    "brief": "It cancels.",
    "brief_too": "It\ncancels. ",
    "mistaken": "Probabilities always add up to one.",
    "silent": None,
}
TESTS = 16
_clock = itertools.count(1)


def hand_in(room, student, text, **parts):
    notebook = room.notebook()
    if text is not None:
        cell(notebook, "explain_shift").update(source=text, **parts)
    room.hand_in(student, notebook)


def edit_source(room, old, new):
    path = room.root / "source/softmax/softmax.ipynb"
    text = path.read_text("utf-8")
    assert old in text
    path.write_text(text.replace(old, new), "utf-8")


def written_scores(room):
    """What each student has beyond the tests' points. None if their answer is still to mark."""
    course = room.course
    with course.lock():
        grades = read_grades(course, "softmax").students
    return {name: None if grade.unmarked else grade.score - TESTS for name, grade in grades.items()}


def in_nbgrader(room, student):
    with room.gradebook() as gradebook:
        place = "explain_shift", "softmax", "softmax", student
        return gradebook.find_grade(*place).manual_score, gradebook.find_comment(*place).comment


def mark_in_formgrader(room, student, score, comment=None):
    with room.gradebook() as gradebook:
        place = "explain_shift", "softmax", "softmax", student
        gradebook.find_grade(*place).manual_score = score
        gradebook.find_grade(*place).needs_manual_grade = score is None
        gradebook.find_comment(*place).manual_comment = comment
        gradebook.db.commit()


class Marker:
    """Reads a page's data, and saves the file that the page would."""

    def __init__(self, room, name="marker-1", browser=None):
        self.room, self.name, self.browser, self.entries = room, name, browser or name, {}
        self.open()

    def open(self):
        page = page_path(self.room.course, "softmax", self.name).read_text("utf-8")
        (self.question,) = json.loads(re.search(r'id="data">(.*)</script>', page)[1])["questions"]
        self.answers = self.question["answers"]

    def tick(self, words, *numbers, comment=""):
        (answer,) = (each for each in self.answers if words in " ".join(each["typed"].split()))
        self.entries[answer["key"]] = {
            "key": answer["key"],
            "origin": self.browser,
            "time": next(_clock),
            "ticked": [self.question["items"][number - 1]["text"] for number in numbers],
            "comment": comment,
            "saw": answer["saw"],
        }
        return self

    def save(self):
        path = self.room.root.parent / f"{next(_clock)}.json"
        file = {"format": "floatgrade marks", "version": 1, "assignment": "softmax"}
        path.write_text(json.dumps(file | {"marker": self.name, "marks": [*self.entries.values()]}))
        return path

    def send(self):
        return import_marks(self.room.course, self.save())
