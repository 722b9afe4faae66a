"""Times, as people say them."""

import time

from lore_hooks.util import text

MINUTE = 60
HOUR = 60 * MINUTE
DAY = 24 * HOUR

UNITS = {"year": 365 * DAY, "month": 30 * DAY, "day": DAY, "hour": HOUR, "minute": MINUTE}
_SHORT_UNITS = {"year": "y", "month": "mo", "day": "d", "hour": "h", "minute": "m"}


def _age(moment: float) -> tuple[int, str] | None:
    """In the largest unit that fits. None under a minute."""
    seconds = time.time() - moment
    for unit, length in UNITS.items():
        if seconds >= length:
            return int(seconds // length), unit
    return None


def ago(moment: float) -> str:
    age = _age(moment)
    if not age:
        return "just now"
    return f"{text.count(*age)} ago"


def short_age(moment: float) -> str:
    """Such as "3d" or "11mo", for a column."""
    age = _age(moment)
    if not age:
        return "now"
    number, unit = age
    return f"{number}{_SHORT_UNITS[unit]}"
