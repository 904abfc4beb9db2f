"""The family of decode_pattern and encode_nearest."""
