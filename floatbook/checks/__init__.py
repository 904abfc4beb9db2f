"""Check a learner's function, and say what is wrong with it. See docs/writing-exercises.md."""

from floatbook.checks.attempt import Attempt, learner_line
from floatbook.checks.compare import ANYTHING, Expect, Fault, as_numbers, compare, compare_named
from floatbook.checks.diagnose import Evidence
from floatbook.checks.exercise import (
    Array,
    Dtypes,
    Exercise,
    Mistake,
    Property,
    Section,
    Sign,
    find_exercise,
)
from floatbook.checks.finding import CheckFailed, Finding
from floatbook.checks.report import Report, Verdict
from floatbook.checks.run import assess, capture, check, require

__all__ = [
    "ANYTHING",
    "Array",
    "Attempt",
    "CheckFailed",
    "Dtypes",
    "Evidence",
    "Exercise",
    "Expect",
    "Fault",
    "Finding",
    "Mistake",
    "Property",
    "Report",
    "Section",
    "Sign",
    "Verdict",
    "as_numbers",
    "assess",
    "capture",
    "check",
    "compare",
    "compare_named",
    "find_exercise",
    "learner_line",
    "require",
]
