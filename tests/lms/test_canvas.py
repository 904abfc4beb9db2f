import io
import json
import zipfile

import pytest

from floatgrade.demo.samples import answered
from tests.lms.office import CANVAS, table


def imported(grades, *paths):
    """Canvas's grades after an upload, in which every cell counts, an empty one too."""
    grades = dict(grades)
    for path in paths:
        header, points, *rows = table(path.read_text())
        assert header[:5] == ["Student", "ID", "SIS User ID", "SIS Login ID", "Section"]
        assert points[0].strip() == "Points Possible"
        grades |= {(row[3], header[i]): row[i] for row in rows for i in range(5, len(header))}
    return grades


def test_an_old_export_undoes_no_newer_grade(graded):
    work = json.dumps(answered(graded.course, "cross_entropy")).encode()
    for student in ("right", "absent"):
        graded.hand_in(student, work, "cross_entropy.ipynb", "cross_entropy")
    graded.grade("cross_entropy")
    path = graded.file(
        CANVAS.replace("Current Score", "Cross entropy (79)").replace("(read only)", "8")
    )
    said = graded.run("export", "--into", path).out
    newer = {("right", "Essay (78)"): "5", ("absent", "Softmax (77)"): "7"}
    newer["late", "Cross entropy (79)"] = "2"
    files = sorted(path.parent.glob("list-filled*"))
    assert all(f"upload {file}" in said for file in files)
    assert imported(newer, *files) == newer | {
        ("right", "Softmax (77)"): "8.00",
        ("unshifted", "Softmax (77)"): "3.00",
        ("late", "Softmax (77)"): "3.00",
        ("right", "Cross entropy (79)"): "0.00",
        ("absent", "Cross entropy (79)"): "0.00",
    }

    text = "Student,ID,SIS Login ID,Softmax (77),Cross entropy (79)\nPoints Possible,,,10,8\n"
    filled, _ = graded.upload(text + "X,4001,right,8,\n")
    assert table(filled.decode())[2] == ["X", "4001", "right", "0"]


def test_a_column_with_no_points_possible_is_asked_about(graded):
    for text in (CANVAS.replace("10.00", "0.00"), "Student,ID,SIS Login ID,Softmax (1)\nX,4001,,"):
        assert "--points" in graded.run("export", "--into", graded.file(text), status=1).err
        assert b",4" in graded.upload(text, "--points", 5)[0].rpartition(b"4001")[2]
    said = graded.run("export", "--into", graded.file(CANVAS), "--points", 5, status=1)
    assert "maximum of 10, not 5" in said.err


@pytest.mark.parametrize("name", ["softmax.ipynb.txt", "softmax.zip", "softmax.pdf"])
def test_feedback_takes_the_form_that_its_name_promises(graded, name):
    member = f"réponseécrite_4003_900_{name}"
    graded.receive({member: graded.work("right", "It\n\n<b>cancels</b>.")})
    graded.grade()
    graded.mark("written", 2.5, "Say <why>.")
    said, returned = graded.run("export").err, graded.returned("canvas")
    if name.endswith(".txt"):
        text = returned[member].decode()
        assert text.startswith("Feedback on softmax\nFor written\n18.5 of 20 points\n")
        assert "\nIt\n\n<b>cancels</b>.\nYour instructor: Say <why>.\n" in text
        assert text.count("<") == 3
    elif name.endswith(".zip"):
        page = zipfile.ZipFile(io.BytesIO(returned[member])).read("softmax-feedback.html")
        assert page.decode() == graded.feedback("written")
    else:
        assert member not in returned
        assert "written: Canvas would name it as their .pdf file" in said


def test_a_groups_upload_goes_to_each_member(office):
    office.enrol(CANVAS)
    office.enrol("login,group\nright,Team A\nlate,Team A\nabsent,Team B\n")
    said = office.receive({"teama_4001_1_softmax.ipynb": b"A", "teamb_4002_2_softmax.ipynb": b"B"})
    assert office.submitted() == {"right/softmax.ipynb": b"A", "late/softmax.ipynb": b"A"}
    assert "unshifted, who is not in Team B" in said.out
