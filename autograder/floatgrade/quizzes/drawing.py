"""Which questions a quiz has, and which of their variants go online and on paper."""

import hashlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import cycle, islice

from floatbook.questions.fields import Fields
from floatbook.questions.files import Drawable, chapter_file, drawable_questions
from floatgrade.errors import CourseError
from floatgrade.quizzes.chapters import chosen_chapters, listed
from floatgrade.quizzes.items import Item, items_of, survives_canvas


def digest(*parts: object) -> str:
    """The same hexadecimal digits for the same parts, on any machine."""
    return hashlib.sha256(repr(parts).encode()).hexdigest()


@dataclass(frozen=True)
class Quiz:
    """The same questions for every student, each with numbers that the book does not show."""

    title: str
    secret: int
    questions: list[Drawable]

    @classmethod
    def of(
        cls, words: Iterable[str], secret: int, title: str | None = None, count: int | None = None
    ) -> "Quiz":
        """A quiz on the chapters that `words` name, with `count` of their questions or all."""
        chapters = chosen_chapters(words)
        title = " ".join((title or "").split()) or f"Floating point, {listed(chapters)}"
        if not title.isprintable():
            raise CourseError(f"The title {title!r} has a character that cannot be printed.")
        groups = [drawable_questions(chapter_file(chapter)) for chapter in chapters]
        questions = [question for group in groups for question in group]
        if count and count > len(questions):
            raise CourseError(
                f"There are only {len(questions)} questions for {listed(chapters)}. "
                "Ask for fewer, or add a chapter."
            )

        def lot(question: Drawable) -> str:
            return digest(secret, title, question.id)

        # Every chapter gives one question before any gives a second.
        turns = sorted(
            (turn, lot(question), question.id)
            for group in groups
            for turn, question in enumerate(sorted(group, key=lot))
        )
        kept = {question_id for _, _, question_id in turns[:count]}
        return cls(title, secret, [question for question in questions if question.id in kept])

    @property
    def seed(self) -> str:
        """Fixes the order in which variants are drawn."""
        return digest(self.secret, self.title)

    def bank(self, variants: int) -> list[list[Item]]:
        """For each question, up to this many variants for Canvas or Moodle to pick from."""
        groups = []
        for question in self.questions:
            usable = filter(survives_canvas, self._variants(question, on_paper=False))
            groups.append(items_of(question, [*islice(usable, variants)]))
        return groups

    def exam(self, versions: int) -> list[tuple[Item, ...]]:
        """For each version, one variant of each question. None repeats before all are used."""
        groups = [
            items_of(question, [*islice(self._variants(question, on_paper=True), versions)])
            for question in self.questions
        ]
        return [*islice(zip(*map(cycle, groups), strict=False), versions)]

    def _variants(self, question: Drawable, *, on_paper: bool) -> Iterator[Fields]:
        # Half are kept for paper whatever the title, so no online quiz gives an exam away.
        for variant in question.unseen_variants(self.seed):
            if (digest(self.secret, variant["ask"]) < "8") == on_paper:
                yield variant
