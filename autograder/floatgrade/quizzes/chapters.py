"""The chapters that an instructor means."""

import re
from collections.abc import Iterable
from pathlib import PurePath

from floatbook.questions.files import chapter_files
from floatgrade.errors import CourseError


def number_of(chapter: str) -> int:
    """5 for `05_softmax`."""
    return int(chapter.partition("_")[0])


def chosen_chapters(words: Iterable[str]) -> list[str]:
    """The chapters that `words` name, each once, in the book's order."""
    parts = [part.strip() for word in words for part in word.split(",") if part.strip()]
    return sorted({chapter for part in parts or [""] for chapter in _named(part)})


def listed(chapters: list[str]) -> str:
    """Such as `chapter 5` or `chapters 1–4, 7`."""
    runs: list[list[int]] = []
    for number in map(number_of, chapters):
        if runs and runs[-1][-1] == number - 1:
            runs[-1].append(number)
        else:
            runs.append([number])
    spans = ", ".join(f"{run[0]}–{run[-1]}" if run[1:] else str(run[0]) for run in runs)
    return f"chapter{'s' * (len(chapters) > 1)} {spans}"


def _named(word: str) -> list[str]:
    chapters = {number_of(chapter): chapter for chapter in chapter_files()}
    name = re.sub(r"[-–\s]+", "_", PurePath(word).name.lower())
    name = re.sub(r"\.(md|ipynb|html|yml)$", "", name)
    if name == "all":
        return [*chapters.values()]
    if span := re.fullmatch(r"(\d{1,3})(?:_(\d{1,3}))?", name):
        first, last = int(span[1]), int(span[2] or span[1])
        if first <= last and {first, last} <= chapters.keys():
            return [chapter for number, chapter in chapters.items() if first <= number <= last]
    for chapter in chapters.values():
        if name in (chapter, chapter.partition("_")[2]):
            return [chapter]
    raise CourseError(
        f"There is no chapter {word!r}. Give a number, a range such as 1-4, `all`, "
        f"or a name: {', '.join(chapters.values())}."
    )
