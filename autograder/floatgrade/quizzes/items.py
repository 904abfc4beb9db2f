"""One variant of a question, in the terms that Canvas, Moodle and paper share."""

from dataclasses import dataclass, field, replace
from decimal import Context, Decimal
from fractions import Fraction
from typing import Literal

from floatbook.questions.fields import Fields
from floatbook.questions.files import Drawable

CANVAS_STEP = Fraction(1, 10**4)
"""Canvas rounds what a student types to four decimal places before it marks it."""

_SPELLINGS = {
    "inf": ["inf", "+inf", "infinity", "∞", "np.inf"],
    "-inf": ["-inf", "−inf", "-infinity", "-∞", "−∞", "-np.inf"],
    "nan": ["nan", "not a number", "np.nan"],
}


@dataclass(frozen=True)
class Form:
    """One way to give an answer: this text, or a number within `margin` of it."""

    text: str
    margin: Decimal = Decimal(0)

    @property
    def ends(self) -> tuple[Decimal, Decimal]:
        """The lowest and highest number that count."""
        return Decimal(self.text) - self.margin, Decimal(self.text) + self.margin


@dataclass(frozen=True)
class Answer:
    """The right answer, or a known mistake with its reason. The first form is the one to show."""

    forms: list[Form]
    reason: str = ""

    @property
    def is_right(self) -> bool:
        return not self.reason

    @property
    def is_word(self) -> bool:
        """Whether it is an infinity or NaN, which no box for a number takes."""
        return self.text in _SPELLINGS

    @property
    def text(self) -> str:
        return self.forms[0].text


@dataclass(frozen=True)
class Item:
    """`ask`, `hint`, `worked`, each reason and a choice's text are HTML."""

    question: Drawable
    kind: Literal["choice", "number", "text"]
    ask: str
    hint: str
    worked: str
    answers: list[Answer]
    precision: str = ""
    unit: str = ""
    bit_fields: dict[str, int] = field(default_factory=dict)

    @property
    def right(self) -> Answer:
        return next(answer for answer in self.answers if answer.is_right)

    @property
    def mistakes(self) -> list[Answer]:
        return [answer for answer in self.answers if not answer.is_right]

    @property
    def how_to_type(self) -> str:
        """Neither Canvas nor Moodle reads 1/128 or 2^-7, as the book does."""
        if self.bit_fields:
            return f"Type all {sum(self.bit_fields.values())} bits, starting with the sign."
        if self.kind == "number":
            unit = f", in {self.unit}, without the unit" if self.unit else ""
            return f"{self.precision} Type a plain decimal number{unit}."
        return "Give the exact value, with no separators." if self.kind == "text" else ""


def items_of(question: Drawable, variants: list[Fields]) -> list[Item]:
    """The variants of one question, all with one kind of box, so that it gives nothing away."""
    needs_words = any(variant["answer"] in _SPELLINGS for variant in variants)
    items = []
    for variant in variants:
        item = Item(question, "text", variant["ask"], variant["hint"], variant["worked"], [])
        if question.kind == "choice":
            answers = [Answer([Form(each["text"])], each["reason"]) for each in variant["choices"]]
            items.append(replace(item, kind="choice", answers=answers))
        elif question.kind == "bits":
            items.append(_with_bits(item, variant))
        else:
            items.append(_with_number(item, variant, as_text=needs_words))
    return items


def survives_canvas(variant: Fields) -> bool:
    """Whether rounding to four decimal places keeps the answer right and the mistakes wrong."""
    if "unit" not in variant or variant["answer"] in _SPELLINGS:
        return True
    answer = Fraction(variant["answer"])
    low, high = map(Fraction, variant["accepts"][0])
    wrong = [
        Fraction(each["value"]) for each in variant["mistakes"] if each["value"] not in _SPELLINGS
    ]
    fits = answer % CANVAS_STEP == 0 if low == high else high - answer >= CANVAS_STEP
    return fits and not any(low - CANVAS_STEP < value < high + CANVAS_STEP for value in wrong)


def _with_bits(item: Item, variant: Fields) -> Item:
    fmt = variant["format"]
    sign, exponent = int(fmt["signed"]), fmt["exponentBits"]
    widths = {"sign": sign, "exponent": exponent, "mantissa": fmt["mantissaBits"]}

    def forms(bits: str) -> list[Form]:
        by_field = [bits[:sign], bits[sign : sign + exponent], bits[sign + exponent :]]
        groups = [[bits[at : at + size] for at in range(0, len(bits), size)] for size in (4, 8)]
        spellings = [" ".join(parts).strip() for parts in (by_field, [bits], *groups)]
        return [Form(text) for text in dict.fromkeys(spellings)]

    mistakes = [Answer(forms(each["value"]), each["reason"]) for each in variant["mistakes"]]
    return replace(item, answers=[Answer(forms(variant["answer"])), *mistakes], bit_fields=widths)


def _with_number(item: Item, variant: Fields, *, as_text: bool) -> Item:
    # Text cannot be compared within a tolerance.
    as_text = as_text and all(low == high for low, high in variant["accepts"])
    right = {"value": variant["answer"], "accepts": variant["accepts"], "reason": ""}
    answers = []
    for each in [right, *variant["mistakes"]]:
        spelled = as_text or each["value"] in _SPELLINGS
        forms = _spellings(each["value"]) if spelled else _ranges(each["accepts"])
        answers.append(Answer(forms, each["reason"]))
    return replace(
        item,
        kind="text" if as_text else "number",
        answers=answers,
        precision=variant["instruction"],
        unit=variant["unit"],
    )


def _spellings(value: str) -> list[Form]:
    if value in _SPELLINGS:
        return [Form(text) for text in _SPELLINGS[value]]
    plain = f"{_decimal(Fraction(value)):f}"
    texts = [plain, plain + ("0" if "." in plain else ".0"), plain.replace("-", "−")]
    return [Form(text) for text in dict.fromkeys(texts)]


def _ranges(intervals: list[list[str]]) -> list[Form]:
    ends = [(Fraction(low), Fraction(high)) for low, high in intervals]
    return [
        Form(f"{_decimal((low + high) / 2):f}", _decimal((high - low) / 2)) for low, high in ends
    ]


def _decimal(value: Fraction) -> Decimal:
    """As many digits as a double is sure to keep, since both systems store one."""
    return Context(prec=15).divide(value.numerator, value.denominator)
