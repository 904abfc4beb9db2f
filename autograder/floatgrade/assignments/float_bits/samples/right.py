import math


# %% decode_pattern
def decode_pattern(pattern, exponent_bits, mantissa_bits, has_inf=True):
    steps, top = 1 << mantissa_bits, (1 << exponent_bits) - 1
    sign = -1.0 if pattern >> (exponent_bits + mantissa_bits) else 1.0
    exponent, mantissa = (pattern >> mantissa_bits) & top, pattern & (steps - 1)
    if exponent == top and has_inf:
        return math.nan if mantissa else sign * math.inf
    if exponent == top and mantissa == steps - 1:
        return math.nan
    if exponent == 0:
        return sign * mantissa / steps * 2.0 ** (1 - top // 2)
    return sign * (1 + mantissa / steps) * 2.0 ** (exponent - top // 2)


# %% encode_nearest
def encode_nearest(x, exponent_bits, mantissa_bits, has_inf=True):
    steps, top = 1 << mantissa_bits, (1 << exponent_bits) - 1
    sign = (math.copysign(1, x) < 0) << (exponent_bits + mantissa_bits)
    nan = top * steps + steps - 1
    limit = top * steps if has_inf else nan - 1
    if math.isnan(x):
        return nan
    if x == 0 or math.isinf(x):
        return sign | (limit if x else 0)
    exponent = max(math.frexp(x)[1] - 1 + top // 2, 1)
    count = round(math.ldexp(abs(x), mantissa_bits + top // 2 - exponent))
    return sign | min(exponent * steps + count - steps, limit)


# %% next_up
def next_up(pattern, exponent_bits, mantissa_bits):
    sign = 1 << (exponent_bits + mantissa_bits)
    inf = sign - (1 << mantissa_bits)
    if pattern == inf or pattern & (sign - 1) > inf:
        return pattern
    if pattern == sign:
        return 1
    return pattern - 1 if pattern & sign else pattern + 1


# %% gaps_between
def gaps_between(a, b, exponent_bits, mantissa_bits):
    sign = 1 << (exponent_bits + mantissa_bits)
    if any(math.isnan(decode_pattern(x, exponent_bits, mantissa_bits)) for x in (a, b)):
        return math.nan
    if (a ^ b) & sign:
        return a % sign + b % sign
    return abs(a - b)


# %% explain_patterns
# The last mantissa is one gap below the next power of two. Adding 1 makes it 0 and carries into
# the exponent, which is that power. 65504 + 1 pattern is exponent 11111 with mantissa 0, so inf.
# With -bias the largest subnormal would be just under 2^-15 and the smallest normal is 2^-14, so
# nothing would lie between them. 1 + 2^-11 + 2^-30 should round up to 1 + 2^-10, but float32
# drops the 2^-30, and the tie that is left goes to 1.
