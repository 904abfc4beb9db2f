"""Turns graded attempts into a grade, and writes that grade wherever it is shown."""

from dataclasses import dataclass

from msgspec.structs import replace

from floatgrade.course.entry import Entry, Standing, grade_of
from floatgrade.course.records import Graded, Record, save_record
from floatgrade.fingerprints import fingerprint
from floatgrade.grading import feedback
from floatgrade.grading.autograded import write_autograded
from floatgrade.grading.resubmission import Choice, better_of


@dataclass(frozen=True)
class Outcome:
    """Where one student's work stands."""

    student: str
    graded_now: bool  # its code was run, or its deadline or late policy has changed
    record: Record
    standings: dict[str, Standing]
    choice: Choice
    flagged: bool
    fell_from: float | None  # the grade before the work, the source, the date or the policy changed
    fell_now: bool  # no summary has listed that yet

    @property
    def score(self) -> float:
        return grade_of(self.standings.values())

    def problems(self) -> list[str]:
        """What the instructor should look at."""
        found = []
        for name, result in self.record.notebooks.items():
            standing = self.standings[name]
            if result.cause and None in standing.scores.values():
                found.append(f"No score. {result.cause}")
            found += result.flags
            found += [
                f"The mark or comment on {cell} was given to an answer that has since changed."
                for cell in standing.old_marks
            ]
        return list(dict.fromkeys(filter(None, [*found, self.choice.remark])))


@dataclass(frozen=True)
class Work:
    """A student's graded attempts."""

    latest: Graded
    on_time: Graded | None  # if the latest is late, the last one that was not
    spare: Graded | None  # an earlier one with no copy in attempts/, should the deadline move
    receipts: dict[str, bytes]


def publish(
    entry: Entry, work: Work, *, ran: bool = False, listed: bool = False, pages: bool = False
) -> Outcome:
    """Work out the grade. Unless the ledger is for reading only, bring every copy of it up to date.

    `ran` says that code was run just now, and `listed` that the instructor will see the outcome.
    Feedback that exists is always kept current; with `pages`, it is written if it does not.
    """
    ledger, student = entry.ledger, entry.student
    late = ledger.seconds_late(student, work.latest.timestamp)
    choice = better_of(entry, work.latest, work.on_time) if work.on_time else Choice(work.latest)
    shown, standings = choice.shown, entry.standings(choice.shown, choice.other)
    record = Record(
        fingerprint=shown.fingerprint,
        notebooks=shown.notebooks,
        timestamp=shown.timestamp,
        other=choice.other or work.spare,
        receipts=work.receipts,
    )
    terms = fingerprint(
        [attempt.fingerprint for attempt in record.attempts],
        ledger.deadline(student),
        ledger.penalty(student, 100, late),
        [*ledger.rubrics.values()],
    )
    earned = sum(standing.earned for standing in standings.values())
    score = max(grade_of(standings.values()), choice.assured)
    has_new_terms, history = entry.note_grade(terms[:16], earned, score), entry.history
    fell_now = history.fell_from is not None and not history.fall_listed
    history.fall_listed |= listed and fell_now
    if ledger.writes:
        entry.show(shown, choice.other, standings)
        _write(entry, record, standings, choice.remark, surely=listed or pages, pages=pages)
    flagged, fell_from = entry.is_flagged(), history.fell_from
    return Outcome(
        student, ran or has_new_terms, record, standings, choice, flagged, fell_from, fell_now
    )


def _write(
    entry: Entry,
    record: Record,
    standings: dict[str, Standing],
    remark: str,
    *,
    surely: bool,
    pages: bool,
) -> None:
    """The gradebook goes first, and the record last: without it, the next run grades again."""
    ledger, student = entry.ledger, entry.student
    course, source = ledger.course, ledger.source
    has_changed = entry.save()
    existing = feedback.pages(course, student, source.name)
    if not (has_changed or surely or any(map(feedback.says_out_of_date, existing))):
        return
    notebooks = {
        name: replace(result, notes=[*result.notes, remark]) if remark else result
        for name, result in record.notebooks.items()
    }
    write_autograded(course, source, student, explained := replace(record, notebooks=notebooks))
    if pages or existing:
        feedback.write_feedback(ledger, student, explained, standings)
    save_record(course, student, source.name, record)
