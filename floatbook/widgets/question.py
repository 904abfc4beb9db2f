"""A question and a chapter's skip test, as widgets."""

from collections.abc import Mapping
from typing import Any

import traitlets

from floatbook.questions import Question, find_question, find_skip_test
from floatbook.widgets.base import Widget


class QuestionWidget(Widget):
    """One question, which the browser marks and remembers."""

    module = "question"

    question = traitlets.Dict().tag(sync=True)

    def still(self) -> str:
        title = f'<p class="fb-title" data-question="{self.question["id"]}">Question</p>'
        return title + _still(self.question)


class SkipTest(Widget):
    """A few questions, marked together. Passing marks the chapter as done."""

    module = "skip_test"

    chapter = traitlets.Unicode().tag(sync=True)
    questions: "traitlets.List[Question]" = traitlets.List().tag(sync=True)

    def still(self) -> str:
        items = "".join(f"<li>{_still(question)}</li>" for question in self.questions)
        summary = "Know this already? Test yourself, and skip the chapter."
        return f"<details><summary>{summary}</summary><ol>{items}</ol></details>"


def ask(question_id: str) -> QuestionWidget:
    """The question with this id in `source_data/questions/`."""
    return QuestionWidget(question=find_question(question_id))


def skip_test(chapter: str) -> SkipTest:
    """The short test that lets a reader skip a chapter, which is named like `01_bits`."""
    return SkipTest(chapter=chapter, questions=find_skip_test(chapter))


def _still(question: Mapping[str, Any]) -> str:
    variant = question["variants"][0]
    choices = "".join(f"<li>{choice['text']}</li>" for choice in variant.get("choices", []))
    return (
        f"<p>{variant['ask']}</p>{choices and f'<ul>{choices}</ul>'}"
        f"<details><summary>Answer</summary><p>{variant['worked']}</p></details>"
    )
