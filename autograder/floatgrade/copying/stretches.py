"""Decides which shared code and prose is evidence. docs/copying.md gives the reasons."""

import re
from collections.abc import Callable, Iterator

import numpy as np

from floatgrade.copying.evidence import Exhibit, Side, excerpt
from floatgrade.copying.matching import Index, Match, Weights, compare, first_occurrences
from floatgrade.copying.texts import CODE, PROSE, Language, Text, strings_in
from floatgrade.copying.work import Library, Work

# The tokens that make evidence. Two independent decoders of a bit pattern have shared 73.
WITH_A_CLASSMATE = 100
# Our own code is written in ways that a student would not hit on. An instructor's may not be.
WITH_OUR_CODE = 50
WITH_ITS_NAMES = 12
SHARE_OF_A_WHOLE_SOLUTION = 0.97
WORDS, WORDS_OF_A_WHOLE_ANSWER = 30, 15


class Finding:
    """A match, which becomes an exhibit only if it is shown: a large ring has thousands."""

    def __init__(self, what: str, match: Match) -> None:
        self.what, self.match = what, match
        self.students = [text.owner for text in (match.text, match.other) if text.owner]

    def exhibit(self) -> Exhibit:
        """The two texts, with what they share marked."""
        sides = []
        for column, text in enumerate((self.match.text, self.match.other)):
            at = text.spans()
            blocks = [(block[column], block[2]) for block in self.match.blocks]
            spans = [(at[start][0], at[start + size - 1][1]) for start, size in blocks]
            sides.append(Side(text.owner, text.title, excerpt(text.content, spans)))
        return Exhibit(self.what, *sides)


def shared_code(work: dict[str, Work], library: Library) -> Iterator[Finding]:
    """Code from the package, a solution or a classmate."""
    # Examples in docstrings, hints and the functions of the personal tasks are shown too.
    strings = [text for code in library.package.values() for text in strings_in(code)]
    shown = Index([Text(CODE, "", "", text) for text in (*library.shown, "\n".join(strings))])
    package, solutions = _texts(CODE, library.package), _texts(CODE, library.solutions)
    ours = Index([*package, *_texts(CODE, library.references), *solutions * library.is_bundled])
    theirs = Index([] if library.is_bundled else solutions)
    odd_names = {text: _odd_names(text, library) for text in solutions if library.is_bundled}
    texts = [text for student, own in work.items() for text in _texts(CODE, own.code, student)]
    unexplained = {}
    for text in texts:
        weights = first_occurrences(text) * ~shown.covers(text)
        matches = [
            *ours.matches(text, weights, WITH_OUR_CODE),
            *theirs.matches(text, weights, WITH_A_CLASSMATE),
        ] or [*_short_solutions(text, odd_names)]
        for match in _distinct(matches):
            is_package = match.other.title in library.package
            origin = "the installed package" if is_package else "the solutions"
            yield Finding(f"code from {origin}", match)
        # Two who pasted the package need not have met.
        unexplained[text] = weights * ~ours.covers(text) if matches else weights
    for match in _among_classmates(unexplained, work, lambda _: WITH_A_CLASSMATE, least=0.3):
        yield Finding("the same code", match)


def shared_prose(work: dict[str, Work], library: Library) -> Iterator[Finding]:
    """Written answers from the model answer or a classmate."""
    shown = Index([Text(PROSE, "", "", text) for text in library.shown])
    models = Index(_texts(PROSE, library.model_answers))
    texts = [text for student, own in work.items() for text in _texts(PROSE, own.prose, student)]
    weights = {text: first_occurrences(text) * ~shown.covers(text) for text in texts}

    def needed(text: Text) -> float:
        return min(max(0.8 * len(text.symbols), WORDS_OF_A_WHOLE_ANSWER), WORDS)

    for text in texts:
        for match in models.matches(text, weights[text], needed(text)):
            yield Finding("words from the model answer", match)
            weights[text] = weights[text] * ~models.covers(text)
    for match in _among_classmates(weights, work, needed, least=0.85):
        yield Finding("the same written answer", match)


def _texts(language: Language, contents: dict[str, str], owner: str = "") -> list[Text]:
    return [Text(language, owner, title, text) for title, text in contents.items() if text]


def _distinct(matches: list[Match]) -> Iterator[Match]:
    """The strongest match, and others only where they account for other tokens."""
    seen: set[int] = set()
    for match in sorted(matches, key=lambda match: -match.weight):
        places = {place for start, _, size in match.blocks for place in range(start, start + size)}
        if 2 * len(places & seen) < len(places):
            yield match
        seen |= places


def _among_classmates(
    weights: dict[Text, Weights],
    work: dict[str, Work],
    needed: Callable[[Text], float],
    least: float,
) -> Iterator[Match]:
    """What many in the class wrote counts for less, down to `least`: it is the usual way."""
    index = Index(list(weights))
    for text in weights:
        group = {text.owner, *work[text.owner].partners}
        rare = weights[text] * index.rarity(text, least)
        yield from _distinct([*index.matches(text, rare, needed(text), group)])


def _odd_names(solution: Text, library: Library) -> set[str]:
    """Names such as `roomy_scores`, which our solutions use and nothing that is shown does."""
    code = " ".join(solution.content[start:end] for start, end in solution.spans())
    names = set(re.findall(r"(?<![.\w])[a-z]{3,}(?:_[a-z]+)+\b", code))
    return {name for name in names if len(name) > 10 and all(name not in t for t in library.shown)}


def _short_solutions(text: Text, odd_names: dict[Text, set[str]]) -> Iterator[Match]:
    """One that is much like the book gives itself away by its names, or by being copied whole."""
    for solution, names in odd_names.items():
        needed = max(SHARE_OF_A_WHOLE_SOLUTION * len(solution.symbols), WITH_A_CLASSMATE)
        if sum(name in text.content for name in names) >= 2:
            needed = WITH_ITS_NAMES
        if match := compare(text, solution, np.ones(len(text.symbols)), needed):
            yield match
