"""Find the line of a PyTorch program that made an inf or NaN. Only `trace` loads PyTorch."""

from floatbook.tracing.report import TorchTrace
from floatbook.tracing.run import trace

__all__ = ["TorchTrace", "trace"]
