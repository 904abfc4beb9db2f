"""The answers that mixed_precision expects are those of PyTorch's GradScaler and SGD."""

import numpy as np
import pytest

from floatbook.checks import find_exercise, require

pytestmark = [pytest.mark.peers, pytest.mark.filterwarnings("ignore::DeprecationWarning")]


def scaled_step(master, gradients, learning_rate, scaler, max_norm=None):
    import torch

    weights = torch.nn.Parameter(torch.tensor(master))
    optimizer = torch.optim.SGD([weights], lr=learning_rate)
    steps = []
    optimizer.register_step_post_hook(lambda *_: steps.append(True))
    scaler.scale(torch.ones(()))  # the scaler makes its state on first use
    weights.grad = torch.tensor(gradients).float()
    if max_norm is not None:
        scaler.unscale_(optimizer)
        torch.nn.utils.clip_grad_norm_([weights], max_norm)
    scaler.step(optimizer)
    scaler.update()
    return weights.detach().numpy(), weights.detach().half().numpy(), not steps


def master_step(master, gradients, learning_rate, loss_scale, max_norm=None):
    import torch

    scaler = torch.amp.GradScaler("cpu", init_scale=loss_scale)
    master, gradients = np.ascontiguousarray(master), np.ascontiguousarray(gradients)
    return scaled_step(master, gradients, learning_rate, scaler, max_norm)


def update_loss_scale(scale, good_steps, overflowed, *options):
    import torch

    given = zip(("growth_interval", "growth_factor", "backoff_factor"), options, strict=False)
    scaler = torch.amp.GradScaler("cpu", scale, **dict(given))
    scaler.load_state_dict(scaler.state_dict() | {"_growth_tracker": good_steps})
    scaled_step(np.float32([1]), np.float16([np.inf if overflowed else 0]), 0.1, scaler)
    state = scaler.state_dict()
    return state["scale"], state["_growth_tracker"]


@pytest.mark.parametrize(
    ("fn", "prop"),
    [
        (fn, prop.name)
        for fn in (master_step, update_loss_scale)
        for prop in find_exercise(fn.__name__).properties
    ],
)
def test_pytorch_earns_every_point(fn, prop):
    for seed in (None, *range(10)):
        require(fn, prop, seed=seed)
