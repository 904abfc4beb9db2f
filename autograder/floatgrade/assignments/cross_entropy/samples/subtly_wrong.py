import numpy as np


# %% logsumexp
def logsumexp(z):
    m = z.max(axis=-1)
    return m + np.log(np.exp(z - m[..., None]).sum(axis=-1))


# %% cross_entropy
def cross_entropy(z, t):
    e = np.exp(z - z.max(axis=1, keepdims=True))
    p = e / e.sum(axis=1, keepdims=True)
    return -np.log(p[np.arange(len(t)), t]).mean()


# %% smoothed_loss
def smoothed_loss(z, t, smoothing, ignore_index):
    log_p = z - logsumexp(z)[:, None]
    q = smoothing / z.shape[1] + (1 - smoothing) * (np.arange(z.shape[1]) == t[:, None])
    return np.mean(-(q * log_p).sum(axis=1) * (t != ignore_index))


# %% smoothed_loss_gradient
def smoothed_loss_gradient(z, t, smoothing, ignore_index):
    p = np.exp(z - logsumexp(z)[:, None])
    q = smoothing / z.shape[1] + (1 - smoothing) * (np.arange(z.shape[1]) == t[:, None])
    return (p - q) * (t != ignore_index)[:, None] / len(t)


# %% explain_loss
# The true loss is 200. Softmax is already shifted, so it should give 200 too. The epsilon gives
# about 20.7.
