"""What an exercise is made of, and how one is found."""

from __future__ import annotations

import functools
import importlib
import pkgutil
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import KW_ONLY, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from floatbook.checks import exercises

if TYPE_CHECKING:
    from floatbook.checks.attempt import Attempt
    from floatbook.checks.compare import Fault
    from floatbook.checks.diagnose import Evidence

Args = tuple[Any, ...]
Array = NDArray[Any]
Function = Callable[..., Any]
Dtypes = tuple[np.dtype[Any], ...]
Draw = Callable[[np.random.Generator, Dtypes], Iterable[Any]]

RECORDINGS = Path(__file__).with_name("recordings")
# Instructors have the code that the recordings were made from. Students do not.
_REFERENCES = "floatgrade.references.exercises"


def as_args(case: Any) -> Args:
    """A case is a tuple of arguments, or a lone argument."""
    return case if isinstance(case, tuple) else (case,)


@dataclass(frozen=True)
class Section:
    """A heading to reread, on a page such as "notebooks/05_softmax"."""

    page: str
    title: str

    @property
    def anchor(self) -> str:
        """The id that Sphinx gives the heading."""
        return re.sub(r"^[-0-9]+|-+$", "", re.sub(r"[^a-z0-9]+", "-", self.title.lower()))


@dataclass(frozen=True, eq=False)
class Sign:
    """What a function with some mistake gives for `args`.

    With no `result`, it passes the failed property there. `Exception()` stands for any error.
    """

    args: Args
    result: Any = None


@dataclass(frozen=True, eq=False)
class Mistake:
    """A known way to go wrong, named only when the function's behaviour confirms it.

    `like` makes the mistake: the learner's function must agree with it on the failing input and
    on `probes` (by default, the exercise's examples). `signs` takes the failing arguments, and
    returns the signs that must all show, or None to rule the mistake out. `when` runs any other
    experiment, and may return a message that replaces `message`. All that are given must hold.
    """

    id: str
    message: str
    _: KW_ONLY
    like: Function | None = None
    probes: Sequence[Any] | None = None
    signs: Callable[..., Iterable[Sign] | None] | None = None
    when: Callable[[Evidence], bool | str] | None = None
    section: Section | None = None

    def __post_init__(self) -> None:
        if self.like is None and self.signs is None and self.when is None:
            raise ValueError(f"Mistake {self.id!r} needs `like`, `signs` or `when`.")


@dataclass(frozen=True, eq=False)
class Property:
    """One claim about a function, with the cases that test it.

    `examples` are fixed and public; the first that fails is quoted, so small ones go first.
    `generate` draws more, in public and from a seed. `unseen` draws from a seed only, in place of
    `generate`. `reference` replaces the exercise's own for these cases.
    `parts` limits the claim to some of what the exercise `returns`.
    """

    name: str
    claim: str
    examples: Sequence[Any] | Callable[[Dtypes], Iterable[Any]] = ()
    _: KW_ONLY
    generate: Draw | None = None
    unseen: Draw | None = None
    reference: Function | None = None
    compare: Callable[[Attempt], Fault | str | None] | None = None
    parts: Sequence[str] = ()
    pure: bool = False
    stretch: bool = False
    section: Section | None = None

    def __post_init__(self) -> None:
        if not callable(self.examples) and not len(self.examples) and self.generate is None:
            raise ValueError(f"Property {self.name!r} needs `examples` or `generate`.")

    def fixed_cases(self, dtypes: Dtypes) -> list[Args]:
        examples = self.examples(dtypes) if callable(self.examples) else self.examples
        return [as_args(example) for example in examples]


@dataclass(frozen=True, eq=False)
class Exercise:
    """A function to write. `shrink` yields simpler arguments that still meet the contract.

    `returns` names the parts of a result that is a tuple.
    """

    name: str
    _: KW_ONLY
    reference: Function
    properties: Sequence[Property]
    mistakes: Sequence[Mistake] = ()
    section: Section | None = None
    shrink: Callable[..., Iterable[Any]] | None = None
    show_arguments: Callable[..., str] | None = None
    show_result: Callable[..., str | None] | None = None
    returns: Sequence[str] = ()

    def __post_init__(self) -> None:
        if unknown := {part for prop in self.properties for part in prop.parts} - {*self.returns}:
            raise ValueError(f"{self.name} returns no part called {min(unknown)!r}.")

    def property(self, name: str) -> Property:
        for candidate in self.properties:
            if candidate.name == name:
                return candidate
        choices = ", ".join(candidate.name for candidate in self.properties)
        raise LookupError(f"{self.name} has no property {name!r}. Choose from: {choices}.")


def recording_path(name: str) -> Path:
    return RECORDINGS / f"{name}.json.gz"


def exercise_names() -> list[str]:
    recorded = [path.name.partition(".")[0] for path in RECORDINGS.glob("*.json.gz")]
    return sorted([module.name for module in pkgutil.iter_modules(exercises.__path__)] + recorded)


def _imported(module: str) -> Exercise | None:
    try:
        found: Exercise = importlib.import_module(module).EXERCISE
    except ModuleNotFoundError as error:
        if f"{module}.".startswith(f"{error.name}."):
            return None
        raise
    return found


@functools.cache
def _recorded(name: str) -> Exercise | None:
    from floatbook.checks.recording import replay

    return replay(recording_path(name)) if recording_path(name).exists() else None


def find_exercise(name: str) -> Exercise:
    """The exercise for the function called `name`. No other exercise is imported.

    One that only an assignment sets comes from floatgrade if that is installed, and otherwise
    from its recording.
    """
    if name.isidentifier() and not name.startswith("_"):
        in_the_book = _imported(f"{exercises.__name__}.{name}")
        if found := in_the_book or _imported(f"{_REFERENCES}.{name}") or _recorded(name):
            return found
    raise LookupError(
        f"There is no exercise for a function called {name!r}. Keep the name that the scaffold "
        f"gave it. The exercises are: {', '.join(exercise_names())}."
    )
