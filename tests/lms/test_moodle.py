import shutil

import pytest

from floatgrade.course.roster import identifiers, load_roster, partners
from tests.lms.office import MOODLE, WORKSHEET, table
from tests.stored import STORED

TEAMS = """\
Identifier,"Full name","Email address",Status,Group,Grade,"Maximum Grade","Grade can be changed"
"Participant 3","Right Answer",right@example.edu,Submitted for grading,Team B,,100.00,Yes
"Participant 32","Unshifted Answer",unshifted@example.edu,Submitted for grading,Team A,,100.00,Yes
"Participant 33","Écrite Réponse",written@example.edu,Submitted for grading,Team A,,100.00,Yes
"Participant 34","Sends Nothing",absent@example.edu,No submission,Default group,,100.00,Yes
"""
A, B = (f"Team {each}_assignsubmission_file/softmax.ipynb" for each in ("A_3", "B_32"))


def owners(office):
    return {path.split("/")[0]: work for path, work in office.submitted().items()}


def grades(content, column=-3):
    return [row[column] for row in table(content.decode())[1:]]


@pytest.mark.parametrize(
    "header",
    [TEAMS.partition("\n")[0], "Azonosító,Teljes név,Levélcím,Állapot,Csoport,Pont,Legtöbb,a"],
    ids=["english", "unknown"],
)
def test_a_groups_work_goes_to_its_members_and_not_to_its_number(office, header):
    office.enrol(header + TEAMS[TEAMS.index("\n") :])
    files = {A: b"A", B: b"B", "Default group_assignsubmission_file_x_3_1_softmax.ipynb": b"?"}
    assert "Not imported (1)" in office.receive(files).out
    assert owners(office) == {"right": b"B", "unshifted": b"A", "written": b"A"}
    found = [partners(office.course, s, "softmax") for s in ("right", "unshifted", "absent")]
    assert found == [[], ["written"], []]
    before = office.snapshot()
    assert "0 updated" in office.enrol(header + TEAMS[TEAMS.index("\n") :]).out
    assert "3 unchanged" in office.receive(files).out
    assert office.snapshot() == before


def test_a_number_whose_name_disagrees_is_never_accepted(office):
    office.enrol(WORKSHEET.replace("31", "3"))
    assert "number of right but another name" in office.receive({A: b"A"}, status=1).out
    assert owners(office) == {}


def test_a_zip_before_the_worksheet_is_put_right_by_importing_it_again(office):
    office.receive({A: b"A"})
    assert "4 added" in office.enrol(TEAMS).out
    office.receive({A: b"A"})
    assert owners(office) == {"unshifted": b"A", "written": b"A"}


def test_a_name_that_the_roster_has_since_respelled_still_agrees(office):
    office.enrol(WORKSHEET)
    office.enrol("email,name\nright@example.edu,Right Middle Answer\n")
    office.receive({"Right Answer_31_assignsubmission_file/softmax.ipynb": b"work"})
    assert owners(office) == {"right": b"work"}


def test_older_moodle_gives_each_member_a_folder(office):
    office.enrol(TEAMS)
    names = ("Team A-Unshifted Answer_32", "Team A-Écrite Réponse_33", "Team A-Someone Else_3")
    office.receive({f"{name}_assignsubmission_file_/softmax.ipynb": b"A" for name in names})
    assert owners(office) == {"unshifted": b"A", "written": b"A"}
    assert partners(office.course, "written", "softmax") == ["unshifted"]


@pytest.mark.parametrize(
    ("first", "second", "folder"),
    [("R&D_1", "Other", "Ramp;D 1"), ("Team 1.1", "Team 11", "Team 1.1"), ("A/B", "C", "AB")],
)
def test_a_groups_name_as_a_file_name_spells_it(office, first, second, folder):
    office.enrol(TEAMS.replace("Team B", first).replace("Team A", second))
    office.receive({f"{folder}_7_assignsubmission_file/softmax.ipynb": b"work"})
    assert owners(office) == {"right": b"work"}


def test_one_assignments_groups_serve_no_other(office):
    office.enrol(TEAMS)
    office.receive({A: b"A"})
    other = office.zip({A.replace("softmax", "cross_entropy"): b"next"})
    assert "Import the assignment's grading worksheet" in office.run("import", other, status=1).out
    regrouped = TEAMS.replace("Participant ", "Participant 10").replace("Team A", "Team C", 1)
    office.run("import", other, office.file(regrouped))
    assert office.course.students("cross_entropy") == ["written"]


def test_two_worksheets_that_name_no_assignment_are_not_mixed_up(office):
    office.enrol(TEAMS)
    office.enrol(TEAMS.replace("Participant ", "Participant 10").replace("Team B", "Team A"))
    assert "--assignment softmax" in office.receive({A: b"A"}, status=1).err
    office.run("import", office.file(TEAMS), "--assignment", "softmax")
    office.receive({A: b"A"})
    assert owners(office).keys() == {"unshifted", "written"}


def test_a_student_who_changes_group_changes_work(office):
    office.enrol(TEAMS)
    office.receive({A: b"A", B: b"B"})
    office.enrol(TEAMS.replace("Team B", "Team C").replace("Team A", "Team B", 1))
    assert "right: They are not in Team B" in office.receive({A: b"A", B: b"B"}).out
    assert owners(office) == {"unshifted": b"B", "written": b"A"}
    assert partners(office.course, "written", "softmax") == []
    assert sorted(office.submitted("attempts").values()) == [b"A", b"B"]


def test_each_member_gets_the_grade_and_the_group_one_page(office):
    office.enrol(TEAMS)
    office.receive({A: office.work("unshifted", "It cancels."), B: office.work("right")})
    office.grade()
    office.mark("unshifted", 3, "Nearly.")
    filled, said = office.upload(TEAMS)
    assert grades(filled) == ["80.00", "45.00", "45.00", ""]
    assert said.index("Upload grading worksheet") < said.index("Upload multiple feedback files")
    assert "Allow updating records" in said
    page = office.returned("moodle")["Team A_3_assignsubmission_file_/softmax-feedback.html"]
    assert b"For Team A<" in page
    assert b"Nearly." in page

    office.mark("written", 1, "Did not take part.")
    filled, said = office.upload(TEAMS.replace("Team B", "Team A"))
    assert grades(filled) == ["", "45.00", "35.00", ""]
    assert "their work is not that group's" in said
    assert "unshifted, written: their feedback differs" in said
    assert not (office.root / "returns" / "softmax-moodle.zip").exists()


@pytest.fixture
def moodle(graded):
    work = graded.submitted()["right/softmax.ipynb"]
    graded.receive({"Right Answer_31_assignsubmission_file/softmax.ipynb": work})
    return graded


@pytest.mark.parametrize(
    "status", ["Draft (not submitted)", "Entwurf (nicht abgegeben)", "Reopened"]
)
def test_a_draft_gets_no_grade_and_no_feedback(moodle, status):
    drafted = WORKSHEET.replace("Submitted", status, 1)
    filled, said = moodle.upload(drafted)
    assert grades(filled, 4)[:2] == ["", "30.00"]
    assert "right (Right Answer): their work is a draft" in said
    assert not (moodle.root / "returns" / "softmax-moodle.zip").exists()
    moodle.enrol(drafted)
    assert grades(moodle.upload(MOODLE, "--points", 20)[0], 7)[0] == "-"
    assert "right, softmax: their work is a draft" in moodle.run("export").err
    assert grades(moodle.upload(drafted, "--include-drafts")[0], 4)[0] == "80.00"
    assert grades(moodle.upload(WORKSHEET)[0], 4)[0] == "80.00"


def test_extra_credit_stops_at_the_maximum_which_moodle_would_skip(graded):
    with graded.gradebook() as book:
        grade = book.find_grade("explain_shift", "softmax", "softmax", "written")
        grade.manual_score, grade.extra_credit, grade.needs_manual_grade = 4, 1, False
        book.db.commit()
    filled, said = graded.upload(WORKSHEET)
    assert grades(filled, 4)[2] == "100.00"
    assert "105.00, written as 100.00" in said


@pytest.mark.parametrize(
    ("cells", "filled"),
    [
        ("40.00,80.00 %", "40.00"),
        ("13.33,66.67 %", "16.00"),
        ("80.00,-", None),
        ("0.01,0.01 %", None),
    ],
)
def test_the_course_gradebooks_scale_is_found_or_asked_for(graded, cells, filled):
    text = MOODLE.replace("1.50,-,-", f"1.50,{cells}")
    if filled is None:
        path = graded.file(text)
        assert "--points 100" in graded.run("export", "--into", path, status=1).err
        assert not path.with_name("list-filled.csv").exists()
    content, _ = graded.upload(text, *(() if filled else ("--points", 100)))
    assert grades(content, 7)[0] == (filled or "80.00")


def test_what_the_first_release_imported_opens_and_its_mistakes_are_mended(office):
    """It gave Team A's work to participant 3, and kept Brightspace's "#" on a login."""
    shutil.copytree(STORED / "lms", office.root, dirs_exist_ok=True)
    with office.gradebook() as book:
        for student in ("right", "unshifted", "late", "textbook"):
            email = f"{student}@example.edu" if student in TEAMS else None
            book.add_student(student, first_name=student.title(), last_name="Answer", email=email)
    roster = load_roster(office.course)
    assert identifiers(roster, "late") == {"late", "4007", "00107", "107"}
    assert (roster["right"].participants, roster["right"].late) == ({3: 3}, [3])
    assert "0 added" in office.enrol("Username,End-of-Line Indicator\n#textbook,#\n").out
    late = {"answerlate_LATE_4007_507_softmax.ipynb": b"late work"}
    assert "0 new, 0 replaced, 1 unchanged" in office.receive(late).out
    assert "right (Right Answer): they are in Team B" in office.upload(TEAMS)[1]
    office.enrol(TEAMS)
    office.receive({A: b"work of team A"})
    assert owners(office).keys() == {"late", "unshifted", "written"}
