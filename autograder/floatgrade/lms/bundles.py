"""Sorts a zip's files into one bundle a student, by the names that Canvas and Moodle give them."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from floatgrade.course.origins import Lms
from floatgrade.course.people import Person, fold
from floatgrade.course.submissions import RECEIPTS
from floatgrade.lms.archive import Member
from floatgrade.lms.people import split_name

_CANVAS = re.compile(
    r"(?P<name>.*?)(?P<late>_late)?_(?P<user>[0-9]{1,18})_"
    r"(?:(?P<file>[0-9]{1,18})_(?P<rest>.+)|(?P<page>(?:text|link)\.html))",
    re.IGNORECASE | re.DOTALL,
)
_MOODLE = re.compile(
    r"(?P<name>.*?)_(?P<user>[0-9]{1,18})_assign(?P<step>submission|feedback)_[a-z0-9]+"
    r"(?:_(?P<rest>.*))?",
    re.IGNORECASE | re.DOTALL,
)


@dataclass
class File:
    parts: tuple[str, ...]  # inside the submission
    member: Member
    order: int
    late: bool = False


@dataclass
class Bundle:
    lms: Lms
    person: Person
    prefix: str = ""  # Moodle's, up to the participant number
    files: list[File] = field(default_factory=list)


def _date(member: Member) -> int:
    return int("".join(f"{part:02}" for part in member.info.date_time))


def _from_lms(member: Member) -> Bundle | None:
    """The outermost name that fits wins, since a student chooses everything after it."""
    for depth, part in enumerate(member.parts, start=1):
        moodle = _MOODLE.fullmatch(part)
        canvas = _CANVAS.fullmatch(part) if depth == len(member.parts) else None
        if moodle and not (canvas and canvas.start("user") < moodle.start("user")):
            first, last = split_name(moodle["name"])
            person = Person(first, last, participants={int(moodle["user"]): 0}, from_zip=True)
            parts = tuple(filter(None, (moodle["rest"], *member.parts[depth:])))
            handed_in = parts and moodle["step"].lower() == "submission"
            files = [File(parts, member, _date(member))] if handed_in else []
            return Bundle("moodle", person, part[: moodle.end("user")], files)
        if canvas:
            person = Person(last=canvas["name"], canvas=canvas["user"], from_zip=True)
            name, order = canvas["rest"] or canvas["page"], int(canvas["file"] or 0)
            return Bundle(
                "canvas", person, "", [File((name,), member, order, bool(canvas["late"]))]
            )
    return None


def _from_ids(member: Member, assignment: str, is_id: Callable[[str], bool]) -> Bundle | None:
    """For a zip made by hand: STUDENT/..., or STUDENT.ipynb with or without the assignment."""
    for depth, part in enumerate(member.parts[:-1], start=1):
        if is_id(part):
            file = File(member.parts[depth:], member, _date(member))
            return Bundle("other", Person(given=part), part, [file])
    path, title = PurePosixPath(member.parts[-1]), re.escape(assignment)
    name = re.sub(f"^{title}[ _-]+|[ _-]+{title}$", "", path.stem, flags=re.IGNORECASE)
    if len(member.parts) <= 2 and is_id(name):
        file = File((assignment + path.suffix,), member, _date(member))
        return Bundle("other", Person(given=name), name, [file])
    return None


def sort_members(
    members: list[Member], assignment: str, knows: Callable[[Person], bool]
) -> tuple[list[Bundle], list[Member]]:
    """The bundles, and the files that name nobody."""
    bundles: dict[object, Bundle] = {}
    strays = []
    for member in members:
        bundle = _from_lms(member)
        by_hand = None
        if not bundle or (bundle.lms == "canvas" and member.parts[1:] and not knows(bundle.person)):
            by_hand = _from_ids(member, assignment, lambda name: knows(Person(given=name)))
        if not (bundle := by_hand or bundle):
            strays.append(member)
        elif bundle.files:
            person = bundle.person
            key = (bundle.lms, person.canvas, fold(bundle.prefix))
            if bundles.setdefault(key, bundle) is not bundle:
                bundles[key].files += bundle.files
    lowest = min((n for each in bundles.values() for n in each.person.participants), default=0)
    for bundle in bundles.values():
        bundle.person.participants = dict.fromkeys(bundle.person.participants, lowest)
    return list(bundles.values()), strays


def _storable(part: str) -> str:
    path = PurePosixPath("".join(each if each.isprintable() else "_" for each in part))
    stem, suffix = path.stem.encode()[:180].decode(errors="ignore"), path.suffix[:12]
    return stem + suffix if (stem + suffix).strip(".") else "_"


def arrange(bundle: Bundle, expected: set[str]) -> tuple[dict[str, File], dict[str, File]]:
    """The latest attempt's files by name, and those that Canvas shows to be superseded."""
    files = sorted(bundle.files, key=lambda file: (-file.order, file.member.name))
    paths = [[_storable(part) for part in file.parts[-20:]] for file in files]
    while all(len(path) > 1 and path[0] == paths[0][0] for path in paths):
        paths = [path[1:] for path in paths]
    names = ["/".join(path) for path in paths]
    folders = {str(folder) for name in names for folder in PurePosixPath(name).parents}
    originals = {fold(name): name for name in (*names, *expected)}
    latest: dict[str, File] = {}
    superseded: dict[str, File] = {}
    for name, file in zip(names, files, strict=True):
        if bundle.lms == "canvas":  # it adds -1, -2, ... to a name that was used before
            name = originals.get(fold(re.sub(r"(-\d+)+(?=\.\w+$)", "", name)), name)
            if name in latest:
                superseded[f"{file.order}_{name}"] = file
                continue
        # A student must not write their own time stamp.
        while name in latest or name in folders or name in RECEIPTS:
            path = PurePosixPath(name)
            name = str(path.with_name(f"copy_{len(latest)}_{path.name}"))
        latest[name] = file
    return latest, superseded
