import pytest

from tests.lms.office import table

BLACKBOARD = """\
"Last Name"\t"First Name"\t"Username"\t"Student ID"\t"Last Access"\t"Availability"\t\
"Total [Total Pts: up to 15 Score] |1"\t"Essay [Total Pts: 5 Score] |2"\t\
"Softmax [Total Pts: 10 Score] |3"
"Answer"\t"Right"\t"right"\t"00101"\t"2027-03-01 10:00:00"\t"Yes"\t"4.50"\t"4.50"\t"Needs Grading"
"Answer"\t"Unshifted"\t"not_right"\t""\t""\t"Yes"\t""\t""\t""
"Nothing"\t"Sends"\t"absent"\t""\t""\t"Yes"\t""\t""\t"In Progress"
"Teacher_PreviewUser"\t"A"\t"teacher_previewuser"\t""\t""\t"Yes"\t""\t""\t""
"""
BRIGHTSPACE = """\
OrgDefinedId,Username,Last Name,First Name,Email,Essay Points Grade <Numeric MaxPoints:5>,\
Softmax Points Grade <Numeric MaxPoints:10 Weight:25 Category:Labs CategoryWeight:40>,\
Softmax Weighted Grade <Numeric MaxPoints:10 Weight:25>,End-of-Line Indicator
#00101,#right,Answer,Right,right@example.edu,4.5,,,#
#00102,#unshifted,Answer,Un-Shifted,unshifted@example.edu,,,,#
#00103,#one,Name,Same,one@example.edu,,,,#
#00104,#two,Name,Same,two@example.edu,,,,#
"""


def attempt(login, time="2027-03-01-20-00-00", title="Softmax", name="softmax.ipynb"):
    return f"{title}_{login}_attempt_{time}_{name}"


@pytest.mark.parametrize("title", ["Softmax", "Week_1_2", "HW 1: soft_max"])
def test_blackboard_files_go_to_the_student_with_that_login(office, title):
    assert "3 added" in office.enrol(BLACKBOARD.encode("utf-16")).out
    files = {
        attempt("right", "2027-02-28-09-00-00", title): b"first",
        attempt("right", "2027-02-28-09-00-00", title, "helpers.py"): b"helpers",
        attempt("right", title=title, name="final.ipynb"): b"second",
        attempt("right", title=title, name="timestamp.txt"): b"2001-01-01",
        f"{title}_right_attempt_2027-03-01-20-00-00.txt": b"Name: Right Answer (right)",
        attempt("not_right", title=title): b"other",
        attempt("never_right", title=title): b"a stranger's",
    }
    assert "Not imported (1)" in office.receive(files).out
    assert office.submitted() == {
        "right/final.ipynb": b"second",
        "right/helpers.py": b"helpers",
        "right/copy_1_timestamp.txt": b"2001-01-01",
        "right/timestamp.txt": b"2027-03-01 20:00:00",
        "not_right/softmax.ipynb": b"other",
        "not_right/timestamp.txt": b"2027-03-01 20:00:00",
    }
    before = office.snapshot()
    assert "2 unchanged" in office.receive(files).out
    assert office.snapshot() == before


def test_a_blackboard_zip_before_the_roster_gives_the_logins(office):
    office.receive({attempt("not_right"): b"work"})
    assert "2 added, 1 updated" in office.enrol(BLACKBOARD).out
    assert "not_right/softmax.ipynb" in office.submitted()


def test_blackboard_gets_scaled_grades_and_feedback_in_its_own_columns(office):
    office.enrol(BLACKBOARD)
    office.receive({attempt("right"): office.work("right", 'It "cancels" <b>.')})
    office.grade()
    office.mark("right", 1)
    filled, said = office.upload(BLACKBOARD.encode("utf-16"), name="gc.xls")
    assert table(filled.decode("utf-16"), "\t") == [
        ["Last Name", "First Name", "Username", "Student ID", "Softmax [Total Pts: 10 Score] |3"],
        ["Answer", "Right", "right", "00101", "8.50"],
    ]
    assert "Selected Column" in said
    assert [*office.returned("blackboard")] == ["right/softmax-feedback.html"]
    text = (
        "Username,Softmax [Total Pts: 10 Score] |3,Grading Notes,Notes Format,"
        "Feedback to Learner,Feedback Format\nright,,Private,HTML,<b>Good</b>,\n"
    )
    once, _ = office.upload(text)
    _, grade, feedback, spelling = table(once.decode())[1]
    assert (grade, spelling) == ("8.5", "SMART_TEXT")
    assert feedback.startswith("<b>Good</b><br><br>Feedback on softmax<br>For right<br>17 of 20")
    assert "It &#34;cancels&#34; &lt;b&gt;." in feedback
    assert office.upload(once)[0] == once


@pytest.mark.parametrize(
    ("heading", "result"),
    [
        ("Softmax [Total Pts: 10] |3", "8"),
        ("Softmax [Puntos totales: 2,5 Puntuación] |3", "2"),
        ("Softmax [Puntos totales: 100 Escala Chilena] |3", "asks"),
        ("Softmax [Total Pts: 100 Letter] |3", "skips"),
        ("Softmax [Total Pts: 0 Text] |3", "skips"),
        ("Softmax Points Grade <Numeric MaxPoints:12.5>", "10"),
        ("Softmax Points Grade <PassFail MaxPoints:10>", "asks"),
        ("Softmax Points Grade", "asks"),
        ("Softmax Scheme Symbol <Numeric MaxPoints:10>", "skips"),
        ("Softmax /10", "8"),
        ("Softmax (out of 50)", "40"),
        ("Softmax (25 pts)", "20"),
        ("Softmax (25)", "asks"),
        ("Softmax", "asks"),
    ],
)
def test_a_score_is_written_only_on_a_scale_that_the_heading_states(graded, heading, result):
    last = "End-of-Line Indicator" if "Grade" in heading or "Symbol" in heading else "Section"
    text = f"Username\t{heading}\t{last}\nright\t\t#\n"
    if result == "asks":
        assert "--points" in graded.run("export", "--into", graded.file(text), status=1).err
    else:
        written = table(graded.fill(text)[0].decode(), "\t")[1][1]
        assert written == ("" if result == "skips" else result)


@pytest.mark.parametrize(
    ("earlier", "later"),
    [
        ("Mar 1, 2027 905 AM", "Mar 1, 2027 105 PM"),
        ("28 February, 2027 1159 PM", "01 March, 2027 105 PM"),
        ("1 March 2027 0905", "1 March 2027 1305"),
    ],
)
@pytest.mark.parametrize("joint", ["/", " - "])
def test_brightspace_files_go_by_name_and_the_last_attempt_counts(office, earlier, later, joint):
    office.enrol(BRIGHTSPACE)
    files = {
        f"71-900 - Right Answer - {later}{joint}softmax.ipynb": b"second",
        f"71-900 - Right Answer - {earlier}{joint}softmax.ipynb": b"first",
        f"72-900 - Answer, Un-Shifted - {later}{joint}softmax - Copy.ipynb": b"other",
        f"73-900 - Same Name - {later}{joint}softmax.ipynb": b"whose?",
        f"two/74-900 - Same Name - {later}{joint}softmax.ipynb": b"settled",
        "index.html": b"",
    }
    said = office.receive(files).out
    assert "Not imported (1)" in said
    assert "inside one named with the student's id" in said
    work = office.submitted()
    assert {work.pop(f"{each}/timestamp.txt") for each in ("right", "unshifted", "two")} == {
        b"2027-03-01 13:05:00"
    }
    assert work == {
        "right/softmax.ipynb": b"second",
        "unshifted/softmax - Copy.ipynb": b"other",
        "two/softmax.ipynb": b"settled",
    }


def test_attempts_whose_order_is_unknown_are_not_guessed_at(office):
    office.enrol(BRIGHTSPACE)
    names = ("71-9 - Right Answer - 1", "71-9 - Right Answer - 2", "72-9 - Un-Shifted Answer - 1")
    said = office.receive({f"{name} maart 2027 1305/softmax.ipynb": b"work" for name in names})
    assert said.out.count("its date cannot be read") == 2
    assert office.submitted() == {"unshifted/softmax.ipynb": b"work"}


def test_brightspace_gets_the_better_of_a_late_attempt_and_one_on_time(office):
    office.enrol(BRIGHTSPACE)
    office.configure('c.FloatGrade.late_policy = "50% per day"')
    office.run("due", "softmax", "2027-03-01 23:59 America/Chicago")
    right, unshifted = office.work("right"), office.work("unshifted")
    late = "71-900 - Right Answer - Mar 2, 2027 1201 AM"
    office.receive(
        {
            "71-900 - Right Answer - Mar 1, 2027 1158 PM/softmax.ipynb": right,
            f"{late}/softmax.ipynb": unshifted,
            "72-900 - Un-Shifted Answer - Mar 2, 2027 1201 AM/softmax.ipynb": unshifted,
        }
    )
    office.grade()
    filled, said = office.upload(BRIGHTSPACE)
    header, *rows = table(filled.decode())
    assert header[2] == table(BRIGHTSPACE)[0][6]
    assert rows == [["#00101", "#right", "8", "#"], ["#00102", "#unshifted", "1.5", "#"]]
    assert "Add Feedback Files" in said
    assert f"{late}/softmax-feedback.html" in office.returned("brightspace")
