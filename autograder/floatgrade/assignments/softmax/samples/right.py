import numpy as np


# %% softmax
def softmax(z):
    wide = z.astype(np.promote_types(z.dtype, np.float32))
    e = np.exp(wide - wide.max(axis=-1, keepdims=True))
    return (e / e.sum(axis=-1, keepdims=True)).astype(z.dtype)


# %% tempered_softmax
def tempered_softmax(z, temperature):
    gaps = z.astype(float) - z.astype(float).max(axis=-1, keepdims=True)
    if temperature == 0:
        top = gaps == 0
        return (top / top.sum(axis=-1, keepdims=True)).astype(z.dtype)
    return softmax(gaps / temperature).astype(z.dtype)


# %% softmax_backward
def softmax_backward(p, upstream, temperature):
    pg = p.astype(np.float64) * upstream.astype(np.float64)
    dz = pg - p.astype(np.float64) * pg.sum(axis=-1, keepdims=True)
    return (dz / temperature).astype(p.dtype)


# %% explain_shift
# exp(z - c) is exp(z) times exp(-c), and that factor cancels between the top and the bottom.
# After subtracting the maximum all exponents are at most 0, so exp is at most 1. The maximum
# itself gives exp(0) = 1, so the sum is at least 1. With the mean, [0, 300] becomes [-150,
# 150], exp(150) is inf in float32, and inf / inf is NaN.
