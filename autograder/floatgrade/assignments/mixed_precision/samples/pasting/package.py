import numpy as np


# %% update_loss_scale
def update_loss_scale(
    scale, good_steps, overflowed, growth_interval=2000, growth_factor=2.0, backoff_factor=0.5
):
    from helpers.training.scaling import DynamicScale

    scaler = DynamicScale(growth_interval, scale, good_steps)
    scaler.accepts(np.array(np.inf if overflowed else 0))
    return scaler.value, scaler.quiet_steps
