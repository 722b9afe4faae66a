"""Match a rule's text. It is literal, has `*` as its only wildcard, and never becomes a regex."""

import unicodedata
from collections.abc import Iterable, Sequence
from functools import lru_cache

from lore_hooks.search import globs, terms


def count(pattern: str, line: str) -> int:
    """Return how often the pattern occurs in one line, without starting or ending inside a word."""
    return sum(_count(one, line) for one in spellings(pattern))


def _count(pattern: str, line: str) -> int:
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
    found: set[int] = set()
    for one in spellings(pattern):
        longest = max(one.split("*"), key=len)
        found.update(at for at, line in enumerate(lines) if longest in line and _count(one, line))
    return sorted(found)


def matches_word(pattern: str, word: str) -> bool:
    """Return whether the pattern matches the whole of a shell word."""
    return any(globs.matches_pieces(one.split("*"), word) for one in spellings(pattern))


def selects(file_globs: Sequence[str], path: str) -> bool:
    """Return whether a rule's `in` selects the path. With only exclusions, it selects the rest."""
    file_globs = [one for glob in file_globs for one in spellings(glob)]
    wanted = [glob for glob in file_globs if not glob.startswith("!")]
    unwanted = [glob[1:] for glob in file_globs if glob.startswith("!")]
    if any(globs.matching(glob, [path]) for glob in unwanted):
        return False
    return not wanted or any(globs.matching(glob, [path]) for glob in wanted)


@lru_cache(maxsize=4096)
def spellings(pattern: str) -> tuple[str, ...]:
    """Return the pattern as written, with its accents joined to their letters, and with them apart.

    These look the same, and text copied from a macOS file name or a PDF often has them apart.
    """
    forms = [unicodedata.normalize(form, pattern) for form in ("NFC", "NFD")]
    # A rule against a look-alike, such as the Greek question mark, must not match the ASCII sign.
    return tuple(dict.fromkeys([pattern, *(one for one in forms if not one.isascii())]))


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
    return all(_is_word_character(one) and not terms.is_unspaced(one) for one in characters)


def _is_word_character(character: str) -> bool:
    # An accent that is stored apart still belongs to its letter's word.
    is_accent = "\u0300" <= character <= "\u036f"
    return character == "_" or character.isalnum() or is_accent
