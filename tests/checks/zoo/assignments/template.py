"""Solutions written as edits to the text of a right one."""

import bisect
import math
from fractions import Fraction

import numpy as np


class Template:
    """The text of a solution. Calling it with pairs of old and new text gives a variant."""

    def __init__(self, text):
        self.text = text

    def __call__(self, *edits):
        text = self.text
        for old, new in zip(edits[::2], edits[1::2], strict=True):
            assert old in text, old
            text = text.replace(old, new)
        names = {"np": np, "math": math, "bisect": bisect, "Fraction": Fraction}
        exec(text, names)
        solution = names["solution"]
        solution.template, solution.edits = self, edits
        return solution
