"""Both distributions work in a new environment, far from the checkout, and leak nothing."""

import io
import subprocess
import sys
import zipfile

import pytest
from bs4 import BeautifulSoup

from floatbook.content import ROOT
from floatbook.publishing.wheel import student_wheel
from tests.grading.leaks import leaks_under, secrets


def run(*command, cwd):
    result = subprocess.run(list(map(str, command)), cwd=cwd, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def uv(*arguments, cwd):
    return run(sys.executable, "-m", "uv", *arguments, cwd=cwd)


def members(wheel):
    """Its files, without those that name the tool that packed it or depend on their order."""
    with zipfile.ZipFile(wheel) as archive:
        names = [name for name in archive.namelist() if not name.endswith(("RECORD", "WHEEL"))]
        # An editable install keeps the README that it was made with.
        return {name: name.endswith("METADATA") or archive.read(name) for name in names}


@pytest.fixture(scope="module")
def wheels(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheels")
    for project in ROOT, ROOT / "autograder":
        run(sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder, cwd=project)
    return [next(folder.glob(f"{name}-*.whl")) for name in ("floatbook", "floatgrade")]


@pytest.fixture(params=["wheels", "git"])
def addresses(request, wheels):
    if request.param == "wheels":
        return [wheel.as_uri() for wheel in wheels]
    if not (ROOT / ".git").exists():
        pytest.skip("this copy is no git checkout")
    return [f"git+{ROOT.as_uri()}", f"git+{ROOT.as_uri()}#subdirectory=autograder"]


def test_only_the_graders_wheel_holds_secrets(wheels, tmp_path):
    for wheel, name in zip(wheels, ("floatbook", "floatgrade"), strict=True):
        with zipfile.ZipFile(wheel) as archive:
            archive.extractall(tmp_path / name)
    assert leaks_under(tmp_path / "floatbook", secrets()) == {}
    assert leaks_under(tmp_path / "floatgrade", secrets())


def test_the_students_wheel_is_the_one_that_hatchling_builds(wheels):
    assert members(io.BytesIO(student_wheel().content)) == members(wheels[0])


def test_the_book_links_to_its_wheel(book):
    (wheel,) = book.folder.rglob("*.whl")
    for page in book.folder / "index.html", book.folder / "book/index.html":
        soup = BeautifulSoup(page.read_bytes(), "html.parser")
        link = soup.find("a", string="the Floatbook package")
        assert (page.parent / link["href"]).samefile(wheel)
        assert f'pip install "{wheel.name}[lab]"' in soup.text


def test_the_built_book_holds_no_secret(book, tmp_path):
    (wheel,) = book.folder.rglob("*.whl")
    for number, archive in enumerate([*book.folder.rglob("floatbook*.zip"), wheel]):
        with zipfile.ZipFile(archive) as opened:
            opened.extractall(tmp_path / str(number))
    assert leaks_under(book.folder, secrets()) == leaks_under(tmp_path, secrets()) == {}


def test_a_new_environment(addresses, tmp_path):
    programs = tmp_path / "environment/bin"
    install = ("pip", "install", "--python", programs / "python")
    uv("venv", "--python", sys.executable, programs.parent, cwd=tmp_path)

    uv(*install, f"floatbook @ {addresses[0]}", cwd=tmp_path)
    names = uv("pip", "freeze", "--python", programs / "python", cwd=tmp_path).lower()
    assert "numpy" in names
    assert [name for name in ("floatgrade", "nbgrader", "sphinx") if name in names] == []
    run(programs / "floatbook", "lab", "notebooks", "--write-only", cwd=tmp_path)
    assert "jupyterlab==" not in names
    refused = subprocess.run([programs / "floatbook", "lab"], cwd=tmp_path, capture_output=True)
    assert refused.returncode == 1
    assert b"floatbook[lab]" in refused.stderr

    uv(*install, f"floatbook[lab] @ {addresses[0]}", cwd=tmp_path)
    run(programs / "jupyter", "execute", "notebooks/05_softmax.ipynb", cwd=tmp_path)

    uv(*install, f"floatbook[book] @ {addresses[0]}", f"floatgrade @ {addresses[1]}", cwd=tmp_path)
    run(programs / "floatbook", "build", "--only", "index", "05_softmax", cwd=tmp_path)
    assert "fb-widget" in (tmp_path / "_build/html/notebooks/05_softmax.html").read_text()
    run(programs / "floatgrade", "demo", "course", cwd=tmp_path)
    feedback = tmp_path / "course/feedback/unshifted/softmax/softmax.html"
    assert "maximum" in feedback.read_text()

    run(programs / "floatgrade", "init", "course", cwd=tmp_path)
    with zipfile.ZipFile(tmp_path / "course/handouts/softmax.zip") as handout:
        (name,) = (name for name in handout.namelist() if name.endswith(".whl"))
        repacked = members(handout.extract(name, tmp_path))
    assert repacked == members(next(tmp_path.glob("_build/html/_static/*.whl")))
    assert "floatbook/_content/notebooks/05_softmax.md" in repacked
