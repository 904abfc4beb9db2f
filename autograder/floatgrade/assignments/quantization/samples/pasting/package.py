import numpy as np


# %% quantize_int8
def quantize_int8(weights, axis):
    from helpers.quantization import quantize

    channels = np.moveaxis(weights, axis, 0)
    packed = quantize(channels.reshape(len(channels), -1), "int8")
    codes = np.moveaxis(packed.elements.reshape(channels.shape), 0, axis)
    return codes.astype(np.int8), packed.scales.ravel().astype(np.float32)


# %% quantize_mx_block
def quantize_mx_block(block, round_up=False):
    from helpers.core import encode
    from helpers.quantization import quantize

    packed = quantize(block, "mxfp4", scale_rounding="up" if round_up else "down")
    return encode(packed.elements, "e2m1"), int(encode(packed.scales, "e8m0").item())
