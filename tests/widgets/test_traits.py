"""The widgets from Python, with no front end."""

import json
import math
from fractions import Fraction

import ml_dtypes
import numpy as np
import pytest
import traitlets

from floatbook import FORMATS, Format, ask, round_to
from floatbook.widgets import BitFlipper, CrossEntropyLab, NumberLine, SoftmaxLab


def test_value_and_bits_follow_each_other():
    flipper = BitFlipper(value=0.1, format="float16")
    assert (flipper.value, flipper.bits) == (float(np.float16(0.1)), 0x2E66)
    flipper.bits = "0 10001 1000000000"
    assert flipper.value == 6
    flipper.value = 70000
    assert (flipper.value, flipper.bits) == (math.inf, 0x7C00)


def test_a_new_format_rounds_the_number_that_was_asked_for():
    flipper = BitFlipper(70000, "float16")
    flipper.format = "bfloat16"
    assert flipper.value == 70144
    flipper.bits = 0x3F81
    flipper.format = "e2m1"
    flipper.format = "float32"
    assert flipper.value == 1 + 2**-7


@pytest.mark.parametrize("fmt", ["bf16", "BFloat16", ml_dtypes.bfloat16, FORMATS["bfloat16"]])
def test_formats_by_any_name(fmt):
    assert BitFlipper(format=fmt).format is FORMATS["bfloat16"]
    assert SoftmaxLab(format=fmt).format is FORMATS["bfloat16"]


@pytest.mark.parametrize(
    "value",
    [0.1, 2.0**-25, "1/3", Fraction(1, 3), 2**70 + 1, np.float32(0.1), ml_dtypes.bfloat16(3.3)],
    ids=str,
)
def test_values_round_as_the_core_rounds_them(value):
    flipper = BitFlipper(value, Format(11, 51))
    assert flipper.value == round_to(value, Format(11, 51))
    flipper.format = "float16"
    assert flipper.value == round_to(value, "float16")


def test_observers_see_whole_changes_once():
    flipper = BitFlipper(1, "float16")
    seen = []
    flipper.observe(
        lambda change: seen.append((change.name, flipper.bits, flipper.format.name)),
        ["value", "bits", "format"],
    )
    flipper.format = "bfloat16"
    flipper.value = "1.0001"
    assert seen == [("format", 0x3F80, "bfloat16"), ("bits", 0x3F80, "bfloat16")]


def test_widgets_can_be_linked():
    flipper, line = BitFlipper(1, "float16"), NumberLine(2, "float16")
    traitlets.link((flipper, "bits"), (line, "bits"))
    line.value = 3
    assert flipper.value == 3


@pytest.mark.parametrize("bits", [2**64 - 1, 2**63, 0x7FF << 52, 0xFFF << 52, 2**53 + 1, 1])
def test_64_bit_patterns_survive_json(bits):
    sender, receiver = BitFlipper(bits=bits, format="float64"), BitFlipper()
    receiver.set_state(json.loads(json.dumps(sender.get_state("state"), allow_nan=False)))
    assert receiver.bits == bits
    assert repr(receiver.value) == repr(np.uint64(bits).view(np.float64).item())


@pytest.mark.parametrize("value", [-0.0, -math.inf, math.nan, "-1e-9999", 10**400], ids=range(5))
def test_extreme_values_survive_a_change_of_format(value):
    flipper = BitFlipper(value)
    flipper.format = "float64"
    assert repr(flipper.value) == repr(float(round_to(value, "float64")))


@pytest.mark.parametrize(
    ("trait", "value", "message"),
    [
        ("value", "six", "'six' is not a number"),
        ("value", None, "None is not a number"),
        ("value", [1, 2], "One number"),
        ("value", math.nan, "e2m1 has no pattern for NaN"),
        ("bits", 16, "from 0 to 15"),
        ("bits", -1, "from 0 to 15"),
        ("bits", 1.5, "whole number"),
        ("format", "float12", "Unknown format 'float12'. Choose from float64"),
        ("hide", "all", "choose from value, bits, limits"),
    ],
)
def test_a_bad_setting_is_explained_and_changes_nothing(trait, value, message):
    flipper = BitFlipper(1.5, "e2m1")
    with pytest.raises((ValueError, TypeError), match=message):
        setattr(flipper, trait, value)
    assert (flipper.value, flipper.bits, flipper.format.name) == (1.5, 3, "e2m1")


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: BitFlipper(1, bits=1), "not both"),
        (lambda: BitFlipper(fmt="e4m3"), "no setting 'fmt'"),
        (lambda: NumberLine(span=(2, 1)), "lower one first"),
        (lambda: NumberLine(span=(0, math.inf)), "two finite numbers"),
        (lambda: SoftmaxLab([]), "1 to 12 numbers"),
        (lambda: SoftmaxLab([[1, 2], [3, 4]]), "one row"),
        (lambda: SoftmaxLab(["a"]), "not a number"),
        (lambda: CrossEntropyLab([1, 2], 2), "from 0 to 1"),
    ],
)
def test_bad_arguments_are_explained(make, message):
    with pytest.raises((ValueError, TypeError), match=message):
        make()


def test_the_target_stays_among_the_scores():
    lab = CrossEntropyLab(np.arange(4), target=np.int64(3))
    lab.scores = [1, 2]
    assert lab.target == 1


@pytest.mark.parametrize("name", FORMATS)
@pytest.mark.parametrize("value", [0.1, 1e-320, 1.7e308, math.inf])
def test_every_format_has_a_still_picture(name, value):
    for widget in (BitFlipper(value, name), NumberLine(value, name), SoftmaxLab([value, 1], name)):
        assert name in widget.still()


def test_a_format_name_stays_text():
    fmt = Format(3, 2, name="</script><i>mine</i>")
    for make in (BitFlipper, NumberLine, SoftmaxLab, CrossEntropyLab):
        html = make(format=fmt)._repr_mimebundle_()[0]["text/html"]
        assert html.count("</script>") == 1
        assert "<i>" not in html


def test_a_host_with_text_alone_gets_the_picture_but_no_answer():
    def text(widget):
        return widget._repr_mimebundle_()[0]["text/plain"]

    assert "exponent 01011\n" in text(BitFlipper("0.1"))
    assert "1000 | NaN | 0.26894" in text(SoftmaxLab(scores=[1000, 1001], format="float32"))
    assert text(BitFlipper("0.1", hide="value")) == "<BitFlipper>"
    assert text(ask("bits-survivors")).endswith("- None")
