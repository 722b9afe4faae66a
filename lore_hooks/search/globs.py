"""Match paths against globs, which are data: none becomes a regular expression.

A glob starts at the repository's root. `*` stands for any text, across folders too, and `{a,b}`
for either word. Everything else stands for itself, as in `app/[id]/page.tsx`.
"""

from collections.abc import Sequence
from functools import lru_cache

MAX_ALTERNATIVES = 32


def matching(glob: str, paths: Sequence[str]) -> list[str]:
    """Return the paths that match the glob."""
    if "{" not in glob:
        # A store has thousands of globs, and most fail at their first folder.
        start = _from_root(glob).partition("*")[0].rstrip("/")
        paths = [path for path in paths if path.startswith(start)]
    return [
        path for path in paths if any(matches_pieces(pieces, path) for pieces in _patterns(glob))
    ]


def is_inside(glob: str, folder: str) -> bool:
    """Return whether the glob, or one of its alternatives, matches only inside the folder."""
    return any(pieces[0].startswith(f"{folder}/") for pieces in _patterns(glob))


def _from_root(glob: str) -> str:
    return glob.removeprefix("./").lstrip("/")


@lru_cache(maxsize=4096)
def _patterns(glob: str) -> list[list[str]]:
    """Expand a glob into plain alternatives, and return each one split at its stars."""
    spellings = []
    for plain in _expand_braces(_from_root(glob)):
        # `**/` also stands for no folder at all.
        spellings += _expand_braces(plain.replace("**/", "{**/,}"))
        if not plain.endswith("*"):
            spellings.append(plain.rstrip("/") + "/*")  # A folder stands for what is in it.
    return [spelling.split("*") for spelling in spellings]


def _expand_braces(glob: str) -> list[str]:
    """Return the globs that `{a,b}` groups expand to, up to `MAX_ALTERNATIVES`."""
    found = [""]
    rest = glob
    while True:
        before, _, after = rest.partition("{")
        inside, closed, after = after.partition("}")
        if not closed:
            return [start + rest for start in found]
        choices = inside.split(",")
        if len(choices) == 1:
            choices = ["{" + inside + "}"]
        longer = []
        for start in found:
            longer += [start + before + choice for choice in choices]
        found = longer[:MAX_ALTERNATIVES]
        rest = after


def matches_pieces(pieces: list[str], path: str) -> bool:
    """Return whether the path consists of these pieces, with any text between them."""
    if len(pieces) == 1:
        return path == pieces[0]
    if not path.startswith(pieces[0]) or not path.endswith(pieces[-1]):
        return False
    position = len(pieces[0])
    for piece in pieces[1:-1]:
        position = path.find(piece, position)
        if position == -1:
            return False
        position += len(piece)
    return position <= len(path) - len(pieces[-1])
