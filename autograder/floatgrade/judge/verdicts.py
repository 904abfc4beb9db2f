"""Turns what a test cell did into points, and into words that give no hidden test away."""

import builtins
import math
import re

from floatgrade.model import SourceCell, SourceNotebook, Verdict
from floatgrade.sandbox.wire import Failure, Reply

_NUMPY_WARNING = re.compile(r"RuntimeWarning: [a-z ]{1,16} encountered in [a-z0-9_ ]{1,20}")
_WORD = re.compile(r"\w+")


def verdict_of(source: SourceNotebook, test: SourceCell, reply: Reply, *, trusted: bool) -> Verdict:
    """A student's process that has held a hidden test is not `trusted`: it could quote that."""
    points = test.worth
    if reply.failure:
        verdict = _failed(test, reply.failure, trusted)
    elif reply.complained:
        verdict = Verdict(0.0, "The test reported a failure.")
    elif reply.number is None or reply.number >= points:
        verdict = Verdict(points)
    else:
        score = 0.0 if math.isnan(reply.number) else max(0.0, reply.number)
        verdict = Verdict(score, f"The test gave {score:g} of {points:g} points.")
    if verdict.message and (printed := reply.printed[:1000].strip()):
        verdict.printed = printed if trusted and not test.hidden_lines else _hint(source, printed)
    warnings = [output.text[:300] for output in reply.outputs if output.kind == "warning"]
    verdict.warnings = [text for text in warnings if trusted or _NUMPY_WARNING.fullmatch(text)][:3]
    return verdict


def _failed(test: SourceCell, failure: Failure, trusted: bool) -> Verdict:
    known = failure.builtin if hasattr(builtins, failure.builtin) else "an error"
    name = failure.name[:80] if trusted else known
    lines, line = test.text.split("\n"), failure.line
    code = lines[line - 1].strip() if 0 < line <= len(lines) else ""
    detail = f"{name} at line {line}: {code}\n{failure.message[:1000]}"
    if line in test.hidden_lines or (test.hidden_lines and not code):
        return Verdict(0.0, f"A hidden test failed with {name}.", detail=detail)
    what = f"{name}: {failure.message[:1000]}" if trusted and failure.message else name
    return Verdict(0.0, f"`{code}` failed with {what}" if code else what, detail=detail)


def _hint(source: SourceNotebook, printed: str) -> str:
    """Of what was printed, the instructor's own words and short counts, but no hidden values."""
    code = "\n".join(cell.text for cell in source.cells if cell.kind == "code")
    strings = " ".join(found[0] for found in re.finditer(r"""(['"]).*?\1""", code))
    words = set(_WORD.findall(strings.replace("\\n", " ")))
    return _WORD.sub(lambda word: word[0] if word[0] in words or len(word[0]) < 3 else "…", printed)
