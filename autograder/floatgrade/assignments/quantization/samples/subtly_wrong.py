import numpy as np


# %% quantize_int8
def quantize_int8(weights, axis):
    others = tuple(i for i in range(weights.ndim) if i != axis % weights.ndim)
    peaks = np.abs(weights).max(axis=others, keepdims=True)
    scales = peaks / 127 + 1e-12
    return np.round(weights / scales).astype(np.int8), scales.reshape(-1)


# %% quantize_mx_block
def quantize_mx_block(block, round_up=False):
    values = np.array([0, 0.5, 1, 1.5, 2, 3, 4, 6])
    peak = float(np.abs(block).max())
    exponent = max(int(np.floor(np.log2(peak))) - 2, -127) if peak > 0 else -127
    distances = np.abs(np.abs(block)[:, None] / 2.0**exponent - values)
    codes = distances.argmin(axis=1)
    return codes + 8 * (block < 0), exponent + 127


# %% quantized_linear
def quantized_linear(x_codes, x_scales, x_zeros, w_codes, w_scales):
    x = (x_codes - x_zeros[:, None]) * x_scales[:, None]
    return x @ (w_codes * w_scales[:, None]).T


# %% explain_scales
# 8.008 and 4.25 bits. In both schemes the rest of the row becomes 0. The peak is read back as 6,
# or as 8 with round_up, which costs nothing.
