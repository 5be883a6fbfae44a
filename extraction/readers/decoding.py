"""Bytes to text, for every reader."""

import chardet

from extraction.errors import InputError


def decode(data: bytes) -> str:
    found = chardet.detect(data, prefer_superset=True, compat_names=False, max_bytes=len(data) or 1)
    if found["encoding"] is None:
        raise InputError("It is not a text file.")
    try:
        return data.decode(found["encoding"]).replace("\0", "")  # Fixed-width exports pad with NUL.
    except UnicodeDecodeError as error:
        raise InputError(f"It is cut short or damaged, at byte {error.start:,}.") from error
