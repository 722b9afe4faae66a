"""The standard library's TOML reader, which loads faster than tomli but needs Python 3.11."""

import sys
from typing import Any

from lore_hooks.util import encoding

if sys.version_info >= (3, 11):
    from tomllib import loads
else:
    from tomli import loads

__all__ = ["loads", "parse"]

_REPLACEMENT = "\N{REPLACEMENT CHARACTER}"


def parse(data: bytes) -> dict[str, Any]:
    """Return the table in a file's bytes. Only its comments may hold bytes that are not Unicode."""
    document = loads(encoding.decode_config(data))
    if _REPLACEMENT in str(document) and _REPLACEMENT.encode() not in data:
        raise ValueError("a value is not in UTF-8")
    return document
