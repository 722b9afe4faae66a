"""Match a rule's text. It is literal, has `*` as its only wildcard, and never becomes a regex."""

from collections.abc import Iterable, Sequence

from lore_hooks.search import globs, terms


def count(pattern: str, line: str) -> int:
    """Return how often the pattern occurs in one line, without starting or ending inside a word."""
    pieces = [piece for piece in pattern.split("*") if piece]
    found = 0
    position = 0
    while pieces:
        for number, piece in enumerate(pieces):
            starts_word = number == 0 and not pattern.startswith("*")
            ends_word = number == len(pieces) - 1 and not pattern.endswith("*")
            start = _find(piece, line, position, starts_word, ends_word)
            if start == -1:
                return found
            position = start + len(piece)
        found += 1
    return found


def is_in(patterns: Iterable[str], line: str) -> bool:
    """Return whether any of the patterns occurs in the line."""
    return any(count(pattern, line) for pattern in patterns)


def lines_with(pattern: str, lines: Sequence[str]) -> list[int]:
    """Return the index of each line that has the pattern."""
    longest = max(pattern.split("*"), key=len)
    return [at for at, line in enumerate(lines) if longest in line and count(pattern, line)]


def matches_word(pattern: str, word: str) -> bool:
    """Return whether the pattern matches the whole of a shell word."""
    return globs.matches_pieces(pattern.split("*"), word)


def selects(file_globs: Sequence[str], path: str) -> bool:
    """Return whether a rule's `in` selects the path. With only exclusions, it selects the rest."""
    wanted = [glob for glob in file_globs if not glob.startswith("!")]
    unwanted = [glob[1:] for glob in file_globs if glob.startswith("!")]
    if any(globs.matching(glob, [path]) for glob in unwanted):
        return False
    return not wanted or any(globs.matching(glob, [path]) for glob in wanted)


def _find(piece: str, line: str, position: int, starts_word: bool, ends_word: bool) -> int:
    while (start := line.find(piece, position)) != -1:
        end = start + len(piece)
        cuts_left = starts_word and _is_one_word(line[start - 1 : start], piece[0])
        cuts_right = ends_word and _is_one_word(piece[-1], line[end : end + 1])
        if not cuts_left and not cuts_right:
            return start
        position = start + 1
    return -1


def _is_one_word(*characters: str) -> bool:
    # A script without spaces has no word boundaries to respect.
    return all(one == "_" or (one.isalnum() and not terms.is_unspaced(one)) for one in characters)
