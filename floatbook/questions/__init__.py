"""The book's questions: YAML files in, plain data for the widgets out."""

from floatbook.questions.fields import QuestionError
from floatbook.questions.files import Chapter, find_question, find_skip_test, load_chapter
from floatbook.questions.variants import Question

__all__ = [
    "Chapter",
    "Question",
    "QuestionError",
    "find_question",
    "find_skip_test",
    "load_chapter",
]
