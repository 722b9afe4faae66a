"""Tell whether a memory calls itself superseded.

Agents seldom delete a memory that another has replaced. They put a label on it instead. A memory
that says that something else is obsolete, or that it supersedes another, does not count.
"""

import re
from collections.abc import Mapping

# A label counts in the name, in the description and in this much of the body.
OPENING_LINES = 3
OPENING_LENGTH = 1000

_WORD = r"(?:super[sc]eded|obsolete|outdated|out of date|deprecated|retired|no longer valid)"
# What may follow the word when it is a label and not an adjective, as in "deprecated APIs".
_LABEL_END = r"(?= {0,3}(?:$|[^\w\s'’/-]|-\s|\d|(?:by|on|in|as of|since|see)\b))"
_LABEL = re.compile(
    rf"(?im)(?:^[\W_]{{0,12}}(?:status\W{{1,6}})?|[(\[]){_WORD}{_LABEL_END}"
    r"|(?:[.;—–] |\s- )\W{0,4}super[sc]eded (?:by|on|\d)"
)
_ABOUT_ITSELF = re.compile(
    r"(?i)\bthis (?:memory|note|entry|plan|decision|rule) (?:is|has been|was) (?:now )?\W{0,2}"
    + _WORD
)
_STATUS_KEYS = ("status", "metadata.status")
_SUCCESSOR_KEY = re.compile(r"(?:metadata\.)?super[sc]eded[-_ ]?by")


def is_superseded(fields: Mapping[str, str], content: str) -> bool:
    """Return whether the frontmatter or the opening of the body calls the memory superseded."""
    if any(_SUCCESSOR_KEY.fullmatch(key) for key in fields):
        return True
    opening = [line for line in content[:OPENING_LENGTH].split("\n") if line.strip()]
    labels = [
        fields.get(key, "")[:OPENING_LENGTH] for key in ("name", "description", *_STATUS_KEYS)
    ]
    # An item of a list speaks of something that the memory lists.
    labels += [
        line for line in opening[:OPENING_LINES] if not line.lstrip().startswith(("- ", "|"))
    ]
    places = "\n".join(labels)
    return bool(_LABEL.search(places) or _ABOUT_ITSELF.search("\n".join([places, *opening])))
