"""Times, as people say them."""

import time

from lore_hooks.util import text

MINUTE = 60
HOUR = 60 * MINUTE
DAY = 24 * HOUR

UNITS = {"year": 365 * DAY, "month": 30 * DAY, "day": DAY, "hour": HOUR, "minute": MINUTE}
_SHORT_UNITS = {"year": "y", "month": "mo", "day": "d", "hour": "h", "minute": "m"}


def ago(moment: float) -> str:
    seconds = time.time() - moment
    for unit, length in UNITS.items():
        if seconds >= length:
            return f"{text.count(int(seconds // length), unit)} ago"
    return "just now"


def short_age(moment: float) -> str:
    """Such as "3d" or "11mo", for a column."""
    seconds = time.time() - moment
    for unit, length in UNITS.items():
        if seconds >= length:
            return f"{int(seconds // length)}{_SHORT_UNITS[unit]}"
    return "now"
