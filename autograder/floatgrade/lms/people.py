"""Splits a person's name, and chooses a new student's id."""

import re
import unicodedata

from floatgrade.course.people import Person, fold


def split_name(name: str) -> tuple[str, str]:
    """The first and last name of "Last, First" or "First Last"."""
    if "," in name:
        last, _, first = name.partition(",")
    else:
        first, _, last = name.rpartition(" ")
    return first.strip(), last.strip()


def folder_name(text: str) -> str:
    """Safe in a path, a pattern, a shell and a spreadsheet. Empty if nothing of `text` is."""
    safe = re.sub(r"[^\w.@-]+", "_", unicodedata.normalize("NFC", text))
    if safe != text:
        safe = safe.strip("._")
    return re.sub(r"\.{2,}", ".", safe).lstrip(".@-")[:60].rstrip(".")


def new_id(person: Person, taken: set[str]) -> str:
    """An id for a new student that differs, in any letter case, from those in `taken`."""
    email = person.email.lower()
    number = person.canvas or min(person.participants, default="")
    choices = [person.login, person.given, person.number, email.partition("@")[0], email]
    choices.append(f"{person.name.lower()}_{number}".strip("_"))
    names = list(filter(None, map(folder_name, choices))) or ["student"]
    name, count = next((name for name in names if fold(name) not in taken), names[0]), 1
    while fold(name) in taken:
        count += 1
        name = f"{names[0]}_{count}"
    taken.add(fold(name))
    return name
