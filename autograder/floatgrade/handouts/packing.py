"""Packs what nbgrader released, with the student's wheel, as handouts/ASSIGNMENT.zip."""

from pathlib import Path

import nbformat
from nbgrader import utils

from floatbook.publishing.wheel import Wheel, zipped
from floatgrade.course.folder import Course
from floatgrade.errors import CourseError
from floatgrade.handouts import FOLDER, MARK, is_handout

_INSTRUCTIONS = Path(__file__).with_name("README.txt")


def write_handout(course: Course, assignment: str, wheel: Wheel) -> Path:
    """Make or renew an assignment's handout from its folder in release/."""
    path = course.root / FOLDER / f"{assignment}.zip"
    if path.exists() and not is_handout(path):
        raise CourseError(f"{path} was not made by floatgrade, and was left as it is.")
    files = _released_files(course, assignment)
    notebooks = [name for name in files if name.endswith(".ipynb") and "/" not in name]
    if not notebooks:
        raise CourseError(f"{assignment} has no released notebook. {_release_again(assignment)}")
    for name in notebooks:
        if _was_worked_in(files[name]):
            raise CourseError(
                f"The released {name} has been changed, and may now hold answers. "
                + _release_again(assignment)
            )
    instructions = _INSTRUCTIONS.read_text(encoding="utf-8").format(
        assignment=assignment, notebooks=", ".join(notebooks), wheel=wheel.name
    )
    taken = "readme.txt" in map(str.lower, files)
    files["README-floatbook.txt" if taken else "README.txt"] = instructions.encode()
    files[wheel.name] = wheel.content
    course.write(path, zipped({f"{assignment}/{name}": files[name] for name in files}, MARK))
    return path


def _released_files(course: Course, assignment: str) -> dict[str, bytes]:
    """What nbgrader put in release/, without what was saved there later, such as a solved copy."""
    source, release = (course.folder(step, ".", assignment) for step in ("source", "release"))
    paths = sorted(map(Path, utils.find_all_files(str(release), course.layout.ignore)))
    names = [path.relative_to(release).as_posix() for path in paths]
    return {name: (release / name).read_bytes() for name in names if (source / name).exists()}


def _was_worked_in(content: bytes) -> bool:
    """Formgrader's preview opens the released notebook itself, and Jupyter saves what is typed."""
    try:
        cells = nbformat.reads(content.decode(), as_version=4).cells
    except (ValueError, nbformat.ValidationError):
        return True
    return any(
        cell.get("outputs") or (utils.is_solution(cell) and not _is_as_released(cell))
        for cell in cells
    )


def _is_as_released(cell: nbformat.NotebookNode) -> bool:
    return bool(cell.metadata.nbgrader.get("checksum") == utils.compute_checksum(cell))


def _release_again(assignment: str) -> str:
    return f"Run `nbgrader generate_assignment {assignment} --force`."
