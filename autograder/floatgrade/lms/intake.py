"""Imports a zip of submissions: all of it is unpacked aside, and only then moved into place."""

import contextlib
import hashlib
import itertools
import shutil
import zipfile
from dataclasses import dataclass, field
from pathlib import Path

from floatgrade.course.folder import Course
from floatgrade.course.origins import Origin, load_origin, origin_path
from floatgrade.course.records import load_record
from floatgrade.course.roster import load_roster, save_roster
from floatgrade.course.stored import encode
from floatgrade.errors import CourseError
from floatgrade.fingerprints import fingerprint
from floatgrade.lms.archive import open_archive
from floatgrade.lms.bundles import Bundle, File, arrange
from floatgrade.lms.owners import choose_assignment, find_owners
from floatgrade.model import MEGABYTE
from floatgrade.progress import with_bar

REFUSAL = "NOT_IMPORTED.txt"


@dataclass
class Intake:
    assignment: str
    new: int = 0
    replaced: int = 0
    unchanged: int = 0
    late: int = 0
    enrolled: int = 0
    notes: list[str] = field(default_factory=list)
    unmatched: list[str] = field(default_factory=list)


def import_zip(course: Course, path: Path, assignment: str | None, largest_mb: int) -> Intake:
    with open_archive(path, largest_mb) as (archive, members), course.lock():
        if not members:
            raise CourseError(f"{path.name} holds no files.")
        intake = Intake(choose_assignment(course, path, members, assignment))
        roster = load_roster(course)
        known = len(roster)
        owners, intake.unmatched = find_owners(course, roster, members, intake.assignment)
        intake.enrolled = len(roster) - known
        stage = _Stage(course, archive, intake)
        try:
            for student, bundle in with_bar(owners.items(), intake.assignment):
                stage.add(student, bundle)
            with contextlib.ExitStack() as undo:
                stage.move_in(undo)
                if intake.enrolled:
                    save_roster(course, roster)
                undo.pop_all()
        finally:
            shutil.rmtree(stage.root, ignore_errors=True)
    return intake


class _Stage:
    def __init__(self, course: Course, archive: zipfile.ZipFile, intake: Intake) -> None:
        self.course, self.archive, self.intake = course, archive, intake
        self.assignment, self.limits = intake.assignment, course.policy().limits
        source = course.folder("source", ".", self.assignment)
        self.expected = {path.name for path in source.iterdir()}
        self.root = course.root / ".importing"
        self.moves: list[tuple[Path, Path]] = []
        shutil.rmtree(self.root, ignore_errors=True)

    def _note(self, student: str, text: str) -> None:
        self.intake.notes.append(f"{student}: {text}")

    def _unpack(self, student: str, files: dict[str, File], folder: Path) -> str:
        """Write `files`, or in their place why not, which grading reports. Returns their digest."""
        size = sum(file.member.info.file_size for file in files.values()) / MEGABYTE
        refusals = {name: "is a link" for name, file in files.items() if file.member.is_link}
        if size > self.limits.submission_mb or len(files) > self.limits.files:
            limit = f"{self.limits.submission_mb:,} MB or {self.limits.files:,} files"
            files, refusals = {}, {"The work": f"is past the limit of {limit}"}
        contents = {name: self._read(file) for name, file in files.items() if name not in refusals}
        if refusals:
            text = " ".join(
                f"{name} {why}, and was not unpacked." for name, why in refusals.items()
            )
            contents[REFUSAL] = text.encode()
            self._note(student, text[:300])
        for name, content in contents.items():
            self.course.write(folder / name, content)
        return fingerprint({name: hashlib.sha256(data).digest() for name, data in contents.items()})

    def _read(self, file: File) -> bytes:
        with self.archive.open(file.member.info) as stream:
            # With no size given, Python would unpack all of a file that lies about its size.
            return stream.read(file.member.info.file_size + 1)

    def _keep(self, student: str, staged: Path, name: str) -> Path:
        place = self.course.folder("attempts", student, self.assignment) / name
        if not place.exists():
            self.moves.append((staged, place))
        return (
            place.relative_to(self.course.root) if place.is_relative_to(self.course.root) else place
        )

    def add(self, student: str, bundle: Bundle) -> None:
        staged, intake = self.root / student, self.intake
        latest, superseded = arrange(bundle, self.expected)
        origin = _origin(bundle, latest, self._unpack(student, latest, staged / "work"))
        if superseded:
            digest = self._unpack(student, superseded, staged / "superseded")
            kept = self._keep(student, staged / "superseded", f"earlier-{digest[:8]}")
            self._note(student, f"The last of several uploads was taken. The rest are in {kept}.")
        folder = self.course.folder("submitted", student, self.assignment)
        earlier = load_origin(self.course, student, self.assignment) if folder.exists() else None
        if folder.parent.is_symlink() or folder.is_symlink():
            self._note(student, "Their folder in submitted/ is a link, so nothing was imported.")
            return
        if earlier and earlier.digest == origin.digest:
            intake.unchanged += 1  # and any repair that the instructor made to it stays
            if origin.lms == earlier.lms and (
                origin.lms != "canvas" or origin.order < earlier.order
            ):
                origin = earlier
            origin.on_time_points = earlier.on_time_points if origin.late else None
        elif earlier and earlier.lms == origin.lms and 0 < origin.order < earlier.order:
            intake.unchanged += 1
            kept = self._keep(student, staged / "work", f"earlier-{origin.digest[:8]}")
            self._note(student, f"This is older than their work in the course. It is in {kept}.")
            return
        else:
            if folder.exists():
                self._set_aside(student, folder, earlier, origin)
            intake.new += not folder.exists()
            self.moves.append((staged / "work", folder))
        intake.late += origin.late
        if origin != earlier:
            self.course.write(staged / "origin", encode(origin))
            if (path := origin_path(self.course, student, self.assignment)).exists():
                self.moves.append((path, staged / "old origin"))
            self.moves.append((staged / "origin", path))

    def _set_aside(
        self, student: str, folder: Path, earlier: Origin | None, origin: Origin
    ) -> None:
        attempts = self.course.folder("attempts", student, self.assignment)
        names = (f"replaced-{count}" for count in itertools.count(1))
        kept = self._keep(student, folder, next(n for n in names if not (attempts / n).exists()))
        self.intake.replaced += 1
        if origin.late and earlier and earlier.late:
            origin.on_time_points = earlier.on_time_points
        elif origin.late:
            if record := load_record(self.course, student, self.assignment):
                verdicts = (
                    each for book in record.notebooks.values() for each in book.verdicts.values()
                )
                origin.on_time_points = sum(verdict.score for verdict in verdicts)
            self._note(student, f"Late work replaces their earlier work, which is in {kept}.")
        elif not earlier:
            self._note(student, f"This replaces work that came from no zip, which is in {kept}.")

    def move_in(self, undo: contextlib.ExitStack) -> None:
        for old, new in self.moves:
            for folder in reversed(new.parents):
                if not folder.exists():
                    folder.mkdir()
                    undo.callback(folder.rmdir)
                    if self.course.layout.groupshared:
                        folder.chmod(0o2770)
            shutil.move(old, new)
            undo.callback(shutil.move, new, old)


def _origin(bundle: Bundle, files: dict[str, File], digest: str) -> Origin:
    notebooks = [file for name, file in files.items() if name.lower().endswith(".ipynb")]
    main = (notebooks or [*files.values()])[0]
    return Origin(
        lms=bundle.lms,
        address=main.member.parts[-1] if bundle.lms == "canvas" else bundle.prefix,
        digest=digest,
        order=max(file.order for file in files.values()),
        participant=min(bundle.person.participants, default=None),
        late=any(file.late for file in files.values()),
    )
