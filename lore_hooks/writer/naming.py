"""Make a memory's name and description from one sentence."""

import re
import unicodedata
from itertools import groupby

from lore_hooks import masking
from lore_hooks.util import text

MAX_NAME_WORDS = 6
# At four bytes a character, this leaves room for a number within `targets.MAX_NAME_BYTES`.
MAX_NAME_LENGTH = 45
MAX_DESCRIPTION_LENGTH = 200
# The name for a sentence that has no usable word.
FALLBACK_NAME = "fact"

_FILLERS = {"a", "an", "the", "is", "are", "was", "be", "to", "of", "we", "i", "it", "that"}
_SCRIPTS_WITHOUT_SPACES = ("CJK", "HIRAGANA", "KATAKANA", "THAI", "LAO", "KHMER", "MYANMAR")
# Masking knows secrets by their shape. A file's name is seen in more places, so it also
# leaves out what follows "password is", and words that look generated.
_BEFORE_SECRET = r"(?i)(pass(?:word|wd|phrase)|secret|token|key|pin)(?: is\b| ?[:=])"
_GENERATED_WORD = r"(?=.*\d)[a-z\d]{6,}"


def is_sentence(argument: str) -> bool:
    """Return whether an argument reads as a sentence, rather than as a mistyped name."""
    return len(argument.split()) > 1 or any(
        unicodedata.name(character, "").startswith(_SCRIPTS_WITHOUT_SPACES)
        for character in set(argument)
    )


def is_word_character(character: str) -> bool:
    """Return whether it is a letter, a digit or a mark, such as a vowel in Hindi or Thai."""
    return unicodedata.category(character)[0] in "LNM"


def description_for(sentence: str) -> str:
    """Return the sentence as one short line without secrets, since it goes into the index."""
    line = text.one_line(masking.replace_masks(masking.mask(sentence), "…"))
    return text.clip(line, MAX_DESCRIPTION_LENGTH)


def name_for(sentence: str) -> str:
    """Return the first words of the sentence as a name, such as `never-push-main`."""
    line = description_for(sentence)
    if label := re.search(_BEFORE_SECRET, line):
        line = line[: label.end(1)]
    line = re.sub("['\u2019]", "", unicodedata.normalize("NFC", line.lower()))
    words = ["".join(run) for is_word, run in groupby(line, is_word_character) if is_word]
    words = [word for word in words if not re.fullmatch(_GENERATED_WORD, word)]
    words = [word for word in words if word not in _FILLERS][:MAX_NAME_WORDS]
    while len(words) > 1 and len("-".join(words)) > MAX_NAME_LENGTH:
        words.pop()
    return "-".join(words)[:MAX_NAME_LENGTH] or FALLBACK_NAME
