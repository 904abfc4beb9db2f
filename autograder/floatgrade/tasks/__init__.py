"""The instructor's side of personal tasks: their answers, and proof that each can be solved."""

from floatgrade.tasks.solving import model_answer

__all__ = ["model_answer"]
