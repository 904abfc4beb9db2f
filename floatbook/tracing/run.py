"""`trace`: watch every PyTorch operation in a block."""

import importlib.util
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from floatbook.tracing.report import TorchTrace

SERVED_BOOK = "http://localhost:8000"


@contextmanager
def trace(model: Any = None, *, book_url: str = SERVED_BOOK) -> Iterator[TorchTrace]:
    """Find where an inf or NaN began, in the forward pass, the backward pass or the optimiser.

        with floatbook.trace(model) as trace:
            loss = model(batch)
            loss.backward()
        print(trace)

    `trace.cause` is None, or the step that made the inf or NaN that reached the loss, a gradient
    or a weight. `trace.risks` are the steps whose values are too large or too small for float16.
    `model` gives modules their names. The report links to the book at `book_url`, which is by
    default where `floatbook serve` puts it.
    """
    if importlib.util.find_spec("torch") is None:
        raise ModuleNotFoundError(
            "trace watches PyTorch, which is not installed. For NumPy code, use simulate.",
            name="torch",
        )
    from floatbook.tracing.watcher import Watcher

    report = TorchTrace(book_url)
    watcher = Watcher(model, report)
    try:
        with watcher:
            yield report
    finally:
        watcher.forget_tensors()
