"""Looks elsewhere in a submission for an answer whose own cell was left as released."""

import re
from pathlib import PurePosixPath

from floatgrade.judge.explaining import opening
from floatgrade.judge.matching import scaffolded
from floatgrade.judge.statements import bound_by, statements
from floatgrade.model import Cell, SourceCell, SourceNotebook

_DOCUMENT = re.compile(
    r"\.(pdf|docx?|odt|rtf|pages|txt|md|tex|html?|png|jpe?g|heic|webp|gif|pptx?|rar|7z|gz)$", re.I
)
_HANDED_OUT = re.compile(r"^readme\b|^requirements\.txt$|\.whl$|^submission_secret", re.IGNORECASE)
_REMARK = re.compile(r'(?:#.*\n?[ \t]*)+|(?s:""".*?"""|\'\'\'.*?\'\'\')|"[^"\n]*"')
_WORD = re.compile(r"(?<![\w.(\[])[^\W\d_]+(?![\w(\[])")
_CUE = re.compile(r"\b(answer|question|q\d|explanation|written)\b|^\W*\(?[1a][.)]\s", re.I)
_REFERENCE = re.compile(r"Parameters\n|Args:|:param ")


def offer(
    source: SourceNotebook, blank: SourceCell, unclaimed: list[Cell]
) -> tuple[list[Cell], str]:
    """The student's cells that could be the answer to `blank`, and where they are."""
    if blank.kind == "code":
        names = bound_by(blank.released)
        found = [
            cell
            for cell in unclaimed
            if cell.origin is None
            and cell.is_code
            and (names & bound_by(cell.text) or re.search(r"\bplt\.|\.plot\(", cell.text))
        ]
    else:
        given = {line.strip() for cell in source.cells for line in cell.released.splitlines()}
        found = [cell for cell in unclaimed if cell.pictures or _has_prose(cell, given)]
    return found, " and ".join(f"the cell that starts {opening(cell.text)}" for cell in found[:3])


def _has_prose(cell: Cell, given: set[str]) -> bool:
    """Headings and short remarks on the code are not an answer; sentences are."""
    text = "\n".join(line for line in cell.text.splitlines() if line.strip() not in given)
    if not cell.is_code:
        return len(_WORD.findall(re.sub(r"^#+ .*", "", text, flags=re.MULTILINE))) >= 3
    parts = statements(cell.text)
    remarks = [each for each in _REMARK.findall(text) if not _REFERENCE.search(each)]
    typed = [part.text for part in parts if part.kind == "unreadable" and "def " not in part.text]
    for remark, usual in [(each, 20 if parts else 6) for each in remarks] + [(t, 4) for t in typed]:
        sentences = [line for line in remark.splitlines() if not _is_code(line)]
        if len(_WORD.findall(" ".join(sentences))) >= (5 if _CUE.search(remark) else usual):
            return True
    return False


def _is_code(line: str) -> bool:
    """Code that was commented out."""
    parts = statements(line.strip("# \t"))
    return bool(parts) and parts[0].kind != "unreadable" and bool(re.search(r"[=(]", line))


def files_with_work(blank: SourceCell, files: dict[str, bytes], code: str) -> list[str]:
    """Those of the student's other files that could hold it. `code` may have written some."""
    definitions = [f"def {name}".encode() for name in scaffolded(blank)]
    found = []
    for path, content in files.items():
        name = PurePosixPath(path).name
        if content.strip() and not _HANDED_OUT.search(name):
            is_data = re.search(rf"""[(=,] *r?['"]([^'"\n]*/)?{re.escape(name)}['"]""", code)
            document = _DOCUMENT.search(name) and not is_data and blank.points is not None
            written = blank.kind != "code" and (b'"markdown"' in content or name.endswith(".zip"))
            if document or written or any(each in content for each in definitions):
                found.append(path)
    return found


def is_own_file(path: str) -> bool:
    return not _HANDED_OUT.search(PurePosixPath(path).name)
