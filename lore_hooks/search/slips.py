"""Tell a slip of the fingers or of spelling from a different word that is one letter away."""

_KEY_ROWS = ("qwertyuiop", "asdfghjkl", "zxcvbnm")
_KEYS = {key: (row, at) for row, keys in enumerate(_KEY_ROWS) for at, key in enumerate(keys)}
# Changing a letter of a shorter word too often gives another word: "state" and "stage".
MIN_CHANGED_LENGTH = 6
_VOWELS = "aeiouy"
_SOUND_ALIKE = (_VOWELS, "ckq", "csz", "gj", "dt", "bp", "fvw")


def is_slip(typed: str, meant: str) -> bool:
    """`meant` is one edit away from `typed`, or completes it."""
    if len(typed) < len(meant) or sorted(typed) == sorted(meant):
        return True  # Letters were left out or swapped.
    at = 0
    while at < len(meant) and typed[at] == meant[at]:
        at += 1
    letter = typed[at]
    # People seldom get the first letter wrong, and it is how names are coined: "preact".
    if at == 0 or letter.isdigit():
        return False
    if len(typed) == len(meant) < MIN_CHANGED_LENGTH:
        return False
    if not typed.isascii():
        return True  # The keyboard is not known.
    if len(typed) == len(meant):
        return _are_near(letter, meant[at]) or _sound_alike(letter, meant[at])
    beside = typed[at - 1] + typed[at + 1 : at + 2]
    return letter in _VOWELS or any(_are_near(letter, other) for other in beside)


def _are_near(one: str, other: str) -> bool:
    """Whether they are the same key or neighbours."""
    if one not in _KEYS or other not in _KEYS:
        return False
    row, at = _KEYS[one]
    other_row, other_at = _KEYS[other]
    return abs(row - other_row) <= 1 and abs(at - other_at) <= 1


def _sound_alike(one: str, other: str) -> bool:
    return any(one in group and other in group for group in _SOUND_ALIKE)
