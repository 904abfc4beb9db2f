"""Which assignment a zip is for, and whose each of its files is."""

from collections import Counter
from pathlib import Path

from floatgrade.course.folder import Course
from floatgrade.course.people import fold, squash
from floatgrade.course.roster import Roster
from floatgrade.errors import CourseError
from floatgrade.lms.archive import Member
from floatgrade.lms.bundles import Bundle, sort_members
from floatgrade.lms.matching import Matcher
from floatgrade.lms.people import new_id

_WORKSHEET = "Import the assignment's grading worksheet, then this zip again."


def find_assignment(course: Course, title: str) -> str:
    names = course.assignments()
    alike = [name for name in names if squash(name) == squash(title)]
    if title not in names and len(alike) != 1:
        choices = ", ".join(names) or "none"
        raise CourseError(f"There is no assignment {title!r}. This course has: {choices}.")
    return title if title in names else alike[0]


def mentioned(titles: dict[str, list[str]], text: str) -> list[str]:
    """The assignments with a title in `text`, other than as part of a longer one's."""
    text = squash(text)
    found = {(name, each) for name in titles for each in map(squash, titles[name]) if each in text}
    longest = (name for name, title in found if not any(title in t != title for _, t in found))
    return sorted(set(longest))


def choose_assignment(course: Course, path: Path, members: list[Member], title: str | None) -> str:
    """As told, or as the notebooks' names show. The wrong zip must not replace a class's work."""
    titles = {
        name: [name, *(book.stem for book in course.folder("source", ".", name).glob("*.ipynb"))]
        for name in course.assignments()
    }
    notebooks = [member.parts[-1] for member in members if ".ipynb" in member.parts[-1].lower()]
    votes = Counter(name for notebook in notebooks for name in mentioned(titles, notebook))
    if title:
        chosen = find_assignment(course, title)
        if chosen not in votes and 2 * votes.total() > max(len(notebooks), 4):
            raise CourseError(
                f"{path.name} holds work on {votes.most_common(1)[0][0]}, and none on {chosen}. "
                "Nothing was imported."
            )
        return chosen
    # A few students always hand in the wrong notebook.
    clear = [name for name, count in votes.items() if count >= 0.9 * votes.total()]
    found = clear if votes else mentioned(titles, path.stem) or [*titles]
    if len(found) != 1:
        raise CourseError(
            f"The names in {path.name} do not show which assignment it is for. "
            f"Add --assignment with one of: {', '.join(titles)}."
        )
    return found[0]


def find_owners(
    course: Course, roster: Roster, members: list[Member], assignment: str
) -> tuple[dict[str, Bundle], list[str]]:
    """Each student's bundle, and a line for each file that is nobody's for certain.

    While the course has no roster, the people that an LMS names are added to `roster`.
    """
    matcher = Matcher(dict(roster))
    bundles, strays = sort_members(members, assignment, lambda person: bool(matcher.by_key(person)))
    unmatched = [f"{member.name}: its name shows no student." for member in strays]
    enrolling, taken = all(each.from_zip for each in roster.values()), set(map(fold, roster))
    claims: dict[str, list[Bundle]] = {}
    matches = matcher.match([bundle.person for bundle in bundles])
    for bundle, match in zip(bundles, matches, strict=True):
        person, students = bundle.person, match.students
        if not students and enrolling and not (match.doubt or person.is_test_student()):
            roster[student := new_id(person, taken)] = person
            students = [student]
        if students:
            with_work = (s for s in students if course.folder("submitted", s, assignment).exists())
            claims.setdefault(next(with_work, students[0]), []).append(bundle)
            continue
        why = f"it {match.doubt}." if match.doubt else "it matches no student on the roster."
        if person.is_test_student():
            why = "it is from Canvas's Test Student."
        elif match.doubt and bundle.lms == "moodle":
            why += f" {_WORKSHEET}"
        unmatched += [f"{file.member.name}: {why}" for file in bundle.files]
    for student, rivals in claims.items():
        files = [file for bundle in rivals for file in bundle.files] if rivals[1:] else []
        unmatched += [f"{file.member.name}: {student} is in the zip twice." for file in files]
    owners = {student: rivals[0] for student, rivals in claims.items() if not rivals[1:]}
    return owners, sorted(unmatched)
