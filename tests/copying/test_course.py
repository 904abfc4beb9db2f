"""Copying as the instructor meets it: in the summary and in the class report."""

import io
import shutil
import zipfile

from floatbook.content import PACKAGE
from floatgrade.copying.cases import find_copying
from floatgrade.course.origins import Origin, origin_path
from floatgrade.course.stored import encode
from tests.copying.test_evidence import PROSE
from tests.copying.writers import disguised
from tests.fixtures.browsing import PHONE, axe_findings, sideways_scroll, visiting
from tests.marking.desk import hand_in

SCRIPT = "<script>window.ran = 1</script>"


def test_the_instructor_sees_the_evidence_and_no_score_changes(room, browser):
    for student in ("honest", "core_beside", "core_zipped", "author", "copies"):
        hand_in(room, student, f"{SCRIPT} {PROSE}" if student in ("author", "copies") else None)
    shutil.copytree(PACKAGE / "core", room.path("core_beside", "mine"))
    grid = disguised((PACKAGE / "core/grid.py").read_text("utf-8"))
    with zipfile.ZipFile(archive := io.BytesIO(), "w") as bundle:
        bundle.write(notebook := room.path("core_zipped"), "softmax.ipynb")
        bundle.writestr("helpers.py", grid)
    notebook.unlink()
    room.hand_in("core_zipped", archive.getvalue(), "work.zip")
    room.hand_in("core_in_a_cell", room.notebook(end=[f"%%writefile helpers.py\n{grid}"]))

    said = room.floatgrade("grade", "softmax").stdout
    assert "The same written answer. (author, copies)" in said
    for student in ("core_beside", "core_zipped", "core_in_a_cell"):
        assert f"Code from the installed package. ({student})" in said
    assert "honest" not in said
    assert set(room.totals().values()) == {16}
    assert "copy" not in room.feedback("copies").lower()

    room.floatgrade("report")
    with visiting(browser, (room.root / "report.html").as_uri(), viewport=PHONE) as visit:
        case = visit.page.locator(".copying details", has_text="author")
        case.locator("summary").click()
        assert [PROSE[:-1] in side for side in case.locator("mark").all_inner_texts()] == [True] * 2
        assert SCRIPT in case.inner_text()
        assert sideways_scroll(visit.page) == 0
        assert axe_findings(visit.page, ".copying") == []

    group = ["author", "copies"]
    origin = Origin(lms="moodle", address="", digest="", order=0, group="Team", members=group)
    for student in group:
        room.course.write(origin_path(room.course, student, "softmax"), encode(origin))
    assert all(len(case.students) == 1 for case in find_copying(room.course, "softmax"))
