"""Tell whether a memory calls itself superseded.

Agents seldom delete a memory that another has replaced. They put a label on it instead. A memory
that says that something else is obsolete, or that it supersedes another, does not count.
"""

import re
from collections.abc import Mapping

# A label counts in the name, in the description and in this much of the body.
OPENING_LINES = 3
OPENING_LENGTH = 1000

_CLEAR_WORDS = ("superseded", "superceded")
# These are said of libraries and APIs as often as of memories.
_VAGUE_WORDS = ("obsolete", "outdated", "out of date", "deprecated", "retired", "no longer valid")
_SUPERSEDED = f"(?:{'|'.join(_CLEAR_WORDS)})"
_VAGUE = "|".join(_VAGUE_WORDS)
_WORD = rf"(?:{_SUPERSEDED}|{_VAGUE})"
_LINE_START = r"^[\W_]{0,12}(?:status\W{1,6})?"
# What may follow the word when it is a label and not an adjective, as in "deprecated APIs".
_LABEL_END = r"(?= {0,3}(?:$|[^\w\s'’/-]|-\s|\d|(?:by|on|in|as of|since|see)\b))"
_CLEAR_LABEL = rf"(?im)(?:{_LINE_START}|[(\[]|[.;—–] |\s- ){_SUPERSEDED}{_LABEL_END}"
_VAGUE_LABEL = rf"(?im){_LINE_START}(?:{_VAGUE}){_LABEL_END}"
_ABOUT_ITSELF = (
    r"(?i)\bthis (?:memory|note|entry|plan|decision|rule) (?:is|has been|was) (?:now )?\W{0,2}"
    + _WORD
)
_STATUS = re.compile(_WORD, re.IGNORECASE)
_STATUS_KEYS = ("status", "metadata.status")
_SUCCESSOR_KEY = re.compile(r"(?:metadata\.)?super[sc]eded[-_ ]?by")


def is_superseded(fields: Mapping[str, str], content: str, *, is_correction: bool = False) -> bool:
    """Return whether the frontmatter or the opening of the body calls the memory superseded."""
    statuses = [fields.get(key, "") for key in _STATUS_KEYS]
    if any(map(_SUCCESSOR_KEY.fullmatch, fields)) or any(map(_STATUS.match, statuses)):
        return True
    opening = [line for line in content[:OPENING_LENGTH].split("\n") if line.strip()]
    headline = [fields.get(key, "")[:OPENING_LENGTH] for key in ("name", "description")]
    start = "\n".join(headline + opening)
    # The patterns are slow, and few memories have any of their words.
    folded = start.casefold()
    if not any(word in folded for word in _CLEAR_WORDS + _VAGUE_WORDS):
        return False
    # An item of a list speaks of something that the memory lists.
    first = [line for line in opening[:OPENING_LINES] if not line.lstrip().startswith(("- ", "|"))]
    labels = "\n".join(headline + first)
    if re.search(_CLEAR_LABEL, labels) or re.search(_ABOUT_ITSELF, start):
        return True
    # "Deprecated: never call the v1 client" is a rule that still holds.
    return not is_correction and bool(re.search(_VAGUE_LABEL, labels))
