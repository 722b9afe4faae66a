"""What a commit is for: the words of its message, without what git and tools add."""

import os
import re

from lore_hooks.git.change import MAX_ABOUT
from lore_hooks.hooks.git import message
from lore_hooks.util import files

# With `commit -v` the file can hold the diff of a whole repository.
MAX_BYTES = 16 * 1024

# The prefixes that git chooses from. `#12 is fixed` is no comment: git keeps it with `-m`.
_COMMENT = re.compile(rb"[#;@!$%^&|:](\s|$)")
_TRAILER = re.compile(r"[A-Za-z][\w-]*: |\(cherry picked from ")


def read(path: str) -> str:
    """Lore's own lines have been deleted from the file by now."""
    try:
        with open(os.open(path, files.READ_FLAGS), "rb") as file:
            lines = (file.read(MAX_BYTES) or b"").splitlines()
    except OSError:
        return ""
    place = message.safe_place(lines)
    kept = []
    for line in lines:
        if line.endswith(message.SCISSORS):
            break
        if _COMMENT.match(line) or (place and line.startswith(place[1])):
            continue
        kept.append(line.decode(errors="ignore").rstrip())
    return _without_trailers("\n".join(kept).strip())[:MAX_ABOUT]


def _without_trailers(words: str) -> str:
    before, _, last = words.rpartition("\n\n")
    # The first paragraph is the subject, even if it reads `fix: this`.
    if not before:
        return words
    for line in last.split("\n"):
        if not _TRAILER.match(line) and not line.startswith((" ", "\t")):
            return words
    if not _TRAILER.match(last):
        return words
    return before.rstrip()
