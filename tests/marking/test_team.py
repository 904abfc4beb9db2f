"""Pages go out, and files of marks come back."""

import pytest

from floatgrade.errors import CourseError
from floatgrade.marking.files import is_from_marking
from floatgrade.marking.importing import import_marks
from floatgrade.marking.pages import page_path
from floatgrade.marking.sharing import marker_names, write_pages
from tests.marking.desk import (
    ANSWERS,
    Marker,
    edit_source,
    hand_in,
    in_nbgrader,
    mark_in_formgrader,
    written_scores,
)

FIRST_ITEM = "The common factor is shown to divide out of the fraction."


def students_by_marker(room, *markers, **options):
    shares = write_pages(room.course, "softmax", [*markers], **options).piles
    return {
        marker: {answer.student for pile in piles for answer in pile.answers}
        for marker, piles in shares.items()
    }


def contents(room):
    return {path: path.read_bytes() for path in room.root.rglob("*") if path.is_file()}


@pytest.fixture
def marker(graded):
    write_pages(graded.course, "softmax")
    return Marker(graded)


def test_answers_are_split_evenly_and_stay_with_their_marker(graded):
    before = students_by_marker(graded, "a", "b")
    assert before["a"] | before["b"] == ANSWERS.keys() - {"silent"}
    assert not before["a"] & before["b"]
    assert [len(Marker(graded, name).answers) for name in "ab"] == [2, 1]
    page = page_path(graded.course, "softmax", "a").read_text("utf-8")
    assert not [student for student in ANSWERS if student in page]
    hand_in(graded, "newcomer", "Something else.")
    assert write_pages(graded.course, "softmax").ungraded == 1
    graded.grade()
    assert students_by_marker(graded) == {"a": before["a"], "b": before["b"] | {"newcomer"}}


def test_marks_reach_the_gradebook_and_feedback_and_only_once(graded, marker):
    marker.tick("factor", 1, 2, 3).tick("It cancels", 1, comment="Why <b>?").tick("always")
    receipt = import_marks(graded.course, path := marker.save())
    assert (receipt.new, receipt.skipped, receipt.unmarked) == (4, [], 0)
    expected = {"thorough": 3, "brief": 1, "brief_too": 1, "mistaken": 0, "silent": 0}
    assert written_scores(graded) == expected
    assert in_nbgrader(graded, "brief_too") == (1, "Why <b>?")
    feedback = graded.feedback("brief")
    assert FIRST_ITEM in feedback
    assert (feedback.count('aria-label="Met"'), feedback.count('aria-label="Not met"')) == (1, 3)
    before = contents(graded)
    assert import_marks(graded.course, path).unchanged == 4
    assert contents(graded) == before


def test_a_marker_may_change_their_mind_but_an_older_file_undoes_nothing(graded, marker):
    older = marker.tick("factor", 1, comment="Thin.").save()
    import_marks(graded.course, older)
    assert marker.tick("factor", 1, 2).send().revised == 1
    receipt = import_marks(graded.course, older)
    assert (receipt.revised, receipt.disagreements) == (0, [])
    assert in_nbgrader(graded, "thorough") == (2, None)


def test_a_disagreement_is_listed_until_someone_settles_it(graded):
    write_pages(graded.course, "softmax", ["a", "b"], overlap=3)
    first, second = Marker(graded, "a"), Marker(graded, "b")
    first.tick("factor", 1, 2, 3).tick("always", comment="No.").send()
    second.tick("factor", 2).tick("always", comment="Reread it.")
    listed = ["thorough, explain_shift: 3 (items 1, 2, 3) from a stands; b gave 1 (item 2)."]
    assert second.send().disagreements == second.send().disagreements == listed
    assert in_nbgrader(graded, "thorough")[0] == 3
    assert in_nbgrader(graded, "mistaken") == (0, "No.\nReread it.")
    assert len(first.tick("factor", 1, 2).send().disagreements) == 1
    settler = Marker(graded, "disagreements")
    assert [mark["by"] for mark in settler.answers[0]["earlier"]] == ["a", "b"]
    assert settler.tick("factor", 2).send().disagreements == []
    assert first.send().disagreements == second.send().disagreements == []
    assert in_nbgrader(graded, "thorough")[0] == 1
    assert not page_path(graded.course, "softmax", "disagreements").exists()


def test_two_people_with_one_page_and_formgrader_do_not_overwrite_each_other(graded, marker):
    mark_in_formgrader(graded, "mistaken", 0.5)
    mark_in_formgrader(graded, "brief", None, "See me.")
    receipt = marker.tick("factor", 1).tick("always").tick("It cancels", 1).send()
    assert receipt.disagreements == [
        "mistaken, explain_shift: 0.5 from the gradebook stands; marker-1 gave 0."
    ]
    assert [in_nbgrader(graded, name)[1] for name in ("brief", "brief_too")] == ["See me.", None]
    mark_in_formgrader(graded, "mistaken", 1)
    (listed,) = Marker(graded, browser="another").tick("factor", 1, 2).send().disagreements
    assert listed.startswith("thorough")
    assert marker.send().revised == 0
    assert [written_scores(graded)[name] for name in ("thorough", "mistaken")] == [1, 1]


def test_an_answer_that_changed_gets_no_mark_and_a_repeated_one_needs_none(graded, marker):
    hand_in(graded, "brief_too", "It cancels, as a common factor does.")
    graded.grade()
    receipt = marker.tick("It cancels", 1).tick("always").tick("factor", 1, 2).send()
    assert receipt.skipped == ["brief_too, explain_shift: the answer has changed since."]
    assert [written_scores(graded)[name] for name in ("brief", "brief_too")] == [1, None]
    hand_in(graded, "newcomer", "It cancels.")
    graded.grade()
    assert students_by_marker(graded) == {"marker-1": {"brief_too"}}
    assert written_scores(graded)["newcomer"] == 1


def test_every_mark_follows_the_rubric(graded, marker):
    marker.tick("factor", 1, 2, 3).tick("It cancels", 1).send()
    late_file = marker.tick("always", 1, 4).save()

    def scores():
        graded.grade()
        return [in_nbgrader(graded, name)[0] for name in ("thorough", "brief", "mistaken")]

    reworded = "Shows that the common factor divides out of the fraction. (1.5 points)"
    edit_source(graded, FIRST_ITEM, reworded)
    import_marks(graded.course, late_file)
    assert scores() == [3.5, 1.5, 2.5]
    assert "Shows that the common factor" in graded.feedback("brief")
    edit_source(graded, "- One term equals 1, so the denominator is at least 1.", "")
    assert scores() == [2.5, 1.5, 2.5]
    edit_source(graded, reworded, "Is a pleasure to read.")
    assert scores() == [2.5, 1.5, 2.5]
    assert students_by_marker(graded)["marker-1"] == ANSWERS.keys() - {"silent"}
    marker.open()
    assert marker.tick("It cancels").send().revised == 2


def test_a_review_replaces_the_marks_that_it_showed(graded):
    mark_in_formgrader(graded, "thorough", 2, "Fine.")
    assert "thorough" not in students_by_marker(graded)["marker-1"]
    write_pages(graded.course, "softmax", marked_too=True)
    assert Marker(graded).tick("factor", 1, 2, 3).send().disagreements == []
    assert in_nbgrader(graded, "thorough") == (3, None)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_that_an_editor_saved_again_still_imports(graded, marker, encoding):
    path = marker.tick("factor", 1).save()
    path.write_bytes(path.read_text().replace(", ", ",\r\n").encode(encoding))
    assert is_from_marking(path)
    assert import_marks(graded.course, path).new == 1


def test_a_wrong_file_is_named_and_changes_nothing(graded, marker):
    path = marker.tick("factor", 1).save()
    text, before = path.read_text(), contents(graded)
    page = page_path(graded.course, "softmax", "marker-1").read_text("utf-8")
    for content, message in {
        text[:-20]: "damaged",
        text.replace('"comment"', '"score": -1, "comment"'): "damaged",
        text.replace('"version": 1', '"version": 2'): "newer floatgrade",
        text.replace('"softmax"', '"../other"'): "does not have",
        text.replace('"key": "', '"key": "x'): "from this course",
        page: "Save marks",
    }.items():
        path.write_text(content, "utf-8")
        assert is_from_marking(path)
        with pytest.raises(CourseError, match=message):
            import_marks(graded.course, path)
    assert contents(graded) == before


def test_markers_are_counted_or_named():
    assert marker_names(["2"]) == ["marker-1", "marker-2"]
    assert marker_names(["early,", "late,Zoë"]) == ["early", "late", "Zoë"]
    for words in (["0"], ["9999"], ["../up"], ["same", "Same"], ["disagreements"]):
        with pytest.raises(CourseError):
            marker_names(words)
