import math


# %% decode_pattern
def decode_pattern(pattern, exponent_bits, mantissa_bits, has_inf=True):
    bias = 2 ** (exponent_bits - 1) - 1
    mantissa = pattern % 2**mantissa_bits
    exponent = (pattern >> mantissa_bits) % 2**exponent_bits
    sign = (-1.0) ** (pattern >> (exponent_bits + mantissa_bits))
    if exponent == 2**exponent_bits - 1:
        return sign * math.inf if mantissa == 0 else math.nan
    if exponent == 0:
        return sign * (mantissa / 2**mantissa_bits) * 2.0 ** (-bias)
    return sign * (1 + mantissa / 2**mantissa_bits) * 2.0 ** (exponent - bias)


# %% encode_nearest
def encode_nearest(x, exponent_bits, mantissa_bits, has_inf=True):
    bias = 2 ** (exponent_bits - 1) - 1
    inf = (2**exponent_bits - 1) << mantissa_bits
    sign = 2 ** (exponent_bits + mantissa_bits) if math.copysign(1, x) < 0 else 0
    if math.isnan(x):
        return inf + 1
    if math.isinf(x):
        return sign + inf
    if x == 0:
        return sign
    power = max(math.floor(math.log2(abs(x))), 1 - bias)
    gaps = int(abs(x) / 2.0 ** (power - mantissa_bits) + 0.5)
    return sign + min(((power + bias - 1) << mantissa_bits) + gaps, inf)


# %% next_up
def next_up(pattern, exponent_bits, mantissa_bits):
    return pattern - 1 if pattern >> (exponent_bits + mantissa_bits) else pattern + 1


# %% gaps_between
def gaps_between(a, b, exponent_bits, mantissa_bits):
    return abs(a - b)


# %% explain_patterns
# The 1 carries into the exponent, and 65504 becomes inf. The field is 0, so I think the power
# should be -bias. 2048.99995 goes to 2049 in float32 and then to 2050, but 2048 is nearer.
