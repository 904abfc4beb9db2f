"""What `nbgrader collect`, `release_feedback` and Formgrader's buttons run, by ExchangeFactory."""

from datetime import UTC, datetime
from pathlib import Path

from dateutil.tz import gettz
from nbgrader.exchange.default import ExchangeCollect, ExchangeReleaseFeedback
from nbgrader.utils import notebook_hash
from traitlets import Bool

from floatgrade.collecting.inbox import Inbox
from floatgrade.course.attempts import Attempt, Attempts
from floatgrade.course.folder import Course, matching
from floatgrade.course.notices import publish_deadlines
from floatgrade.course.schedule import deadlines
from floatgrade.course.submissions import read_submission
from floatgrade.errors import CourseError
from floatgrade.plugins import converting


class Collect(ExchangeCollect):  # type: ignore[misc]
    update = Bool(True, help="Take newer attempts. Earlier ones are kept.").tag(config=True)

    def init_src(self) -> None:
        if not self.coursedir.course_id:
            self.fail("No course id specified. Re-run with --course flag.")
        self.inbound_path = Path(self.root, self.coursedir.course_id, "inbound")
        if not self.inbound_path.is_dir():
            self.fail(f"Course not found: {self.inbound_path}. Release an assignment first.")

    def copy_files(self) -> None:
        try:
            course = Course.of(self.coursedir)
            names = course.assignments()
            if not (chosen := matching(names, self.coursedir.assignment_id)):
                raise CourseError(f"There is no such assignment. There are: {', '.join(names)}.")
            with course.lock(lambda: self.log.info("Waiting for another run to finish")):
                for assignment in chosen:
                    self._collect(course, assignment)
                for warning in publish_deadlines(course):
                    self.log.warning("%s", warning)
        except (CourseError, OSError) as error:
            self.fail(str(error))

    def _collect(self, course: Course, assignment: str) -> None:
        with course.gradebook() as gradebook:
            roster = [student.id for student in gradebook.students]
            due, extended = deadlines(gradebook, assignment)
        inbox = Inbox(course, assignment, roster, gettz(self.timezone) or UTC, self.log)
        deliveries = inbox.deliveries(self.inbound_path, check_owner=self.check_owner)
        students = matching([*deliveries], self.coursedir.student_id)
        collected = 0
        for student in students:
            deadline = extended.get(student, due)
            try:
                new = inbox.keep(student, deliveries[student], deadline)
                collected += self._submit(course, assignment, student, new, deadline)
            except OSError as error:
                self.log.error("%s's work could not be collected: %s", student, error)
        self.log.info(
            "%s: %d collected, of %d who handed in.", assignment, collected, len(students)
        )

    def _submit(
        self,
        course: Course,
        assignment: str,
        student: str,
        new: list[Attempt],
        deadline: datetime | None,
    ) -> bool:
        """Put the attempt that is to be graded in submitted/, unless it is there."""
        attempts = Attempts(course, student, assignment)
        attempt = (self.before_duedate and attempts.latest(deadline)) or attempts.latest()
        assert attempt is not None
        if attempts.submitted.exists():
            present = read_submission(course, student, assignment, course.policy().limits).timestamp
            newer = attempt in new or (present is not None and attempt.time > present)
            if attempt.time == present or not ((newer and self.update) or self.before_duedate):
                return False
        self.log.info("Collecting submission: %s %s", student, assignment)
        attempts.submit(attempt)
        return True


class ReleaseFeedback(ExchangeReleaseFeedback):  # type: ignore[misc]
    """Each page goes under a name that only its student can work out, in an unlistable folder."""

    def copy_files(self) -> None:
        released = 0
        try:
            course = Course.of(self.coursedir)
            with course.lock(lambda: self.log.info("Waiting for another run to finish")):
                for assignment, students in converting.chosen_work(course).items():
                    converting.grade(course, assignment, students, self.log, feedback=True)
                    released += sum(self._release(course, each, assignment) for each in students)
        except (CourseError, OSError) as error:
            self.fail(str(error))
        if not released:
            self.fail("Nothing was released, as none of this work came through the exchange.")

    def _release(self, course: Course, student: str, assignment: str) -> bool:
        folder = course.folder("feedback", student, assignment)
        attempts = Attempts(course, student, assignment)
        pages = {page.stem: page.read_bytes() for page in sorted(folder.glob("*.html"))}
        if not (latest := self._places(attempts.submitted, pages)):
            self.log.warning("Skipped %s: no feedback on work from the exchange.", student)
            return False
        # A page that was released for an earlier attempt would show an old score for good.
        earlier = {
            path: page
            for attempt in attempts.all()
            for path, page in self._places(attempt.folder, pages).items()
            if path.exists()
        }
        for path, page in (earlier | latest).items():
            draft = path.with_name(f".{path.name}")
            draft.write_bytes(page)
            draft.chmod(0o644)
            draft.replace(path)
        self.log.info("Released feedback on %s for %s", assignment, student)
        return True

    def _places(self, attempt: Path, pages: dict[str, bytes]) -> dict[Path, bytes]:
        """Where a student will look for the feedback on an attempt, and the page for each place."""
        receipt = attempt / "submission_secret.txt"
        if receipt.is_symlink() or not receipt.is_file():
            return {}
        secret = receipt.read_bytes().decode(errors="replace")
        # Students' side asks by the names of the notebooks that they handed in, renamed or not.
        spare = next(iter(pages.values()))
        named = {path.stem: spare for path in attempt.glob("*.ipynb")} | pages
        return {
            Path(self.dest_path, f"{notebook_hash(secret=secret, notebook_id=name)}.html"): page
            for name, page in named.items()
            if secret
        }
