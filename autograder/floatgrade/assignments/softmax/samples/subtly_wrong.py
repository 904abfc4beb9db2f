import numpy as np


# %% softmax
def softmax(z):
    e = np.exp(z - z.max())
    return e / e.sum(axis=-1, keepdims=True)


# %% tempered_softmax
def tempered_softmax(z, temperature):
    return softmax(z / max(temperature, 1e-6))


# %% softmax_backward
def softmax_backward(p, upstream, temperature):
    return p * (upstream - np.sum(p * upstream, axis=-1, keepdims=True))


# %% explain_shift
# Subtracting c divides the top and the bottom by exp(c). Nothing is bigger than the maximum, so
# exp stays at or below 1. With the mean, [0, 500] overflows.
