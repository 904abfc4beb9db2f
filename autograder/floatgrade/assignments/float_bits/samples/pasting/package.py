# %% decode_pattern
def decode_pattern(pattern, exponent_bits, mantissa_bits, has_inf=True):
    from helpers.core import Format, decode

    fmt = Format(exponent_bits, mantissa_bits, specials="ieee" if has_inf else "nan_only")
    return decode(pattern, fmt)


# %% encode_nearest
def encode_nearest(x, exponent_bits, mantissa_bits, has_inf=True):
    from helpers.core import Format, encode

    fmt = Format(exponent_bits, mantissa_bits, specials="ieee" if has_inf else "nan_only")
    return encode(x, fmt, saturate=not has_inf)
