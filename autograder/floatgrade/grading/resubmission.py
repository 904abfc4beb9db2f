"""Chooses between on-time work and a late resubmission, so that being late never lowers a grade."""

from dataclasses import dataclass

from floatgrade.course.entry import Entry, grade_of
from floatgrade.course.records import Graded

_ON_TIME_COUNTS = "The on-time work counts, not the late resubmission"
_LATE_COUNTS = "The late resubmission counts, not the on-time work"
_UNDECIDED = "The better of the on-time work and the late resubmission will count, once marked"
REMARKS = (_ON_TIME_COUNTS, _LATE_COUNTS, _UNDECIDED)


@dataclass(frozen=True)
class Choice:
    shown: Graded  # in Formgrader and the feedback: the attempt that counts, or needs a mark first
    other: Graded | None = None
    remark: str = ""
    is_open: bool = False  # marks that are still to come could change it
    assured: float = 0  # the grade that the student has, whatever those marks are


@dataclass(frozen=True)
class _Outlook:
    """An attempt's grade if the answers still to mark earn nothing, and if they earn all."""

    lowest: float
    highest: float
    to_mark: frozenset[tuple[str, str, str]]  # each answer's notebook, cell and digest

    def __str__(self) -> str:
        marks = f", or up to {round(self.highest, 2):g} with written answers"
        return f"{round(self.lowest, 2):g} points{marks if self.highest > self.lowest else ''}"


def better_of(entry: Entry, late: Graded, on_time: Graded) -> Choice:
    """Each attempt is weighed with its own marks, and a tie goes to the one that was on time."""
    new, old = _outlook(entry, late, on_time), _outlook(entry, on_time, late)
    is_open = False
    if new is None or old is None:
        shows_late = new is not None
    else:
        at_worst, at_best = new.lowest > old.lowest, new.highest > old.highest
        if new.to_mark == old.to_mark:  # whatever those answers are given, both get it
            is_open = at_worst != at_best
        else:
            is_open = new.highest > old.lowest and new.lowest <= old.highest
        shows_late = at_worst
        if is_open:  # the instructor can mark only the attempt that is shown
            shows_late = bool(new.to_mark) and (at_best or not old.to_mark)
    verdict = _UNDECIDED if is_open else _LATE_COUNTS if shows_late else _ON_TIME_COUNTS
    first, second = (each or "it cannot be graded" for each in (old, new))
    remark = f"{verdict}. On time: {first}. Late, after any penalty: {second}."
    assured = max((each.lowest for each in (new, old) if each), default=0)
    shown, other = (late, on_time) if shows_late else (on_time, late)
    return Choice(shown, other, remark, is_open, assured)


def _outlook(entry: Entry, attempt: Graded, other: Graded) -> _Outlook | None:
    """None for work that cannot be graded, and has not been marked by hand either."""
    ledger, standings = entry.ledger, entry.standings(attempt, other)
    unscored = [name for name, each in standings.items() if None in each.scores.values()]
    if all(result.cause and name in unscored for name, result in attempt.notebooks.items()):
        return None
    to_mark, grades = set(), []
    for share in (0, 1):
        for notebook in ledger.source.notebooks:
            standing, result = standings[notebook.name], attempt.notebooks[notebook.name]
            for cell in notebook.cells:
                answer = notebook.name, cell.id, result.digests.get(cell.id, "")
                is_old = cell.id in standing.old_marks and cell.id in standing.scores
                if not result.cause and (is_old or standing.scores.get(cell.id, 0) is None):
                    to_mark.add(answer)
                if answer in to_mark:
                    standing.scores[cell.id] = share * (cell.points or 0)
            standing.penalty = ledger.penalty(entry.student, standing.earned, standing.seconds_late)
        grades.append(grade_of(standings.values()))
    return _Outlook(grades[0], grades[1], frozenset(to_mark))
