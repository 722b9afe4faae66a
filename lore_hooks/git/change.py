from collections.abc import Sequence
from typing import NamedTuple


class Change(NamedTuple):
    """Files, relative to the top of the working tree, and the lines added or removed in them."""

    paths: Sequence[str] = ()
    lines: str = ""
    # What a limit left out, for the front end to report.
    cuts: Sequence[str] = ()
