import numpy as np


# %% master_step
def master_step(master, gradients, learning_rate, loss_scale, max_norm=None):
    if np.isinf(gradients).any() or np.isnan(gradients).any():
        return master, master.astype(np.float16), True
    new = master - learning_rate * (gradients / loss_scale).astype(np.float32)
    return new, new.astype(np.float16), False


# %% update_loss_scale
def update_loss_scale(
    scale, good_steps, overflowed, growth_interval=2000, growth_factor=2.0, backoff_factor=0.5
):
    if overflowed:
        return scale * backoff_factor, good_steps
    good_steps += 1
    if good_steps == growth_interval:
        return scale * growth_factor, 0
    return scale, good_steps


# %% accumulate_gradients
def accumulate_gradients(gradients, counts, loss_scale):
    mean = gradients.astype(np.float32).mean(axis=0) / loss_scale
    return mean, not np.isfinite(mean).all()


# %% explain_repairs
# A needs the master and B needs the loss scale. A higher scale saves more small gradients. The
# last run needs an even smaller scale.
