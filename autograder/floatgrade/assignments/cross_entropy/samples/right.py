import numpy as np


# %% logsumexp
def logsumexp(z):
    wide = z.astype(np.promote_types(z.dtype, np.float32))
    m = wide.max(axis=-1)
    return (m + np.log(np.exp(wide - m[..., None]).sum(axis=-1))).astype(z.dtype)


# %% cross_entropy
def cross_entropy(z, t):
    wide = z.astype(np.float64)
    shifted = wide - wide.max(axis=1, keepdims=True)
    # The largest term is exactly 1: leave it out, and let log1p put it back.
    rest = np.sort(np.exp(shifted), axis=1)[:, :-1].sum(axis=1)
    return float(np.mean(np.log1p(rest) - shifted[np.arange(len(t)), t]))


# %% smoothed_loss
def smoothed_loss(z, t, smoothing, ignore_index):
    keep = t != ignore_index
    if not keep.any():
        return float("nan")
    z, t = z[keep].astype(float), t[keep]
    spread = np.mean(logsumexp(z) - z.mean(axis=1)) if smoothing > 0 else 0
    return (1 - smoothing) * cross_entropy(z, t) + smoothing * spread


# %% smoothed_loss_gradient
def smoothed_loss_gradient(z, t, smoothing, ignore_index):
    keep = t != ignore_index
    e = np.exp(z.astype(float) - z.astype(float).max(axis=1, keepdims=True))
    p = e / e.sum(axis=1, keepdims=True)
    q = smoothing / z.shape[1] + (1 - smoothing) * (np.arange(z.shape[1]) == t[:, None])
    return np.where(keep[:, None], (p - q) / max(keep.sum(), 1), 0).astype(z.dtype)


# %% explain_loss
# The loss is 200. exp(-200) underflows to 0 in float32, so the log gives inf. With 1e-9 added
# the loss is about 20.7. It is still 20.7 at -100, so the gradient is 0 and the model cannot
# learn from this example.
