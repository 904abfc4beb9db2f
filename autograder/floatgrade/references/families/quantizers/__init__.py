"""The family of quantize_int8 and quantize_mx_block."""
