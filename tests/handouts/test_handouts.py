"""What `floatgrade init` gives students, as assignments are changed and released again."""

import json
import shutil
import zipfile

import pytest
from nbgrader.apps.api import NbGraderAPI

from floatbook.publishing.wheel import wheel_name
from floatgrade.cli import main
from floatgrade.course.creation import bundled_assignments
from floatgrade.course.folder import Course
from tests.grading.classroom import RIGHT, Classroom, cell, floatgrade
from tests.grading.leaks import leaks_under, secrets


@pytest.fixture(scope="module")
def template(tmp_path_factory):
    root = tmp_path_factory.mktemp("handouts") / "course"
    floatgrade("init", root)
    return root


@pytest.fixture
def room(template, tmp_path):
    return Classroom(tmp_path / "course", template)


def handout(root, assignment="softmax"):
    with zipfile.ZipFile(root / "handouts" / f"{assignment}.zip") as archive:
        return {n.removeprefix(f"{assignment}/"): archive.read(n) for n in archive.namelist()}


def edit(path, name, text):
    notebook = json.loads(path.read_bytes())
    cell(notebook, name)["source"] = text
    path.write_text(json.dumps(notebook))


def test_each_assignment_has_a_handout_with_no_secret(template, tmp_path):
    for name in bundled_assignments():
        files = handout(template, name)
        assert set(files) == {f"{name}.ipynb", "README.txt", wheel_name()}
        assert files[f"{name}.ipynb"] == (template / f"release/{name}/{name}.ipynb").read_bytes()
        shutil.unpack_archive(template / f"handouts/{name}.zip", tmp_path)
    for wheel in tmp_path.glob("*/*.whl"):
        shutil.unpack_archive(wheel, tmp_path / "wheel", "zip")
        wheel.unlink()
    assert leaks_under(tmp_path, secrets(template)) == {}


def test_releasing_again_renews_the_handout(room):
    edit(room.root / "source/softmax/softmax.ipynb", "introduction", "A new opening")
    (room.root / "source/softmax/readme.txt").write_text("The instructor's own")
    room.nbgrader("generate_assignment", "softmax", "--force")
    files = handout(room.root)
    assert b"A new opening" in files["softmax.ipynb"]
    assert files["readme.txt"] == b"The instructor's own"
    assert wheel_name().encode() in files["README-floatbook.txt"]


def test_formgrader_makes_a_handout_for_a_new_assignment(room):
    shutil.copytree(room.root / "source/softmax", room.root / "source/week 2")
    course = Course.open(room.root)
    assert NbGraderAPI(course.layout, config=course.config).generate_assignment("week 2")["success"]
    assert "softmax.ipynb" in handout(room.root, "week 2")


def test_work_done_in_the_release_folder_is_never_handed_out(room, capsys):
    before = handout(room.root)
    released = room.root / "release/softmax/softmax.ipynb"
    shutil.copy(room.root / "source/softmax/softmax.ipynb", released.with_stem("solved"))
    assert main(["init", str(room.root)]) == 0
    assert handout(room.root) == before
    edit(released, "softmax", RIGHT)
    assert main(["init", str(room.root)]) == 0
    assert handout(room.root) == before
    assert "generate_assignment softmax --force" in capsys.readouterr().out


def test_an_instructors_own_zip_is_kept(room, capsys):
    mine = room.root / "handouts/softmax.zip"
    mine.write_bytes(b"slides")
    assert main(["init", str(room.root)]) == 0
    assert mine.read_bytes() == b"slides"
    assert "softmax.zip was not made by floatgrade" in capsys.readouterr().out


def test_a_course_without_handouts_gets_none_from_nbgrader(room):
    for path in room.root.glob("handouts/*"):
        path.unlink()
    room.nbgrader("generate_assignment", "softmax", "--force")
    assert list(room.root.glob("handouts/*")) == []
