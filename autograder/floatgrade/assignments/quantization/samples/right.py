import numpy as np


# %% quantize_int8
def quantize_int8(weights, axis):
    front = np.moveaxis(weights.astype(np.float32), axis, 0)
    rows = front.reshape(len(front), -1)
    scales = np.abs(rows).max(axis=1) / 127
    scales[scales == 0] = 1
    codes = np.round(rows / scales[:, None]).astype(np.int8)
    return np.moveaxis(codes.reshape(front.shape), 0, axis), scales


# %% quantize_mx_block
def quantize_mx_block(block, round_up=False):
    values = np.array([0, 0.5, 1, 1.5, 2, 3, 4, 6])
    if np.isnan(block).any():
        return [0] * len(block), 255
    peak, byte = float(np.abs(block).max()), 0
    while peak > 6 * 2.0 ** (byte - 127) if round_up else peak >= 8 * 2.0 ** (byte - 127):
        byte += 1
    codes = []
    for x in block.tolist():
        size = abs(x) / 2.0 ** (byte - 127)
        code = min(range(8), key=lambda code: (abs(values[code] - size), code % 2))
        codes.append(code + 8 * (x < 0))
    return codes, byte


# %% quantized_linear
def quantized_linear(x_codes, x_scales, x_zeros, w_codes, w_scales):
    x, w = x_codes.astype(np.int64), w_codes.astype(np.int64)
    sums = x @ w.T - np.outer(x_zeros, w.sum(axis=1))
    return np.float32(sums * x_scales[:, None].astype(float) * w_scales)


# %% explain_scales
# INT8 takes 8 + 32/4096 = 8.008 bits and MXFP4 takes 4 + 8/32 = 4.25. With the outlier the INT8
# scale is 7.87, so every other weight of the row is below half a step and becomes 0. In MXFP4 the
# 31 weights in the same block become 0, and the other blocks do not notice. 7.9 comes back as 6,
# or as 8 with round_up. Then the scale is twice as big, so more of the small values become 0.
