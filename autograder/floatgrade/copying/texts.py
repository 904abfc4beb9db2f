"""Code and prose as strings of symbols, in which names, comments and layout make no difference."""

import builtins
import functools
import keyword
import math
import re
import zlib
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

# A string that is never closed ends with its line, or each quote in it would start a new search.
_QUOTED = (rf"{q * 3}(?s:.*?){q * 3}|{q}(?:\\.|[^{q}\\\n])*+{q}?" for q in "'\"")
_STRING = f"[rRbBfFuU]{{0,2}}(?:{'|'.join(_QUOTED)})"
_NUMBER = r"\.?\d(?:[eE][-+]|[\w.])*"
# Only the group is a token. Brackets, commas and colons are passed over, as formatters move them.
_CODE = re.compile(
    rf"""
    \#.*
    | ^[ \t]*(?:from[ ]\S+[ ])?import[ ](?:\([^()]*\)|.*)
    | ^[ \t]*[rR]?(?=\"\"\"|'''){_STRING}
    | ( {_STRING}
      | {_NUMBER}(?:[\s\])]*,[\s\[(]*-?{_NUMBER})*  # a table of numbers is data, and counts once
      | \.?\w+
      | [-+*/%&|^~<>=!@]=?|\[
      )
    """,
    re.VERBOSE | re.MULTILINE,
)
# A formula has few spellings, so it is passed over, as are numbers and single letters.
_PROSE = re.compile(r"\$\$[^$]*\$\$|\$[^$\n]*\$|`[^`\n]*`|\\\w+|([^\W\d_]{2,})")

_RESERVED = {*keyword.kwlist, *dir(builtins)} - {"_"}
_LIBRARY_NAMES = {
    f".{name}"
    for owner in (np, np.ndarray, np.linalg, math, list, dict, str, int, float)
    for name in dir(owner)
}


def _symbol(token: str) -> str:
    return chr(zlib.crc32(token.encode(errors="replace")) % 0xD800)  # below the surrogates


@functools.lru_cache(100_000)
def _code_symbol(token: str) -> str:
    """Whatever a student could rename is one symbol: all but Python's and NumPy's own words."""
    if not token:
        return ""
    if "'" in token or '"' in token:
        return _symbol("a string")
    if token.lstrip(".").isidentifier() and token not in _RESERVED and token not in _LIBRARY_NAMES:
        return _symbol("an attribute" if token[0] == "." else "a name")
    return _symbol("".join(token.split()).removesuffix(".0"))


@functools.lru_cache(100_000)
def _word_symbol(word: str) -> str:
    return _symbol(word.casefold()) if word else ""


@dataclass(frozen=True)
class Language:
    """How one kind of text is cut into tokens, and how many in a row suggest a match."""

    pattern: re.Pattern[str]
    symbol: Callable[[str], str]
    run: int


CODE = Language(_CODE, _code_symbol, run=10)
PROSE = Language(_PROSE, _word_symbol, run=5)


class Text:
    """A file, or a notebook's cells end to end. `owner` is a student's id, or empty."""

    def __init__(self, language: Language, owner: str, title: str, content: str) -> None:
        self.language, self.owner, self.title, self.content = language, owner, title, content
        self.symbols = "".join(map(language.symbol, language.pattern.findall(content)))
        codes = np.frombuffer(self.symbols.encode("utf-32-le"), "<u4").astype(np.uint64)
        count = max(len(codes) - language.run + 1, 0)
        # One hash for the run of tokens that starts at each place.
        self.runs = np.zeros(count, np.uint64)
        for offset in range(language.run):
            self.runs = self.runs * np.uint64(0x9E3779B97F4A7C15) + codes[offset : offset + count]

    def spans(self) -> list[tuple[int, int]]:
        """Where in `content` each symbol came from."""
        return [found.span(1) for found in self.language.pattern.finditer(self.content) if found[1]]


def strings_in(code: str) -> list[str]:
    """The text inside each string of several lines."""
    return [body for _, body in re.findall(r"(?s)('''|\"\"\")(.*?)\1", code)]
