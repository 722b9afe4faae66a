"""The standard library's TOML reader, which loads faster than tomli but needs Python 3.11."""

import sys

if sys.version_info >= (3, 11):
    from tomllib import loads
else:
    from tomli import loads

__all__ = ["loads"]
