"""Finds the long stretches that one text shares with others.

An index of short runs of tokens names the few texts worth comparing, so that the time grows with
the class and not with its square. RapidFuzz then finds and aligns the stretches.
"""

import itertools
from collections.abc import Collection, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from rapidfuzz import fuzz
from rapidfuzz.distance import Levenshtein

from floatgrade.copying.texts import Text

Weights = NDArray[np.float64]  # how much evidence each token of a text is, from 0 to 1
Block = tuple[int, int, int]  # equal tokens: where they start in each of two texts, and how many

_GAP = 8  # tokens that may differ in a row before a stretch ends
_LEAST_BLOCK = 3  # shorter ones are equal by chance
_LONGEST_ALIGNED = 600  # aligning takes quadratic time, and this is proof many times over
_MOST_ALIGNMENTS = 16  # for one pair of texts, however large they are
_HOLDERS_ASKED = 8
_CANDIDATES = 3


@dataclass(frozen=True)
class Match:
    """What `text` shares with `other`."""

    text: Text
    other: Text
    blocks: list[Block]
    weight: float


class Index:
    """Which of some texts hold each run of tokens."""

    def __init__(self, texts: list[Text]) -> None:
        self.texts = texts
        distinct = [np.unique(text.runs) for text in texts]
        runs = np.concatenate([np.zeros(0, np.uint64), *distinct])
        order = np.argsort(runs, kind="stable")
        self._holders = np.repeat(np.arange(len(texts)), [len(each) for each in distinct])[order]
        # The largest hash closes the table, so that every search ends inside it.
        closed = np.append(runs[order], np.iinfo(np.uint64).max)
        self._runs, self._starts, self._counts = np.unique(
            closed, return_index=True, return_counts=True
        )

    def _find(self, text: Text) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        places = np.searchsorted(self._runs, text.runs)
        return self._starts[places], self._counts[places] * (self._runs[places] == text.runs)

    def covers(self, text: Text) -> NDArray[np.bool_]:
        """For each token, whether it is in a run that one of these texts has too."""
        return _covered(text, self._find(text)[1] > 0)

    def rarity(self, text: Text, least: float) -> Weights:
        """1 for a token in a run that only two texts have, falling to `least` as more have it."""
        holders = np.maximum(self._find(text)[1], 2)
        size = max(len(self.texts), 100)  # three in a class of five are not yet a custom
        rarity = np.maximum(np.log(size / holders) / np.log(size / 2), least)
        centres = np.arange(len(text.symbols)) - text.language.run // 2
        return rarity.take(centres, mode="clip") if len(rarity) else np.zeros(len(centres))

    def matches(
        self, text: Text, weights: Weights, needed: float, ignored: Collection[str] = ()
    ) -> Iterator[Match]:
        """The texts that share `needed` weight with `text`, but for those of `ignored` owners."""
        starts, counts = self._find(text)
        in_others = counts > (text.owner in ignored)
        if weights[_covered(text, in_others)].sum() < needed:
            return
        asked = np.arange(_HOLDERS_ASKED) < (counts * in_others)[:, None]
        runs, ranks = np.nonzero(asked)
        votes = weights[runs + text.language.run // 2] / counts[runs]
        holders, inverse = np.unique(self._holders[starts[runs] + ranks], return_inverse=True)
        likeliest = holders[np.argsort(-np.bincount(inverse, votes), kind="stable")]
        others = (self.texts[number] for number in likeliest)
        others = (other for other in others if other.owner not in ignored)
        for _, other in zip(range(_CANDIDATES), others, strict=False):
            if match := compare(text, other, weights, needed):
                yield match


def first_occurrences(text: Text) -> Weights:
    """0 for the tokens that repeat an earlier run: ten like `print`s say no more than one."""
    repeated = np.ones(len(text.runs), bool)
    repeated[np.unique(text.runs, return_index=True)[1]] = False
    return np.where(_covered(text, repeated), 0.0, 1.0)


def _covered(text: Text, runs: NDArray[np.bool_]) -> NDArray[np.bool_]:
    if not len(runs):
        return np.zeros(len(text.symbols), bool)
    return np.convolve(runs, np.ones(text.language.run)) > 0


def compare(text: Text, other: Text, weights: Weights, needed: float) -> Match | None:
    """The shared stretches, in any order, if they weigh enough. Short ones are not counted."""
    theirs = set(other.runs.tolist())
    shared = _covered(text, np.fromiter(map(theirs.__contains__, text.runs.tolist()), bool))
    if weights[shared].sum() < 0.7 * needed:  # aligning adds only the blocks shorter than a run
        return None
    places = np.flatnonzero(shared)
    stretches = np.split(places, np.flatnonzero(np.diff(places) > 2 * _GAP) + 1)
    waiting = [(int(each[0]), int(each[-1]) + 1) for each in stretches if len(each)]
    waiting.sort(key=lambda stretch: weights[stretch[0] : stretch[1]].sum())
    found: list[Block] = []
    least, total, tries = needed / 2, 0.0, _MOST_ALIGNMENTS
    while waiting and tries and total < _LONGEST_ALIGNED:
        start, end = waiting.pop()
        if weights[start:end].sum() < least:
            continue
        tries -= 1
        stop = min(end, start + _LONGEST_ALIGNED)
        chains = _align(text.symbols, other.symbols, start, stop)
        weight, chain = max(((_weigh(each, weights), each) for each in chains), default=(0, []))
        if weight >= least:
            found, total = found + chain, total + weight
            waiting += [(start, chain[0][0]), (chain[-1][0] + chain[-1][2], end)]
        elif end - start > 2 * least:  # its parts may lie far apart in the other text
            waiting += [(start, (start + end) // 2), ((start + end) // 2, end)]
    return Match(text, other, sorted(found), total) if total >= needed else None


def _weigh(chain: list[Block], weights: Weights) -> float:
    """What differs inside a stretch counts against it: honest work is alike only in patches."""
    shared = sum(weights[start : start + size].sum() for start, _, size in chain)
    gaps = (max(b[0] - a[0], b[1] - a[1]) - a[2] for a, b in itertools.pairwise(chain))
    return float(shared - sum(gaps))


def _align(ours: str, theirs: str, start: int, end: int) -> list[list[Block]]:
    """The chains of equal blocks between `ours[start:end]` and the place most like it."""
    stretch = ours[start:end]
    if (place := theirs.find(stretch)) >= 0:
        return [[(start, place, len(stretch))]]
    window = fuzz.partial_ratio_alignment(stretch, theirs)
    assert window is not None
    first = max(window.dest_start - 2 * _GAP, 0)
    edits = Levenshtein.editops(stretch, theirs[first : window.dest_end + 2 * _GAP])
    chains: list[list[Block]] = []
    our_end = their_end = -2 * _GAP
    for block in edits.as_matching_blocks():
        if block.size >= _LEAST_BLOCK:
            if max(block.a - our_end, block.b - their_end) > _GAP:
                chains.append([])
            chains[-1].append((start + block.a, first + block.b, block.size))
            our_end, their_end = block.a + block.size, block.b + block.size
    return chains
