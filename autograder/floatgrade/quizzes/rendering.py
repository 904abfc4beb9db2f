"""The files of a quiz: a QTI package for Canvas, Moodle XML, and pages to print."""

import io
import zipfile
from collections.abc import Sequence
from decimal import ROUND_CEILING, ROUND_FLOOR, Context, Decimal
from functools import cache

import jinja2

import floatbook
from floatgrade.quizzes.chapters import number_of
from floatgrade.quizzes.drawing import digest
from floatgrade.quizzes.items import Answer, Item

Versions = dict[int, Sequence[Item]]

_ON_THE_EXAM = ("float32", "tf32", "bfloat16", "float16", "e5m2", "e4m3")


def canvas_package(title: str, bank: list[list[Item]]) -> bytes:
    """One quiz, with a group for each question from which Canvas picks one variant."""
    name = f"quiz{_code(title, *(item for group in bank for item in group))}"
    files = {
        "imsmanifest.xml": _render("canvas_manifest.xml", name=name),
        f"{name}/{name}.xml": _render("canvas.xml", name=name, title=title, bank=bank),
    }
    package = io.BytesIO()
    with zipfile.ZipFile(package, "w") as archive:
        for path, content in files.items():
            # A ZipInfo has a fixed date, so the same quiz gives the same bytes.
            archive.writestr(zipfile.ZipInfo(path), content, zipfile.ZIP_DEFLATED)
    return package.getvalue()


def moodle_file(title: str, bank: list[list[Item]]) -> bytes:
    """A category for each question, which holds its variants."""
    return _render("moodle.xml", title=title, bank=bank)


def exam_page(title: str, versions: Versions) -> bytes:
    """What students get. Each version starts a new page."""
    formats = [floatbook.get_format(name) for name in _ON_THE_EXAM]
    return _render("exam.html", title=title, versions=versions, formats=formats)


def key_page(title: str, versions: Versions) -> bytes:
    """For each version, the answers to mark by, and then the worked ones."""
    return _render("key.html", title=title, versions=versions)


def _code(title: str, *items: Item) -> str:
    """Tells apart two printings or imports that have one title but different questions."""
    return digest(title, [item.ask for item in items])[:12]


def _shown(number: str | Decimal, rounding: str | None = None, digits: int = 7) -> str:
    return f"{Context(digits, rounding).normalize(Decimal(number)):f}".replace("-", "−")


def _written(answer: Answer, item: Item) -> str:
    """An answer that is not a choice, with no more digits than a reader needs."""
    if item.kind != "number" or answer.is_word:
        return answer.text.replace("-", "−")
    return _shown(answer.text, digits=_digits(answer))


def _accepted(answer: Answer) -> str:
    """Such as `0.7291 to 0.733, or 0.73`, and nothing for an exact answer."""
    near, *shortened = answer.forms
    if not near.margin:
        return ""
    low, high = near.ends
    digits = _digits(answer)
    span = f"{_shown(low, ROUND_CEILING, digits)} to {_shown(high, ROUND_FLOOR, digits)}"
    return ", or ".join([span, *(_shown(form.text) for form in shortened)])


def _digits(answer: Answer) -> int:
    """Down to the place after the margin's first digit."""
    margin = answer.forms[0].margin
    return Decimal(answer.text).adjusted() - margin.adjusted() + 2 if margin else 15


@cache
def _templates() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("floatgrade.quizzes"),
        autoescape=True,
        auto_reload=False,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    environment.globals.update(code=_code)
    environment.filters.update(
        written=_written, accepted=_accepted, chapter_number=number_of, plain="{:f}".format
    )
    return environment


def _render(template: str, **names: object) -> bytes:
    return _templates().get_template(template).render(**names).encode()
