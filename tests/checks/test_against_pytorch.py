"""The answers that part 3 of each assignment expects are those of PyTorch."""

import math

import numpy as np
import pytest

from floatbook.checks import find_exercise, require

pytestmark = pytest.mark.peers


@pytest.fixture(autouse=True, scope="module")
def _pytorch():
    global torch, functional
    import torch
    from torch.nn import functional


def tensor(array):
    """16 bits are widened to float32, as autocast does for these operations."""
    return torch.tensor(array.astype(np.float32 if array.itemsize == 2 else array.dtype))


def tempered_softmax(z, temperature):
    scores = tensor(z).double()
    gaps = scores - scores.amax(-1, keepdim=True)
    # The limit at 0 is reached with the smallest temperature that there is.
    return (
        torch.softmax(gaps / torch.tensor(temperature or 5e-324, dtype=torch.float64), -1)
        .numpy()
        .astype(z.dtype)
    )


def softmax_backward(p, upstream, temperature):
    z = (tensor(p).double().log() * temperature).requires_grad_()
    torch.softmax(z / temperature, -1).backward(tensor(upstream).double())
    return z.grad.numpy().astype(p.dtype)


def _loss(z, t, smoothing, ignore_index):
    return functional.cross_entropy(
        z, torch.tensor(t), label_smoothing=smoothing, ignore_index=ignore_index
    )


def smoothed_loss(z, *rest):
    return _loss(tensor(z), *rest).item()


def smoothed_loss_gradient(z, *rest):
    scores = tensor(z).requires_grad_()
    _loss(scores, *rest).backward()
    return scores.grad.numpy().astype(z.dtype)


def accumulate_gradients(gradients, counts, loss_scale):
    """The gradient of one mean over a whole batch, in which each token has its piece's gradient."""
    pieces, tokens = tensor(gradients).double()[counts > 0], torch.tensor(counts[counts > 0])
    weights = torch.zeros(gradients.shape[1:], dtype=torch.float64, requires_grad=True)
    losses = (pieces * weights).flatten(1).sum(1) / loss_scale
    losses.repeat_interleave(tokens).mean().backward()
    return weights.grad.float().numpy(), not weights.grad.isfinite().all()


def quantized_linear(x_codes, x_scales, x_zeros, w_codes, w_scales):
    x = (tensor(x_codes).double() - tensor(x_zeros)[:, None]) * tensor(x_scales)[:, None]
    w = tensor(w_codes).double() * tensor(w_scales)[:, None]
    return functional.linear(x, w).float().numpy()


FUNCTIONS = [
    tempered_softmax,
    softmax_backward,
    smoothed_loss,
    smoothed_loss_gradient,
    accumulate_gradients,
    quantized_linear,
]


@pytest.mark.parametrize(
    ("fn", "prop"),
    [(fn, prop.name) for fn in FUNCTIONS for prop in find_exercise(fn.__name__).properties],
)
def test_pytorch_earns_every_point(fn, prop):
    for seed in (None, *range(10)):
        require(fn, prop, seed=seed)


@pytest.mark.parametrize(("dtype", "e", "m"), [("float16", 5, 10), ("bfloat16", 8, 7)])
def test_neighbours_and_distances_are_pytorchs(dtype, e, m):
    next_up, gaps_between = (find_exercise(name).reference for name in ("next_up", "gaps_between"))
    values = torch.arange(2**16).to(torch.int16).view(getattr(torch, dtype))
    above = torch.nextafter(values, torch.full_like(values, math.inf)).view(torch.uint16).tolist()
    numbers = (~values.isnan()).nonzero().ravel().tolist()
    _, places = torch.unique(values[numbers].double(), return_inverse=True)
    place = dict(zip(numbers, places.tolist(), strict=True))
    inf = (2**e - 1) << m
    edges = [sign + size for sign in (0, 2**15) for size in (0, 1, inf - 1, inf)]
    for a in edges + numbers[::37]:
        assert next_up(a, e, m) == above[a]
        assert all(gaps_between(a, b, e, m) == abs(place[a] - place[b]) for b in edges[::3])
