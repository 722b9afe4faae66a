"""Format ages such as "3 days ago", and parse the times that people type.

A time without a zone is local.
"""

import re
import time
from datetime import date, datetime, timedelta

from lore_hooks.util import text
from lore_hooks.util.errors import LoreError

MINUTE = 60
HOUR = 60 * MINUTE
DAY = 24 * HOUR

EXAMPLES = "such as 2026-03-01, yesterday or '3 days'"

_AGE_UNITS = {"year": 365 * DAY, "month": 30 * DAY, "day": DAY, "hour": HOUR, "minute": MINUTE}
_SHORT_UNITS = {"year": "y", "month": "mo", "day": "d", "hour": "h", "minute": "m"}
_INPUT_UNITS = {"second": 1, "week": 7 * DAY, **_AGE_UNITS}
_DAYS_AGO = {"today": 0, "yesterday": 1}


def ago(timestamp: float) -> str:
    """Return a timestamp's age in words, such as "3 days ago" or "just now"."""
    age = _age(timestamp)
    return f"{text.count(*age)} ago" if age else "just now"


def short_age(timestamp: float) -> str:
    """Return a timestamp's age for a narrow column, such as "3d" or "11mo"."""
    age = _age(timestamp)
    if not age:
        return "now"
    number, unit = age
    return f"{number}{_SHORT_UNITS[unit]}"


def day(timestamp: float) -> str:
    """Return a timestamp's date in UTC, such as "2026-03-01"."""
    return time.strftime("%Y-%m-%d", time.gmtime(timestamp))


def parse_start(words: str) -> float:
    """Return the timestamp for a typed time. A day without a time stands for its beginning."""
    return _parse(words, datetime.min)


def parse_end(words: str) -> float:
    """Return the timestamp for a typed time. A day without a time stands for its end."""
    return _parse(words, datetime.max)


def from_iso(written: str) -> datetime:
    """Parse an ISO 8601 time.

    Python 3.10 accepts no `Z`, and only three or six digits of a fraction, so both are rewritten.
    """
    written = re.sub(r"\.(\d+)", lambda match: "." + match[1][:6].ljust(6, "0"), written, count=1)
    return datetime.fromisoformat(re.sub("Z$", "+00:00", written))


def _age(timestamp: float) -> tuple[int, str] | None:
    """Return the age as a number of the largest unit that fits, or None under a minute."""
    seconds = time.time() - timestamp
    for unit, length in _AGE_UNITS.items():
        if seconds >= length:
            return int(seconds // length), unit
    return None


def _parse(words: str, time_of_day: datetime) -> float:
    plain = " ".join(words.lower().split())
    span = re.fullmatch(r"([0-9]{1,6}) ?([a-z]+?)s?(?: ago)?", plain)
    if span and span[2] in _INPUT_UNITS:
        return time.time() - int(span[1]) * _INPUT_UNITS[span[2]]
    try:
        day = _parse_day(plain)
        if day:
            return datetime.combine(day, time_of_day.time()).timestamp()
        moment = from_iso(plain.upper())
        # A time that `lore log` printed has lost its fraction of a second.
        return moment.replace(microsecond=time_of_day.microsecond).timestamp()
    except (ValueError, OverflowError, OSError):
        raise LoreError(f"{words!r} is not a time. Give one {EXAMPLES}.") from None


def _parse_day(plain: str) -> date | None:
    """Return the date if the text names a whole day, or None if it includes a time of day."""
    if plain in _DAYS_AGO:
        return date.today() - timedelta(days=_DAYS_AGO[plain])
    if len(plain) <= len("2026-03-01"):
        return date.fromisoformat(plain)
    return None
