"""Grades an assignment. The command, `nbgrader autograde` and Formgrader all come here."""

import contextlib
from collections.abc import Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Executor, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path

from msgspec.structs import replace

from floatgrade.course.attempts import Attempts
from floatgrade.course.entry import Entry
from floatgrade.course.folder import Course
from floatgrade.course.gradebook import Ledger
from floatgrade.course.records import Graded, Record, load_record
from floatgrade.course.source import read_source
from floatgrade.course.submissions import read_submission
from floatgrade.fingerprints import checker_fingerprint, fingerprint
from floatgrade.grading.identity import IdCheck
from floatgrade.grading.publishing import Outcome, Work, publish
from floatgrade.grading.resubmission import REMARKS
from floatgrade.model import Job, NotebookResult, Result, Source
from floatgrade.work_folder import Submission
from floatgrade.workers import pool

_KEPT = "The earlier result was kept, as the latest submission cannot be graded."


@dataclass
class _Attempt:
    """An attempt that may count, with its result once it has one."""

    work: Submission
    fingerprint: str
    graded: Graded | None


@dataclass
class _Student:
    name: str
    record: Record | None
    attempts: list[_Attempt]  # the latest, and if that is late, the last one that was on time

    @property
    def is_graded(self) -> bool:
        return all(attempt.graded for attempt in self.attempts)


class Grader:
    """One assignment of a course, whose lock the caller holds."""

    def __init__(self, course: Course, ledger: Ledger, *, feedback: bool) -> None:
        self.course, self.ledger, self.feedback = course, ledger, feedback
        self.source: Source = ledger.source
        self.policy = course.policy()
        self.ids = IdCheck(course, self.source.name)
        self.rules = fingerprint(self.source, self.policy.limits, checker_fingerprint())

    def grade(
        self,
        students: Iterable[str],
        *,
        force: bool = False,
        workers: int = 1,
        executor: Executor | None = None,
    ) -> Iterator[Outcome]:
        """Grade what has changed, and yield every student's outcome once it is stored.

        `executor` runs `pool.run_job`; by default, on `workers` local judges. Only about twice
        `workers` submissions are in memory at a time.
        """
        running: dict[Future[Result], tuple[_Student, _Attempt]] = {}

        def finish_some() -> Iterator[Outcome]:
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                student, attempt = running.pop(future)
                attempt.graded = self._graded(student, attempt, future.result())
                if student.is_graded:
                    yield self._store(student, ran=True)

        with contextlib.nullcontext(executor) if executor else _local_pool(workers) as runner:
            for name in students:
                student = self._look_at(name, reuse=not force)
                waiting = [attempt for attempt in student.attempts if not attempt.graded]
                for attempt in waiting:
                    if attempt.work.refusal:
                        refused = Result.refused(self.source, attempt.work.refusal)
                        attempt.graded = self._graded(student, attempt, refused)
                    else:
                        job = Job(self.source, attempt.work.files, self.policy)
                        running[runner.submit(pool.run_job, job)] = student, attempt
                if student.is_graded:
                    yield self._store(student, ran=bool(waiting))
                while len(running) >= 2 * workers:
                    yield from finish_some()
            while running:
                yield from finish_some()

    def current(self, name: str) -> tuple[Entry, Work] | None:
        """What a student's grade comes from. None if code has to be run first."""
        student = self._look_at(name)
        return self._gather(student) if student.is_graded else None

    def _look_at(self, name: str, *, reuse: bool = True) -> _Student:
        record, works = load_record(self.course, name, self.source.name), [self._read(name)]
        if self.ledger.seconds_late(name, works[0].timestamp):
            on_time = Attempts(self.course, name, self.source.name).latest(
                self.ledger.deadline(name)
            )
            if on_time and not self.ledger.seconds_late(
                name, (work := self._read(name, on_time.folder)).timestamp
            ):
                works.append(work)
        known = {each.fingerprint: each for each in record.attempts} if record and reuse else {}
        prints = [fingerprint(self.rules, work) for work in works]
        attempts = [_Attempt(w, p, known.get(p)) for w, p in zip(works, prints, strict=True)]
        return _Student(name, record, attempts)

    def _read(self, name: str, attempt: Path | None = None) -> Submission:
        work = read_submission(self.course, name, self.source.name, self.policy.limits, attempt)
        if work.time_problem and self.ledger.due:
            work.flags.append(work.time_problem)
        return work

    def _stored(self, student: _Student, until: datetime | None) -> Graded | None:
        """The last result in the student's record, or the last for work handed in by `until`."""
        for attempt in reversed(student.record.attempts if student.record else ()):
            in_time = not until or (attempt.timestamp and attempt.timestamp <= until)
            if in_time and attempt.notebooks.keys() == self.ledger.notebook_ids.keys():
                # Release 0.1.0 stored its choice between two attempts among the flags and notes.
                books = {name: _without(each, REMARKS) for name, each in attempt.notebooks.items()}
                return replace(attempt, notebooks=books)
        return None

    def _only_result_left(self, student: _Student, latest: Graded) -> Graded | None:
        """An earlier attempt that release 0.1.0 graded, but did not collect and kept no copy of."""
        record, receipts = student.record, student.attempts[0].work.receipts
        if not (record and latest.timestamp):
            return None
        if not (record.other or record.passed_over or record.receipts != receipts):
            return None  # it is the same work, though its time stamp may now be read otherwise
        if not (earlier := self._stored(student, latest.timestamp - timedelta.resolution)):
            return None
        copies = Attempts(self.course, student.name, self.source.name).all()
        return None if any(copy.time == earlier.timestamp for copy in copies) else earlier

    def _graded(self, student: _Student, attempt: _Attempt, result: Result) -> Graded:
        graded = Graded(
            fingerprint="" if result.retry else attempt.fingerprint,
            notebooks=result.notebooks,
            timestamp=attempt.work.timestamp,
        )
        for notebook in graded.notebooks.values():
            notebook.flags += attempt.work.flags
        until = None if attempt is student.attempts[0] else self.ledger.deadline(student.name)
        if earlier := self._stored(student, until):
            _keep_earlier_results(graded, earlier)
        return graded

    def _gather(self, student: _Student) -> tuple[Entry, Work]:
        latest, *on_time = (attempt.graded for attempt in student.attempts if attempt.graded)
        spare, rival = self._only_result_left(student, latest), None
        if self.ledger.seconds_late(student.name, latest.timestamp):
            if on_time:
                rival = on_time[0]
            elif spare and not self.ledger.seconds_late(student.name, spare.timestamp):
                rival = spare
        entry = Entry(self.ledger, student.name, student.record, latest)
        for attempt in filter(None, (latest, rival)):
            self.ids.reflag(student.name, attempt.notebooks)
        return entry, Work(latest, rival, spare, student.attempts[0].work.receipts)

    def _store(self, student: _Student, *, ran: bool) -> Outcome:
        work = student.attempts[0].work
        if ran and work.timestamp and not work.refusal:
            attempts = Attempts(self.course, student.name, self.source.name)
            attempts.keep_submitted(work.files | work.receipts, work.timestamp)
        return publish(*self._gather(student), ran=ran, listed=True, pages=self.feedback)


def _without(result: NotebookResult, openings: tuple[str, ...]) -> NotebookResult:
    flags, notes = (
        [text for text in remarks if not text.startswith(openings)]
        for remarks in (result.flags, result.notes)
    )
    return replace(result, flags=flags, notes=notes)


def _keep_earlier_results(graded: Graded, earlier: Graded) -> None:
    """Work that cannot be graded never replaces work that could."""
    usable = [name for name, outcome in graded.notebooks.items() if not outcome.cause]
    for name, outcome in graded.notebooks.items():
        if outcome.cause and not earlier.notebooks[name].cause:
            kept = graded.notebooks[name] = _without(earlier.notebooks[name], (_KEPT,))
            kept.flags.append(f"{_KEPT} {outcome.cause}")
            kept.notes.append(f"{_KEPT} {outcome.cause}")
            if not usable:
                graded.timestamp = earlier.timestamp


@contextlib.contextmanager
def _local_pool(workers: int) -> Iterator[Executor]:
    threads = ThreadPoolExecutor(workers)
    try:
        yield threads
    except BaseException:
        threads.shutdown(wait=False, cancel_futures=True)
        pool.interrupt()
        raise
    finally:
        threads.shutdown()


@contextlib.contextmanager
def open_grader(
    course: Course, assignment: str, *, feedback: bool = True, writes: bool = True
) -> Iterator[Grader]:
    """Use inside `course.lock()`, unless `writes` is false."""
    with course.gradebook() as gradebook:
        source = read_source(course, gradebook, assignment)
        yield Grader(course, Ledger(course, gradebook, source, writes=writes), feedback=feedback)
