"""Work for the matching: the zoos' text, disguised copies, and a class that did its own."""

import ast
import builtins
import inspect
import keyword
import re

from floatgrade.copying.cases import cases_in
from floatgrade.copying.work import Work
from tests.checks.zoo.assignments.template import Template


def disguised(code):
    """`code` with every name of its own changed, no comments, and another layout."""
    tree, names = ast.parse(code), {}

    def other(name):
        is_kept = name in dir(builtins) or keyword.iskeyword(name)
        return name if is_kept else names.setdefault(name, f"my_{len(names)}")

    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef | ast.ClassDef) and ast.get_docstring(node):
            node.body = node.body[1:] or [ast.Pass()]
        for field in ("id", "name") if not isinstance(node, ast.arg) else ("arg",):
            if isinstance(getattr(node, field, None), str):
                setattr(node, field, other(getattr(node, field)))
        if isinstance(node, ast.arg):
            node.annotation = None
        if isinstance(node, ast.FunctionDef):
            node.returns = None
    return ast.unparse(tree)


def zoo_texts(module):
    """The solutions that a module of the zoo writes out. Edits of one are not independent of it."""
    for name, value in vars(module).items():
        if isinstance(value, Template):
            yield name, value.text
        elif inspect.isfunction(value) and value.__module__ == module.__name__:
            yield name, inspect.getsource(value)


def fenced_code(page):
    blocks = re.findall(r"(?ms)^```(?:python|\{code-cell\})[^\n]*\n(.*?)^```", page)
    return "\n\n".join(blocks)


def work(code="", prose="", partners=(), answers=None, **values):
    """`answers` gives each personal answer with what it earns."""
    answers = answers or {}
    values |= {name: value for name, (value, _) in answers.items()}
    earned = {name: answers.get(name, (None, 0))[1] for name in values}
    return Work([*partners], {"work.ipynb": code}, {"work.ipynb": prose}, values, earned)


def flags(library, students):
    cases = cases_in(students, library, {student: {student} for student in students})
    return {" ".join(case.students): case.summary for case in cases}
