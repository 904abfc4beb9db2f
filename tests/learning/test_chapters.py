"""Every chapter's questions and exercises, whatever the chapters are."""

import re
from collections import Counter

import pytest

from floatbook.checks import capture
from tests.fixtures.node import call_each
from tests.learning import chapters
from tests.learning.chapters import CHAPTERS, known_mistakes, right_entry

each_chapter = pytest.mark.parametrize("chapter", CHAPTERS)


def all_questions(chapter):
    data = chapters.questions(chapter)
    return data.questions + data.skip_test


def run(code):
    with capture() as reports:
        exec(code, {"__name__": "__main__"})
    return reports[-1]


@each_chapter
def test_answers_are_accepted_and_each_known_mistake_gets_its_own_reason(chapter):
    calls, expected = [], []
    for question in all_questions(chapter):
        kind = question["kind"]
        for number, variant in enumerate(question["variants"], start=1):
            place = f"{question['id']}, variant {number}"
            calls.append([kind, variant, right_entry(kind, variant)])
            expected.append((place, {"verdict": "right"}))
            for entry, reason in known_mistakes(kind, variant):
                calls.append([kind, variant, entry])
                expected.append((place, {"verdict": "wrong", "reason": reason}))
    for (place, wanted), got in zip(expected, call_each("marking", "mark", calls), strict=True):
        assert got == wanted, f"{place}: do two mistakes give one value? Use `when`."


@each_chapter
def test_asks_each_of_its_questions_once_and_at_least_five(chapter):
    asked = [step for step in chapters.steps(chapter) if isinstance(step, str)]
    assert sorted(asked) == sorted(each["id"] for each in chapters.questions(chapter).questions)
    assert len(asked) >= 5


@each_chapter
def test_has_one_short_skip_test(chapter):
    code = "\n".join(cell.source for cell in chapters.cells(chapter) if cell.cell_type == "code")
    assert re.findall(r"""skip_test\(["'](\w+)""", code) == [chapter]
    assert 3 <= len(chapters.questions(chapter).skip_test) <= 5


@each_chapter
def test_a_lab_waits_only_for_a_question_of_its_chapter(chapter):
    code = "\n".join(cell.source for cell in chapters.cells(chapter))
    assert set(re.findall(r"""until=["']([\w-]+)""", code)) <= set(chapters.steps(chapter))


@each_chapter
def test_an_output_straight_after_a_question_waits_for_it(chapter):
    cells = chapters.cells(chapter)
    waits = [re.findall(r"until-([\w-]+)", str(cell.metadata.get("tags"))) for cell in cells]
    assert {name for names in waits for name in names} <= set(chapters.steps(chapter))
    for before, cell, names in zip(cells, cells[1:], waits[1:], strict=False):
        asked = chapters.ASK.findall(before.source)
        is_example = cell.cell_type == "code" and not cell.metadata.get("tags")
        # That question counts additions, and the example after it prints sums.
        if asked and is_example and asked != ["sum-pairs"]:
            assert names == asked


@each_chapter
def test_links_to_the_casebook(chapter):
    text = "\n".join(cell.source for cell in chapters.cells(chapter))
    assert chapter == "12_casebook" or "(12_casebook.md#" in text


@each_chapter
def test_another_one_is_another_question(chapter):
    for question in all_questions(chapter):
        asked = [variant["ask"] for variant in question["variants"]]
        assert len(set(asked)) == len(asked), question["id"]


@each_chapter
@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_worked_solutions_pass_and_scaffolds_do_not(chapter):
    exercises = chapters.exercises(chapter)
    assert exercises
    assert len({exercise.name for exercise in exercises}) == len(exercises)
    for exercise in exercises:
        unsolved, solved = run(exercise.scaffold), run(exercise.solution)
        assert unsolved.status in ("failed", "unwritten"), unsolved
        assert solved.passed, solved


def test_ids_are_unique_in_the_book():
    ids = Counter(question["id"] for chapter in CHAPTERS for question in all_questions(chapter))
    assert [name for name, count in ids.items() if count > 1] == []


def test_the_right_choice_moves_around():
    places = Counter(
        question["variants"][0]["answer"]
        for chapter in CHAPTERS
        for question in all_questions(chapter)
        if question["kind"] == "choice"
    )
    assert len(places) >= 3
    assert max(places.values()) <= 0.6 * places.total()
