import numpy as np


# %% master_step
def master_step(master, gradients, learning_rate, loss_scale, max_norm=None):
    g = gradients.astype(np.float32) / loss_scale
    skipped = not np.all(np.isfinite(g))
    if not skipped:
        norm = np.sqrt(np.sum(g * g))
        if max_norm is not None and norm > max_norm:
            g = g * (max_norm / norm)
        master = master - learning_rate * g
    return master, master.astype(np.float16), skipped


# %% update_loss_scale
def update_loss_scale(
    scale, good_steps, overflowed, growth_interval=2000, growth_factor=2.0, backoff_factor=0.5
):
    if overflowed:
        return scale * backoff_factor, 0
    if good_steps + 1 < growth_interval:
        return scale, good_steps + 1
    if scale * growth_factor > float(np.finfo(np.float32).max):
        return scale, 0
    return scale * growth_factor, 0


# %% accumulate_gradients
def accumulate_gradients(gradients, counts, loss_scale):
    total = np.zeros(gradients.shape[1:], np.float32)
    for piece, count in zip(gradients, counts, strict=True):
        if count > 0:
            total += piece.astype(np.float32) * np.float32(count / counts.sum())
    return total / np.float32(loss_scale), not np.all(np.isfinite(total))


# %% explain_repairs
# A is lost in the subtraction, because 1e-4 is less than half the gap at 1. The master fixes that.
# A loss scale does not, since the update is the same size once it is unscaled. B is lost in the
# backward pass, where 1e-9 underflows. The loss scale fixes that, and the master would just get 0.
# We cannot see underflow, but we can see overflow, so the scaler tries higher scales and pays with
# a rare skip. If even 1e-20 overflows, the scale is not the cause. I would look for the first inf
# in the forward pass.
