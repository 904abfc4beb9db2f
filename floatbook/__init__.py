"""Floating point for machine learning."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from floatbook.core import (
        FORMATS,
        MODES,
        Format,
        Stored,
        decode,
        encode,
        explain,
        explain_bits,
        get_format,
        round_to,
    )

__all__ = [
    "FORMATS",
    "MODES",
    "Format",
    "Stored",
    "decode",
    "encode",
    "explain",
    "explain_bits",
    "get_format",
    "round_to",
]

# Loaded on first use, so that a program pays only for what it calls, and `--help` for nothing.
_LAZY_NAMES = {
    **dict.fromkeys(__all__, "floatbook.core"),
    "ask": "floatbook.widgets.question",
    "skip_test": "floatbook.widgets.question",
    "check": "floatbook.checks",
    "quantize": "floatbook.quantization",
    "simulate": "floatbook.simulation",
    "survey": "floatbook.surveying",
    "trace": "floatbook.tracing",
}
_LAZY_MODULES = ("checks", "core", "plots", "samples", "training", "widgets")


def __getattr__(name: str) -> Any:
    if name in _LAZY_NAMES:
        return globals().setdefault(name, getattr(import_module(_LAZY_NAMES[name]), name))
    if name in _LAZY_MODULES:
        return import_module(f"{__name__}.{name}")
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted([*_LAZY_NAMES, *_LAZY_MODULES])
